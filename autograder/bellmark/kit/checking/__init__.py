"""What checks and probes are made of. They import it through `bellmark.checks`."""

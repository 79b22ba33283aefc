"""Making the course your own: `bellmark init`, `edit`, `new-part` and `upgrade`."""

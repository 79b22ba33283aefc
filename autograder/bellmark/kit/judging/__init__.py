"""Running checks, and deciding what their failures mean and cost."""

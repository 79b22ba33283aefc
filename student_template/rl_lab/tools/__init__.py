"""The commands of `python -m rl_lab`, and what the plots share."""

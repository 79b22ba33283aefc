"""`python -m bellmark` is the `bellmark` command."""

from bellmark.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

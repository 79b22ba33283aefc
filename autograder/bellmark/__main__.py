"""`python -m bellmark` is the `bellmark` command."""

import os
import sys

if __name__ == "__main__":
    # `-m` imports from the current folder first, and that may be a student's.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    from bellmark.cli import main

    raise SystemExit(main())

"""Runs the command line as `python -m mmon`."""

import sys

from mmon.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

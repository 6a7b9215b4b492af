"""`python -m vic3d`."""

import sys

from vic3d.cli import main

if __name__ == "__main__":
    sys.exit(main())

"""The command line: argument parsing and printing only.

A command is a function named as its module, and one row of `COMMANDS`. Its module imports numerical libraries only
inside functions, so that help is instant.
"""

from vic3d.cli.app import main

__all__ = ["main"]

"""The window's panels, one a module."""

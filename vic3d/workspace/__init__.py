"""The window's state, without Qt."""

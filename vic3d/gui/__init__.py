"""The window."""

from vic3d.gui.start import launch, view

__all__ = ["launch", "view"]

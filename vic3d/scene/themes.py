"""The colours of everything but the clusters."""

from dataclasses import dataclass

from vic3d.palette import rgb


@dataclass(frozen=True)
class Theme:
    background: str
    """Behind the solids."""
    panel: str
    control: str
    line: str
    grid: str
    text: str
    muted: str
    accent: str
    warning: str


THEMES = {
    "dark": Theme("#12151b", "#1d2129", "#2a2f3a", "#3a414f", "#272c37", "#e4e7ec", "#98a1b2", "#4c9be8", "#f0806c"),
    "light": Theme("#ffffff", "#f2f4f7", "#ffffff", "#c6ccd6", "#e6e9ee", "#1d232d", "#5d6777", "#1f6fc4", "#b5372a"),
}


def fractions(colour: str) -> list[float]:
    """A colour as VTK takes it."""
    return [channel / 255 for channel in rgb(colour)]

"""The clusters' colours."""

import colorsys
from functools import cache

NOISE = "#8a8f98"

# Okabe and Ito's colours, then Paul Tol's: both sets were chosen to be told apart with any kind of colour vision.
_SAFE = (
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#0072b2", "#e6d83a", "#aa4499", "#88ccbb", "#999933",
    "#cc3355", "#7766cc",
)  # fmt: skip


@cache
def colour(number: int) -> str:
    """The colour for a cluster's number, as #rrggbb. Past the safe ones, hues turn by the golden angle."""
    if number < 0:
        return NOISE
    if number < len(_SAFE):
        return _SAFE[number]
    channels = colorsys.hls_to_rgb(number * 0.381966 % 1, (0.45, 0.58, 0.68)[number % 3], 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue

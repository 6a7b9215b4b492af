"""Where the axes' labels and the legend go. The window and the pictures each draw them with their own sharp fonts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from vic3d.scene.box import Box
from vic3d.scene.colouring import Legend
from vic3d.scene.themes import Theme
from vic3d.scene.walls import ticks_of

_LETTER, _LINE = 7.0, 19
"""The usual width of a letter, and the height of a line."""


@dataclass(frozen=True)
class Text:
    """Positions and sizes are in the layout's pixels, from the top left; `y` is the middle of the line."""

    x: float
    y: float
    text: str
    colour: str
    size: int = 12
    centred: bool = True
    angle: float = 0
    """In degrees, clockwise."""


@dataclass(frozen=True)
class Patch:
    x: float
    y: float
    width: float
    height: float
    colour: str
    radius: float = 0


def axis_labels(box: Box, near: np.ndarray, project: Callable[[np.ndarray], np.ndarray], theme: Theme) -> list[Text]:
    """Ticks and a title along an outer edge of the walls for each axis: the lowest edge, or the leftmost upright."""
    half, labels, middle = np.array(box.half), [], project(np.zeros((1, 3)))[0]
    for axis in range(box.dimensions):
        step = np.eye(3)[axis]
        flips = [np.where(np.arange(3) == other, -1, 1) for other in range(3) if other != axis]
        edges = np.array([near * flip * half * (1 - step) for flip in flips])
        ends = project(np.outer([-1, 1], step * half))
        along = ends[1] - ends[0]
        if (length := np.linalg.norm(along)) < 12:
            continue
        upright = axis == box.dimensions - 1 > 0
        if box.dimensions < 3:
            edges = -half * (1 - step)[None]
        edge = edges[project(edges)[:, 0].argmin() if upright else project(edges)[:, 1].argmax()]
        ends = project(edge + np.outer([-1, 1], step * half))
        along = (ends[1] - ends[0]) / max(np.linalg.norm(ends[1] - ends[0]), 1e-9)
        outward = np.array([along[1], -along[0]])
        outward *= 1 if outward @ (ends.mean(axis=0) - middle) > 0 else -1
        marks = ticks_of(box, axis)
        size = np.array([_LETTER * max(map(len, marks.values()), default=1), 13])
        depth, room = np.abs(outward) @ size, np.min((size + 6) / np.maximum(np.abs(along), 1e-9))
        places = project(edge + np.outer(box.along(axis, np.array([*marks])), step)) + outward * (6 + depth / 2)
        every = int(np.ceil(room * len(marks) / length)) or 1
        labels += [
            Text(at[0], at[1], text, theme.muted, 11)
            for at, text in list(zip(places, marks.values(), strict=True))[::every]
        ]
        angle = (np.degrees(np.arctan2(along[1], along[0])) + 100) % 180 - 100
        title = shortened(box.axes[axis], max(int(np.linalg.norm(ends[1] - ends[0]) / _LETTER) + 6, 22))
        at = ends.mean(axis=0) + outward * (depth + 22)
        labels.append(Text(at[0], at[1], title, theme.text, 13, angle=angle if len(title) > 3 else 0))
    return labels


def legend_marks(legend: Legend, theme: Theme) -> Iterator[Text | Patch]:
    x, y = 14, 20.0
    if legend.title:
        yield Text(x, y, shortened(legend.title), theme.text, 13, centred=False)
        y += _LINE + 2
    for colour, label in legend.entries:
        yield Patch(x, y - 1, 12, 2.5, colour) if legend.ramp else Patch(x, y - 5, 10, 10, colour, 5)
        if label:
            yield Text(x + 18, y, shortened(label), theme.text, centred=False)
        y += 2 if legend.ramp else _LINE
    if legend.more:
        yield Text(x + 18, y, f"and {legend.more:,} more", theme.muted, centred=False)


def clear_of(legend: list[Text | Patch], labels: list[Text]) -> list[Text]:
    """The labels that would not run into a legend."""
    lines = [(mark.x + _LETTER * (len(mark.text) + 1), mark.y) for mark in legend if isinstance(mark, Text)]
    return [label for label in labels if not any(label.x < x and abs(label.y - y) < 0.7 * _LINE for x, y in lines)]


def slid_up(label: Text, height: int) -> Text:
    """A slanting title that would run off the bottom is moved along its own line, clear of the ticks beside it."""
    right, down = np.cos(np.radians(label.angle)), np.sin(np.radians(label.angle))
    beyond = label.y + abs(down) * _LETTER * len(label.text) / 2 + label.size / 2 + 2 - height
    if beyond <= 0 or abs(down) < 0.2:
        return label
    return replace(label, x=label.x - beyond * right / down, y=label.y - beyond)


def shortened(text: str, letters: int = 28) -> str:
    text = " ".join(text.split())
    return text if len(text) <= letters else text[: letters - 1] + "…"

"""The rows' colours, by cluster or by any column, and the legend that explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vic3d import palette
from vic3d.pipeline.inputs import Input
from vic3d.pipeline.where import texts_of
from vic3d.workspace.frame import Frame

_MOST_ENTRIES = 12
_SHADES = 64


@dataclass(frozen=True)
class Legend:
    title: str
    entries: tuple[tuple[str, str], ...]
    """A colour and its label. In a ramp, the colours run from high to low and few have a label."""
    ramp: bool = False
    more: int = 0


@dataclass(frozen=True, eq=False)
class Colouring:
    codes: np.ndarray
    """For each row asked for, an index into `colours`; -1 for noise or a missing value."""
    colours: np.ndarray
    legend: Legend

    @classmethod
    def of(cls, frame: Frame, column: str | None, rows: np.ndarray) -> "Colouring":
        table = frame.result.table
        if column not in table.columns:
            return _by_cluster(frame, rows)
        if table.kind(column) == "text":
            texts, which = texts_of(table, column)
            return _by_category(column, list(texts), which, frame.order, rows)
        return _by_number(frame, column, rows)


def channels(colours: list[str]) -> np.ndarray:
    """(n + 1, 3) bytes; the last row, for index -1, is the colour of noise."""
    return np.array([palette.rgb(colour) for colour in [*colours, palette.NOISE]], np.uint8)


def ramp(shares: np.ndarray, name: str = "viridis") -> np.ndarray:
    """RGBA bytes for values from 0 to 1."""
    from matplotlib import colormaps

    return colormaps[name](shares, bytes=True)


def _by_cluster(frame: Frame, rows: np.ndarray) -> Colouring:
    shown = [cluster for cluster in frame.clusters.items if not cluster.hidden]
    entries = tuple((cluster.colour, cluster.name) for cluster in shown[:_MOST_ENTRIES])
    colours = channels([cluster.colour for cluster in frame.clusters.items])
    return Colouring(frame.result.step_labels[rows], colours, Legend("", entries, more=len(shown) - len(entries)))


def _by_category(title: str, names: list[str], which: np.ndarray, order: np.ndarray, rows: np.ndarray) -> Colouring:
    """The commonest categories get the colours that are easiest to tell apart."""
    counts = np.bincount(which[order[:20_000]] + 1, minlength=len(names) + 1)[1:]
    ranked = np.argsort(-counts, kind="stable")
    colours = [palette.colour(rank) for rank in range(min(len(names), 256))]
    entries = tuple((colours[rank], names[index]) for rank, index in enumerate(ranked[:_MOST_ENTRIES]) if counts[index])
    codes = np.append(np.argsort(ranked) % 256, -1)[which[rows]]
    return Colouring(
        codes, channels(colours), Legend(title, entries, more=int(np.count_nonzero(counts)) - len(entries))
    )


def input_for(frame: Frame, column: str) -> Input:
    """A column with the transform that it has on the axes, or would have there."""
    model, table = frame.result.model, frame.result.table
    transform = {**table.transforms, **model.step.projection.transforms}.get(column)
    usual = Input(column=column, transform=transform if transform and transform.kind != "none" else None)
    return next((one for one in model.inputs if one.column == column), usual)


def _by_number(frame: Frame, column: str, rows: np.ndarray) -> Colouring:
    table, one = frame.result.table, input_for(frame, column)
    values = one.apply(one.read(table))
    few = values[frame.order[:20_000]]
    low, high = np.percentile(few[np.isfinite(few)], [1, 99]) if np.isfinite(few).any() else (0.0, 0.0)
    dated = table.kind(column) == "date"
    places = 2 - int(np.floor(np.log10(high - low or abs(high) or 1)))
    ends = [str(np.datetime64(int(end), "s"))[:10] if dated else f"{round(end, places):,.12g}" for end in (high, low)]
    return shaded(one.title, values[rows], low, high, ends)


def shaded(title: str, values: np.ndarray, low: float, high: float, ends: Sequence[str]) -> Colouring:
    """Values on a ramp whose top and bottom have the labels `ends`. NaN gets the colour of noise."""
    shades = np.clip((values - low) / (high - low or 1), 0, 1) * (_SHADES - 1)
    colours = ["#" + bytes(colour[:3]).hex() for colour in ramp(np.linspace(0.05, 0.97, _SHADES))]
    entries = tuple(zip(colours[::-1], [ends[0], *[""] * (_SHADES - 2), ends[1]], strict=True))
    return Colouring(np.nan_to_num(shades, nan=-1).astype(int), channels(colours), Legend(title, entries, True))

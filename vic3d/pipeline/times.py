"""Times as users write them, and the windows that a timeline divides them into."""

import math
import re
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from vic3d.errors import UserError
from vic3d.pipeline.where import moment_of
from vic3d.recipe import Interval, Recipe, Timeline
from vic3d.table import Table

MOST_WINDOWS = 10_000
_USUAL_WINDOWS = 24
_ROWS_A_WINDOW = 200
_ALWAYS = 1e300
_CALENDAR = moment_of("0001-01-01"), moment_of("9999-12-31 23:59:59")
"""Tables use these dates for "ever" and "never", and a window may reach past them."""
_SECONDS = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365.25 * 86_400}
_TIME_NAME = re.compile(r"(?i)(?<![a-z])(t|time\w*|frame|step|epoch|date|year|month|week|day|hour)s?(?![a-z])")
_ROUND_LENGTHS = [1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400]


def timeline_of(
    table: Table, column: str, width: Any = "auto", stride: Any = "auto", start: Any = None, stop: Any = None
) -> Timeline:
    """A timeline from a user's values: numbers, or for dates lengths such as "7d" and moments such as "2024-01-31"."""
    column = table.find(column)
    lengths = {name: _length(value, table, column) for name, value in (("width", width), ("stride", stride))}
    return Timeline.of(column=column, start=_moment(start, table, column), stop=_moment(stop, table, column), **lengths)


def time_columns(table: Table) -> list[str]:
    """The columns that may be times, the likeliest first: dates, and then numbers with a name such as "frame"."""
    columns = [name for name in table.columns if table.kind(name) != "text"]
    return sorted(columns, key=lambda name: (table.kind(name) != "date", not is_like_time(table, name)))


def is_like_time(table: Table, column: str) -> bool:
    return table.kind(column) == "date" or bool(_TIME_NAME.search(column))


def with_timeline(recipe: Recipe, timeline: Timeline) -> Recipe:
    """The recipe with a timeline, whose times are kept out of the columns that are chosen automatically."""
    projection = recipe.root.projection
    if projection.columns is None and timeline.column not in projection.exclude:
        projection = projection.replace(exclude=(*projection.exclude, timeline.column))
    return recipe.replace(timeline=timeline, root=recipe.root.replace(projection=projection))


def interval_of(table: Table, column: str, start: Any = None, stop: Any = None) -> Interval:
    """The rows with start <= column < stop. An end that is left out is open."""
    column = table.find(column)
    low, high = (_moment(end, table, column) for end in (start, stop))
    interval = Interval.of(
        column=column, start=-_ALWAYS if low is None else low, stop=_ALWAYS if high is None else high
    )
    if interval.start >= interval.stop:
        raise UserError(f"The interval must start before it stops, but runs from {start} to {stop}.")
    return interval


def written(time: float, dated: bool) -> str | float:
    """A time as a table should show it."""
    if not dated:
        return time
    seconds = min(max(time, _CALENDAR[0]), _CALENDAR[1])
    return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")


def typed_time(time: float | None, dated: bool) -> str:
    """A moment as a user would type it; nothing for an open end."""
    if time is None or abs(time) >= _ALWAYS:
        return ""
    return str(written(time, dated)) if dated else f"{time:.15g}"


def typed_length(length: float, dated: bool) -> str:
    """A length of time as a user would type it: for dates, in the largest unit that it is a whole number of."""
    if not dated:
        return f"{length:.15g}"
    unit = next((unit for unit in reversed(_SECONDS) if (length / _SECONDS[unit]).is_integer()), "s")
    return f"{length / _SECONDS[unit]:.15g}{unit}"


def windows_of(timeline: Timeline, times: np.ndarray, dated: bool) -> list[Interval]:
    """The windows over some sorted, finite times. Unless the timeline has a stop, the last one holds the last time."""
    first = np.searchsorted(times, -np.inf if timeline.start is None else timeline.start)
    times = times[first : np.searchsorted(times, np.inf if timeline.stop is None else timeline.stop)]
    if not len(times):
        raise UserError(f"No row has a time in {timeline.column!r} from the start to the stop.")
    width = _usual_width(times, dated) if timeline.width == "auto" else timeline.width
    stride = width if timeline.stride == "auto" else timeline.stride
    start = float(times[0]) if timeline.start is None else timeline.start
    if dated and timeline.start is None and stride.is_integer():
        start -= start % max(length for length in _ROUND_LENGTHS if stride % length == 0)
    span = float(times[-1]) - start
    if span / stride > MOST_WINDOWS:
        raise UserError(
            f"That makes {span / stride:.3g} windows, and the most is {MOST_WINDOWS:,}. Make each start at least "
            f"{span / MOST_WINDOWS:.2g}{' seconds' * dated} after the last, or give a start and a stop."
        )
    windows: list[Interval] = []
    for number in range(int(span / stride) + 2):
        low, high = (_tidy(start + number * stride + part, min(stride, width)) for part in (0, width))
        if windows and (windows[-1].stop > times[-1] or low > times[-1]):
            break
        # Beside a time such as 1.7e18, a narrow width is lost in rounding.
        high = max(high, math.nextafter(low, math.inf))
        stop = high if timeline.stop is None else min(high, timeline.stop)
        windows.append(Interval(column=timeline.column, start=low if number else min(low, start), stop=stop))
    return windows


def _tidy(edge: float, length: float) -> float:
    """Without the rounding error that would put a time of 0.3 before three windows of 0.1."""
    return round(edge, 9 - math.floor(math.log10(length)))


def _usual_width(times: np.ndarray, dated: bool) -> float:
    """A whole number of the times' own steps, so that no window gets more frames than the next."""
    steps = np.diff(times)
    steps = steps[steps > 0]
    if not len(steps):
        return 1.0
    step, count = float(f"{np.median(steps):.9g}"), np.clip(len(times) // _ROWS_A_WINDOW, 2, _USUAL_WINDOWS)
    width = float(times[-1] - times[0] + step) / count
    if len(steps) > len(times) / 10:
        unit = max((length for length in _ROUND_LENGTHS if length <= width), default=0) if dated else 0
        step = unit or 10 ** math.floor(math.log10(width) - 0.5)
    elif len(steps) < _USUAL_WINDOWS:
        width = step
    return float(f"{math.ceil(width / step - 1e-6) * step:.12g}")


def _length(value: Any, table: Table, column: str) -> Any:
    if isinstance(value, str) and value == "auto":
        return value
    if table.kind(column) != "date":
        return _number(value, column)
    if isinstance(value, timedelta | np.timedelta64):
        return float(value / np.timedelta64(1, "s") if isinstance(value, np.timedelta64) else value.total_seconds())
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*", str(value).lower())
    if not found or found[2] not in _SECONDS:
        raise UserError(
            f"{column!r} holds dates, so a length of time needs a unit, as in 7d: one of {', '.join(_SECONDS)}. "
            f"{value!r} has none of these."
        )
    return float(found[1]) * _SECONDS[found[2]]


def _moment(value: Any, table: Table, column: str) -> float | None:
    if value is None or table.kind(column) != "date":
        return None if value is None else _number(value, column)
    try:
        return moment_of(value.isoformat() if isinstance(value, date) else str(value).strip())
    except ValueError:
        raise UserError(f"{column!r} holds dates, and {value!r} is not one such as 2024-01-31 12:00.") from None


def _number(value: Any, column: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise UserError(f"{column!r} does not hold dates, so a time in it is a number, not {value!r}.") from None

"""The clusters of each window of time, on the axes of the whole table and with one bandwidth, and their tracks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from vic3d import palette
from vic3d.analysis.tracks import Event, Sighting, Tracker
from vic3d.core.counts import Counts, quantum_for
from vic3d.core.grid import Grid
from vic3d.core.ladder import STEP
from vic3d.core.threads import at_once
from vic3d.errors import UserError
from vic3d.pipeline.model import LEFT_OUT, NOISE, Model, Result
from vic3d.pipeline.recut import clusters_from
from vic3d.pipeline.runner import Runner
from vic3d.pipeline.summary import Summary, columns_of
from vic3d.pipeline.times import windows_of, written
from vic3d.readers.stored import numpy_table
from vic3d.recipe import Interval, ProjectionSettings, Recipe, Step, Timeline

_BANDWIDTH_TRIALS = 5
_AGREEING = STEP**1.5
"""Bandwidths within this ratio are on the same rung of the ladder, or the next."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One window's rows and clusters."""

    interval: Interval
    rows: np.ndarray
    """Their numbers in the whole table."""
    labels: np.ndarray
    """For each of `rows`, the cluster of `model` whose solid holds it, or -1."""
    model: Model | None
    """None for a window without rows. It selects the interval, so it can be applied, queried and saved like any."""
    tracks: tuple[int, ...] = ()
    """The track of each cluster, once they have been followed."""


@dataclass(frozen=True, eq=False)
class Windows:
    """A result's rows divided by time. Its edits and drill-downs are of all times, so the windows do without them."""

    result: Result
    timeline: Timeline

    def __post_init__(self) -> None:
        model, column = self.result.model, self.result.table.find(self.timeline.column)
        if model.step.projection.columns is None and any(one.column == column for one in model.inputs):
            raise UserError(f"The times in {column!r} were taken for a measurement. Exclude them from the clustering.")

    @property
    def dated(self) -> bool:
        return self.result.table.kind(self.result.table.find(self.timeline.column)) == "date"

    @cached_property
    def intervals(self) -> list[Interval]:
        return windows_of(self.timeline, self._in_order[1], self.dated)

    @cached_property
    def grid(self) -> Grid:
        """An automatic bandwidth is the median of some windows' own, since all times together blur what moves."""
        grid = self.result.model.field_tree.grid
        if self.result.model.step.field.bandwidth != "auto":
            return grid
        sizes = np.cumsum([len(self._rows(interval)) for interval in self.intervals])
        tried = np.unique(np.searchsorted(sizes, (np.arange(_BANDWIDTH_TRIALS) + 0.5) / _BANDWIDTH_TRIALS * sizes[-1]))
        factors = self._own_bandwidths(tried[::2])
        # The median of five lies among any three of them, so where those agree the other two have nothing to add.
        if len(factors) < 3 or max(factors) > _AGREEING * min(factors):
            factors += self._own_bandwidths(tried[1::2])
        return Grid(grid.origin, grid.bandwidth * np.median(factors)) if factors else grid

    def frame(self, interval: Interval) -> Frame:
        """The clusters of any interval, at the cost of its own rows only."""
        whole, grid, rows = self.result.model, self.grid, self._rows(interval)
        weights = self._weights(rows)
        if not weights.any():
            return Frame(interval, rows, np.full(len(rows), NOISE), None)
        step = whole.step.replace(
            selection=whole.step.selection.replace(interval=interval),
            field=whole.step.field.replace(bandwidth=grid.bandwidth.tolist()),
            edits=(),
            children=(),
        )
        located = grid.locate(self.result.points[rows])
        counts = Counts.of(located, weights, quantum_for(weights.sum()))
        clusters = clusters_from(whole, step, grid, counts, located, weights)
        model = replace(whole, step=step, clusters=clusters, rows=len(rows), notes=(), children=())
        return Frame(interval, rows, self._labels(model, rows), model)

    def follow(self, report: Callable[[int, int], None] = lambda done, count: None) -> "Tracks":
        """Every window, with each cluster named and coloured after its track. `report` may raise to stop."""
        tracker, frames, sightings = Tracker(), [], []
        last: Frame | None = None
        for number, interval in enumerate(self.intervals):
            report(number, len(self.intervals))
            frame, seen = self.frame(interval), []
            if frame.model:
                seen = self._sightings(frame, number)
                none = np.zeros((0, len(seen)))
                shared = (self._shared(last, frame), self._shared(frame, last).T) if last else (none, none)
                last = frame = _on_tracks(frame, tracker.add(number, seen, *shared))
            frames.append(frame)
            sightings.append(seen)
        return Tracks(self, frames, tracker.all_events(), sightings)

    @cached_property
    def _in_order(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have a point and a time, by time, and their times."""
        times = self.result.table.numbers(self.result.table.find(self.timeline.column))
        rows = np.flatnonzero(self.result.used & np.isfinite(times))
        rows = rows[np.argsort(times[rows], kind="stable")]
        return rows, times[rows]

    def _rows(self, interval: Interval) -> np.ndarray:
        rows, times = self._in_order
        return rows[slice(*np.searchsorted(times, [interval.start, interval.stop]))]

    def _weights(self, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows)) if self.result.rows.weights is None else self.result.rows.weights[rows]

    def _labels(self, model: Model, rows: np.ndarray) -> np.ndarray:
        return model.clusters.holding(model.field_tree.read_points(self.result.points[rows]))

    def _own_bandwidths(self, windows: np.ndarray) -> list[float]:
        return list(filter(None, at_once([partial(self._own_bandwidth, self.intervals[one]) for one in windows])))

    def _own_bandwidth(self, interval: Interval) -> float | None:
        """As a multiple of the whole table's; None if the window has too few different rows to say."""
        rows, whole = self._rows(interval), self.result.model
        places = self.result.points[rows] / whole.field_tree.grid.bandwidth
        names, weighed = tuple("xyz"[: places.shape[1]]), self.result.rows.weights is not None
        table = numpy_table([*zip(names, places.T, strict=True), ("weight", self._weights(rows))])
        step = Step(
            projection=ProjectionSettings(columns=names, method="columns", scale="none"),
            field=whole.step.field.replace(weight="weight" if weighed else None),
        )
        try:
            return float(Runner(table).run(Recipe(root=step)).model.field_tree.grid.bandwidth.mean())
        except UserError:
            return None

    def _shared(self, frame: Frame, other: Frame) -> np.ndarray:
        """The weight of the rows of each of a frame's clusters that lie in each of another frame's solids."""
        assert frame.model
        assert other.model
        shared = np.zeros((len(frame.model.clusters) + 1, len(other.model.clusters) + 1))
        np.add.at(shared, (frame.labels, self._labels(other.model, frame.rows)), self._weights(frame.rows))
        return shared[:-1, :-1]

    def _sightings(self, frame: Frame, window: int) -> list[Sighting]:
        assert frame.model
        if not (count := len(frame.model.clusters)):
            return []
        places = (self.result.points[frame.rows] - self.grid.origin) / self.grid.bandwidth

        def sums(values: np.ndarray | float) -> np.ndarray:
            return np.bincount(frame.labels + 1, self._weights(frame.rows) * values, count + 1)[1:]

        totals = sums(1.0)
        centres = np.array([sums(along) / totals for along in places.T]).T
        radii = np.sqrt(sums(np.square(places - centres[frame.labels]).sum(axis=1)) / totals + 1)
        return [Sighting(window, *seen) for seen in zip(totals.tolist(), centres, radii.tolist(), strict=True)]


@dataclass(frozen=True, eq=False)
class Tracks:
    """Every window's clusters, and how they lead from one to the next."""

    windows: Windows
    frames: list[Frame]
    events: list[Event]
    sightings: list[list[Sighting]]

    def __len__(self) -> int:
        return len({track for frame in self.frames for track in frame.tracks})

    def table(self) -> Summary:
        """A row for each track in each window in which it is seen. A centre is the mean of the cluster's rows."""
        rows, grid = [], self.windows.grid
        for window, (frame, sightings) in enumerate(zip(self.frames, self.sightings, strict=True)):
            for number, (track, sighting) in enumerate(zip(frame.tracks, sightings, strict=True)):
                assert frame.model
                leaf, centre = frame.model.leaves[number], grid.origin + sighting.centre * grid.bandwidth
                rows.append(
                    {"track": track, **self._when(window), "colour": leaf.cluster.colour, "rows": leaf.cluster.rows}
                    | ({"weight": leaf.cluster.weight} if frame.model.step.field.weight else {})
                    | {"share": leaf.cluster.weight / frame.model.field_tree.field.counts.total}
                    | {
                        f"centre_{axis}": float(at)
                        for axis, at in zip(frame.model.projection.axes, centre, strict=True)
                    }
                    | {"volume": leaf.solid.volume}
                )
        return columns_of(sorted(rows, key=lambda row: row["track"]), "track", "window", "start", "stop")

    def event_table(self) -> Summary:
        """A row for each birth, merge, split and end. `other_track` is the one merged into, or split from."""
        rows = [
            {**self._when(event.window), "event": event.kind, "track": event.track, "other_track": event.other}
            for event in self.events
        ]
        return columns_of(rows, "window", "start", "stop", "event", "track", "other_track")

    @property
    def labels(self) -> np.ndarray:
        """Each row's track: -1 for noise, and -2 outside all windows. Where windows overlap, the last one counts."""
        return self.labels_by_window[1]

    @cached_property
    def labels_by_window(self) -> np.ndarray:
        """(2, rows): the window that gives each row its label, and `labels`."""
        table = self.windows.result.table
        found = np.full((2, len(table)), LEFT_OUT)
        for window, frame in enumerate(self.frames):
            own = frame.labels
            if frame.model and frame.model.step.cut.assign == "all":
                own = frame.model.apply(table.take(frame.rows)).labels
            found[0, frame.rows], found[1, frame.rows] = window, np.array([*frame.tracks, NOISE])[own]
        return found

    def _when(self, window: int) -> dict[str, int | float | str]:
        interval, dated = self.frames[window].interval, self.windows.dated
        return {"window": window, "start": written(interval.start, dated), "stop": written(interval.stop, dated)}


def _on_tracks(frame: Frame, tracks: list[int]) -> Frame:
    assert frame.model
    items = tuple(
        cluster.replace(name=f"track {track}", colour=palette.colour(track))
        for cluster, track in zip(frame.model.clusters.items, tracks, strict=True)
    )
    model = replace(frame.model, clusters=replace(frame.model.clusters, items=items))
    return replace(frame, model=model, tracks=tuple(tracks))

"""Following clusters from each window of time to the next, through births, merges and splits."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

_LEAST_SHARE = 0.1
"""Of a cluster's rows that must lie in a solid of the neighbouring window for the two to be linked."""
_MISSED_WINDOWS = 2
_REACH = 2.0
"""How far from where it was expected a lost track may be found again, in the radii of both clusters together."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One cluster in one window. Lengths are in bandwidths."""

    window: int
    weight: float
    centre: np.ndarray
    radius: float


@dataclass(frozen=True)
class Event:
    window: int
    """The first that shows it; for an end, the track's last."""
    kind: Literal["birth", "merge", "split", "end"]
    track: int
    other: int | None = None
    """The track that it merges into, or splits from."""


@dataclass(eq=False)
class _Track:
    alone: list[Sighting]
    """Its sightings while no other track was merged with it."""
    last_window: int
    inside: int | None = None
    """The track that it has merged into."""

    def off_course(self, window: int, centres: np.ndarray, radii: np.ndarray | float) -> np.ndarray:
        """How far some clusters are from where the track was heading, in the radii of both."""
        first, last = self.alone[-5:][0], self.alone[-1]
        speed = (last.centre - first.centre) / max(last.window - first.window, 1)
        return np.linalg.norm(centres - last.centre - speed * (window - last.window), axis=-1) / (radii + last.radius)

    def surprise(self, sighting: Sighting) -> float:
        """How badly a sighting fits the track's course and size."""
        grown = np.log(sighting.weight / self.alone[-1].weight)
        return float(self.off_course(sighting.window, sighting.centre, sighting.radius) + abs(grown))


@dataclass(eq=False)
class Tracker:
    """Takes the windows in order. Tracks are numbered as they appear."""

    events: list[Event] = field(default_factory=list)
    _tracks: list[_Track] = field(default_factory=list)
    _current: list[int] = field(default_factory=list)
    _weights: dict[int, float] = field(default_factory=dict)
    _lost: list[int] = field(default_factory=list)
    _window: int = -1

    def add(self, window: int, sightings: list[Sighting], onward: np.ndarray, backward: np.ndarray) -> list[int]:
        """The track of each cluster of a window.

        `onward` and `backward` are (earlier, later) weights: of an earlier cluster's rows that lie in a later solid,
        and of a later cluster's rows that lie in an earlier one. "Earlier" is the window last added.
        """
        earlier, weights = self._current, np.array([sighting.weight for sighting in sightings])
        earlier_weights = np.array([self._weights[track] for track in earlier])
        heirs, parents = _strongest(onward, earlier_weights), _strongest(backward.T, weights)
        links = {*heirs.items(), *((parent, child) for child, parent in parents.items())}
        found: dict[int, int] = {}
        for old, new in sorted(links, key=lambda link: (-onward[link] - backward[link], link)):
            if new not in found and earlier[old] not in found.values():
                found[new] = earlier[old]
        gone = [old for old, track in enumerate(earlier) if track not in found.values()]

        for parent in dict.fromkeys(parents[new] for new in parents if new not in found):
            pieces = [new for new in parents if parents[new] == parent and new not in found]
            self._split(earlier[parent], pieces, sightings, found)
        self._lost += [earlier[old] for old in gone if old not in heirs]
        self._find_again(window, sightings, found)
        for old in (old for old in gone if old in heirs):
            self._merge(window, earlier[old], found[heirs[old]])

        self._current, self._window = [found[new] for new in range(len(sightings))], window
        self._weights = dict(zip(self._current, weights, strict=True))
        hosts = {track.inside for track in self._tracks}
        for number, sighting in zip(self._current, sightings, strict=True):
            self._tracks[number].last_window = window
            if number not in hosts:
                self._tracks[number].alone.append(sighting)
        return self._current

    def all_events(self) -> list[Event]:
        """With the ends of the tracks that were not found again."""
        ends = [Event(self._tracks[track].last_window, "end", track) for track in self._lost]
        return sorted([*self.events, *ends], key=lambda event: event.window)

    def _merge(self, window: int, track: int, host: int) -> None:
        for number, one in enumerate(self._tracks):
            if number == track or one.inside == track:
                one.inside = host
        self.events.append(Event(window, "merge", track, host))

    def _split(self, parent: int, pieces: list[int], sightings: list[Sighting], found: dict[int, int]) -> None:
        """Tracks that had merged into the parent come out again, each as the piece that it best explains."""
        from scipy.optimize import linear_sum_assignment

        guests = [number for number, track in enumerate(self._tracks) if track.inside == parent]
        if guests:
            kept = [new for new, track in found.items() if track == parent]
            tracks, places = [parent] * len(kept) + guests, kept + pieces
            costs = np.array([[self._tracks[one].surprise(sightings[new]) for new in places] for one in tracks])
            # Whatever else happens, the parent goes on.
            costs[: len(kept)] -= 2 * costs.max() + 1
            for new in kept:
                del found[new]
            found |= {places[new]: tracks[one] for one, new in zip(*linear_sum_assignment(costs), strict=True)}
            pieces = [new for new in places if found.get(new) != parent]
        for new in pieces:
            if new not in found:
                found[new] = self._start(sightings[new])
            self._tracks[found[new]].inside = None
            self.events.append(Event(sightings[new].window, "split", found[new], parent))

    def _find_again(self, window: int, sightings: list[Sighting], found: dict[int, int]) -> None:
        """A cluster without links is one that moved fast, or was too faint for a while, or else it is new."""
        unlinked = [new for new in range(len(sightings)) if new not in found]
        recent = [one for one in self._lost if self._window - self._tracks[one].last_window <= _MISSED_WINDOWS]
        centres = np.array([sightings[new].centre for new in unlinked])
        radii, guesses = np.array([sightings[new].radius for new in unlinked]), []
        for track in recent if unlinked else ():
            off = self._tracks[track].off_course(window, centres, radii)
            guesses += [(off[near], track, unlinked[near]) for near in np.flatnonzero(off <= _REACH)]
        for _, track, new in sorted(guesses):
            if new not in found and track in self._lost:
                found[new] = track
                self._lost.remove(track)
        for new in (new for new in unlinked if new not in found):
            found[new] = self._start(sightings[new])
            self.events.append(Event(window, "birth", found[new]))

    def _start(self, sighting: Sighting) -> int:
        self._tracks.append(_Track([sighting], sighting.window))
        return len(self._tracks) - 1


def _strongest(shared: np.ndarray, weights: np.ndarray) -> dict[int, int]:
    """For each row of `shared` that has enough in any column, that column."""
    return {
        row: int(parts.argmax())
        for row, parts in enumerate(shared)
        if parts.max(initial=0) >= _LEAST_SHARE * weights[row]
    }

"""A finished comparison: the methods' outcomes lined up with each other, with the truth and with the step's field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from vic3d import palette
from vic3d.analysis.agreement import Agreement, agreement, agreement_of_results
from vic3d.comparison.counts import CountCurve
from vic3d.comparison.outcome import Outcome
from vic3d.comparison.overlap import disputed_rows, matched_numbers
from vic3d.comparison.own_fields import OwnFields
from vic3d.comparison.proposing import enclosing_level
from vic3d.core.solids import ClusterSolid
from vic3d.errors import UserError
from vic3d.pipeline import NOISE, Result
from vic3d.recipe.comparison import SOLIDS, ComparisonSettings
from vic3d.recipe.methods import Criterion

Curves = Mapping[Criterion, CountCurve]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Outcomes go by their entries' names, in the order asked for."""

    settings: ComparisonSettings
    result: Result
    """The compared step's own. Its axes and its field are those that all are drawn in."""
    outcomes: Mapping[str, Outcome]
    failures: Mapping[str, str] = field(default_factory=dict)
    """Why each other entry has no outcome."""
    truth: np.ndarray | None = None
    """Each row's known class; NaN or None where it has none."""
    curves: Mapping[str, Curves] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    _fields: dict[Outcome, OwnFields] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> Outcome:
        if name not in self.outcomes:
            raise UserError(f"{name} has no result. {self.failures[self.settings.entry(name).name]}")
        return self.outcomes[name]

    @property
    def all_notes(self) -> list[str]:
        """With each method's own, and each failure. What several methods say alike is said once."""
        said: dict[str, list[str]] = {}
        for name, outcome in self.outcomes.items():
            for note in outcome.fit.notes:
                said.setdefault(note, []).append(name)
        own = [f"{', '.join(names)}: {note}" for note, names in said.items()]
        return [*self.notes, *own, *(f"{name} failed. {reason}" for name, reason in self.failures.items())]

    def with_outcome(self, outcome: Outcome) -> "Comparison":
        """With one outcome changed, as by `Outcome.cut`. The new `settings` reproduce it."""
        entries = [outcome.entry if entry.name == outcome.name else entry for entry in self.settings.entries]
        outcomes = {**self.outcomes, outcome.name: outcome}
        kept = {one: fields for one, fields in self._fields.items() if one in outcomes.values()}
        return replace(self, settings=self.settings.replace(entries=entries), outcomes=outcomes, _fields=kept)

    @cached_property
    def threshold(self) -> float:
        """The one that all methods' solids are cut at."""
        return enclosing_level(self.result) if self.settings.threshold == "auto" else self.settings.threshold

    def solids(self, name: str, threshold: float | None = None) -> list[ClusterSolid | None]:
        """The solid of each of a method's clusters, or None where its field stays under the threshold."""
        if threshold is not None and not 0 < threshold < np.inf:
            raise UserError(f"A threshold is a density above 0, not {threshold}.")
        outcome = self[name]
        if outcome not in self._fields:
            self._fields[outcome] = OwnFields(
                self.result, outcome.space.rows, outcome.fit.labels, outcome.fit.memberships
            )
        return self._fields[outcome].solids(threshold or self.threshold)

    @cached_property
    def colours(self) -> dict[str, list[str]]:
        """The colour of each method's clusters. Those that overlap most share one, with the step's own too."""
        own = [cluster.colour for cluster in self.result.model.clusters.items]
        numbers = matched_numbers([self.result.step_labels, *(outcome.labels for outcome in self.outcomes.values())])
        wanted = max(int(some.max(initial=0)) for some in numbers) + 1
        taken = set(own)
        colours = own + [colour for colour in map(palette.colour, range(wanted + len(own))) if colour not in taken]
        lists = ([colours[number % len(colours)] for number in some] for some in numbers[1:])
        return dict(zip(self.outcomes, lists, strict=True))

    def cluster_name(self, name: str, label: int) -> str:
        if label < 0:
            return "noise" if label == NOISE else "left out"
        clusters = self.result.model.clusters
        own = self[name].entry.method == SOLIDS and label < len(clusters)
        return clusters[label].name if own else f"cluster {label}"

    def disputed(self, names: Sequence[str] | None = None, count_noise: bool = True) -> np.ndarray:
        """Whether some of the methods, by default all, put each row in clusters that do not correspond."""
        labels = [self[name].labels for name in names or self.outcomes]
        return disputed_rows(labels or [self.result.step_labels], count_noise)

    def agreement(self, first: str, second: str) -> Agreement:
        """The contingency table of two methods, with its scores and each cell's rows."""
        return agreement_of_results(self[first].labels, self[second].labels)

    @cached_property
    def against_truth(self) -> dict[str, Agreement]:
        """For each method; nothing without a truth column."""
        if self.truth is None:
            return {}
        return {name: agreement(self.truth, outcome.labels) for name, outcome in self.outcomes.items()}

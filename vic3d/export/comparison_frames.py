"""What `vic3d.compare` returns: a comparison as data frames."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from vic3d.comparison import tables
from vic3d.comparison.compared import Comparison
from vic3d.comparison.outcome import Outcome
from vic3d.core.solids import ClusterSolid
from vic3d.export.comparison import export_comparison
from vic3d.export.options import ExportOptions
from vic3d.recipe import Recipe


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonFrames:
    """The tables are those that `vic3d compare` writes. `self["em"]` is all that one method knows."""

    comparison: Comparison
    recipe: Recipe
    """Runs it again: `vic3d.compare(table, recipe=recipe)`."""
    index: pd.Index | None = None

    def __getitem__(self, name: str) -> Outcome:
        return self.comparison[name]

    def __repr__(self) -> str:
        return repr(self.scores.drop(columns="notes", errors="ignore"))

    @cached_property
    def labels(self) -> pd.DataFrame:
        """A column for each method and a row for each of the table's: -1 for noise, -2 for a row that is left out."""
        return pd.DataFrame({name: one.labels for name, one in self.comparison.outcomes.items()}, self.index)

    @cached_property
    def disputed(self) -> pd.Series:
        return pd.Series(self.comparison.disputed(), self.index, name="disputed")

    @cached_property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame(tables.scores(self.comparison)).set_index("method")

    @cached_property
    def agreement(self) -> pd.DataFrame:
        return pd.DataFrame(tables.pairs(self.comparison))

    @cached_property
    def contingency(self) -> pd.DataFrame:
        return pd.DataFrame(tables.contingency(self.comparison))

    @cached_property
    def f1(self) -> pd.DataFrame:
        return pd.DataFrame(tables.f1(self.comparison))

    @cached_property
    def counts(self) -> pd.DataFrame:
        return pd.DataFrame(tables.counts(self.comparison))

    @property
    def notes(self) -> list[str]:
        return [*self.comparison.result.model.notes, *self.comparison.all_notes]

    def clusters(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(tables.clusters(self.comparison, name))

    def solids(self, name: str, threshold: float | None = None) -> list[ClusterSolid | None]:
        return self.comparison.solids(name, threshold)

    def save(self, folder: str | os.PathLike[str], **options: Any) -> list[str]:
        """Write what `vic3d compare` does, with `image=True` and `report=True` as wanted. Returns notes on it."""
        return export_comparison(self.comparison, self.recipe, Path(folder), ExportOptions.of(**options)).notes

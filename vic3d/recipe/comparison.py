"""Which methods are compared with a step, and how."""

from typing import Literal, Self

from pydantic import Field, JsonValue, NonNegativeInt, PositiveFloat, model_validator

from vic3d.errors import UserError
from vic3d.recipe.base import Settings

SOLIDS = "solids"
"""The name of the step's own result among the methods."""

SpaceName = Literal["columns", "projection"]


class Entry(Settings):
    """One method in a comparison. The same method may be entered twice, under two names."""

    name: str = Field(min_length=1)
    method: str
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    on: SpaceName | None = None
    """What it clusters, if not the same as the others."""


class ComparisonSettings(Settings):
    """Several methods on the rows of one step."""

    entries: tuple[Entry, ...] = Field(min_length=1)
    step: tuple[NonNegativeInt, ...] = ()
    on: SpaceName = "columns"
    """What the methods cluster, and the scores are measured in: all chosen columns, or the view's axes."""
    clusters: int | None = Field(default=None, ge=1, le=10_000)
    """For each method that takes a number of clusters and has no word of its own on it."""
    truth: str | None = None
    """A column of known classes to score against."""
    threshold: Literal["auto"] | PositiveFloat = "auto"
    """The surface of every method's solids; "auto" encloses as many rows as the step's own result."""
    exported: str = SOLIDS
    """The entry whose labels, cluster table and meshes are exported."""

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        names = [entry.name for entry in self.entries]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{repeated[0]} is compared twice. Give one another name, as in again={repeated[0]}.")
        if any(entry.name == SOLIDS != entry.method for entry in self.entries):
            raise ValueError(f"The name {SOLIDS} is kept for vic3d's own result. Choose another.")
        if self.exported not in (SOLIDS, *names):
            raise ValueError(
                f"{self.exported} cannot be exported, as it is not among those compared: {', '.join(names)}."
            )
        return self

    def refuse_if_exporting(self, instead: str) -> None:
        """For whatever gives the solids' labels, and so would not do what the recipe says."""
        if self.exported != SOLIDS:
            raise UserError(
                f"This recipe exports the result of {self.exported}, not the solids. Run it with {instead}."
            )

    def entry(self, name: str) -> Entry:
        for entry in self.entries:
            if entry.name == name:
                return entry
        raise UserError(f"{name} is not among those compared: {', '.join(entry.name for entry in self.entries)}.")

    def with_parameters(self, name: str, **changes: JsonValue) -> Self:
        """A copy with some of one entry's parameters changed."""
        old = self.entry(name)
        new = old.replace(parameters=old.parameters | changes)
        return self.replace(entries=[new if entry is old else entry for entry in self.entries])

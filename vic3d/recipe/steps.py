"""One step of a recipe: a selection of rows, a projection, a field, a cut and edits."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from vic3d.recipe.base import Settings
from vic3d.recipe.edits import Edit, Place

KernelName = Literal["gaussian", "blobby", "metaball", "soft", "parabolic", "square"]
ProjectionName = Literal["auto", "columns", "pca", "search"]
Scale = Literal["auto", "none", "standard", "robust", "range"]
Assign = Literal["solid", "all"]
Matrix = tuple[Annotated[tuple[float, ...], Field(min_length=1, max_length=3)], ...]


class Transform(Settings):
    """A column's values become log10(x), asinh(x / cofactor), or stay as they are."""

    kind: Literal["none", "log", "asinh"]
    cofactor: PositiveFloat = 1.0


class Interval(Settings):
    """The rows with start <= column < stop. Dates count as seconds since 1970."""

    column: str
    start: float
    stop: float


class Selection(Settings):
    """The rows that a step clusters: those that meet every condition given."""

    where: str | None = None
    interval: Interval | None = None
    within: tuple[Place, ...] = ()
    """In a drill-down, the places of the parent step's clusters whose rows are taken."""


class ProjectionSettings(Settings):
    """How rows become points. A matrix has a row per column, and multiplies the transformed values as they are."""

    columns: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    transforms: dict[str, Transform] = Field(default_factory=dict)
    method: ProjectionName | Matrix = "auto"
    scale: Scale = "auto"


class FieldSettings(Settings):
    """How points become a density. A bandwidth is one number, or one for each axis, in the axes' units."""

    kernel: KernelName = "gaussian"
    bandwidth: Literal["auto"] | PositiveFloat | tuple[PositiveFloat, ...] = "auto"
    weight: str | None = None


class CutSettings(Settings):
    """How a density becomes clusters: one threshold, the one that encloses a share of the rows, or one per cluster."""

    threshold: Literal["auto"] | PositiveFloat = "auto"
    enclose: Annotated[float, Field(gt=0, le=1)] | None = None
    min_cluster_size: Literal["auto"] | PositiveFloat = "auto"
    assign: Assign = "solid"

    @model_validator(mode="after")
    def _one_way_to_cut(self) -> Self:
        if self.enclose is not None and self.threshold != "auto":
            raise ValueError("Give either threshold or enclose, not both.")
        return self

    def replace(self, **changes: Any) -> Self:
        """Either way to cut takes the place of the other."""
        if "threshold" in changes or "enclose" in changes:
            changes = {"threshold": "auto", "enclose": None} | changes
        return super().replace(**changes)


class Step(Settings):
    """One clustering. Its children are drill-downs: each clusters some of its clusters again."""

    selection: Selection = Field(default_factory=Selection)
    projection: ProjectionSettings = Field(default_factory=ProjectionSettings)
    field: FieldSettings = Field(default_factory=FieldSettings)
    cut: CutSettings = Field(default_factory=CutSettings)
    edits: tuple[Edit, ...] = ()
    children: tuple["Step", ...] = ()

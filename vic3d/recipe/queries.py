"""What the user asks of a result: the rows in some solids, and the clusters of each stretch of time."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from vic3d.recipe.base import Settings
from vic3d.recipe.steps import Interval


class Query(Settings):
    """The rows inside a solid, such as `cluster(0) - sphere((0, 0, 0), 1.5)`, and within an interval of time."""

    name: Annotated[str, Field(min_length=1)] = "query"
    expression: str
    interval: Interval | None = None
    step: tuple[NonNegativeInt, ...] = ()
    """The path to the step whose rows, axes and clusters are meant."""
    hidden: bool = False
    axes: tuple[str, ...] | None = None
    """Those that its positions were given in. In other axes it is refused, since they would mean something else."""


class Timeline(Settings):
    """Windows over a column of numbers or dates. Dates count as seconds since 1970, and lengths of time as seconds."""

    column: str
    width: Literal["auto"] | PositiveFloat = "auto"
    stride: Literal["auto"] | PositiveFloat = "auto"
    """From one window's start to the next; "auto" is the width."""
    start: float | None = None
    stop: float | None = None

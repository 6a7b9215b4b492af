"""What the user has done to single clusters.

A cluster's number changes with every cut, so an edit names a place in the data instead: it applies to whichever
cluster is found there.
"""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from vic3d.recipe.base import Settings

Place = dict[str, float]
"""A value for each column that a step uses, as it would stand in the table."""


class Level(Settings):
    """Give the cluster at a place a threshold of its own."""

    kind: Literal["level"] = "level"
    place: Place
    threshold: PositiveFloat


class Split(Settings):
    """Part the cluster at a place at its clearest saddle."""

    kind: Literal["split"] = "split"
    place: Place


class Merge(Settings):
    """Count the solids at several places as one cluster."""

    kind: Literal["merge"] = "merge"
    places: Annotated[tuple[Place, ...], Field(min_length=2)]


class Discard(Settings):
    """Mark the cluster at a place as noise."""

    kind: Literal["discard"] = "discard"
    place: Place


class Style(Settings):
    """Name, colour or hide the cluster at a place; what is None stays as it was."""

    kind: Literal["style"] = "style"
    place: Place
    name: str | None = None
    colour: Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")] | None = None
    hidden: bool | None = None


Edit = Annotated[Level | Split | Merge | Discard | Style, Field(discriminator="kind")]

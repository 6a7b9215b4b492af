"""What is written to an output folder."""

from typing import Annotated, Literal

from pydantic import Field

from vic3d.recipe.base import Settings

LabelFormat = Literal["csv", "parquet", "xlsx", "las", "laz", "h5ad"]
MeshFormat = Literal["glb", "obj", "ply", "stl", "vtp"]


class ExportOptions(Settings):
    """The table of clusters, the recipe and the model are always written."""

    labels: tuple[LabelFormat, ...] = ("csv",)
    mesh: tuple[MeshFormat, ...] = ("glb",)
    mesh_per_cluster: bool = False
    field: bool = False
    image: bool = False
    report: bool = False
    stability: Annotated[int, Field(ge=0, le=1000)] = 0
    """How many times the rows are drawn again to score each cluster's stability."""

"""The parameters of the other methods, from which their options and forms are made.

None means "proposed": from the field where it has something to say, else from the rows. Lengths are in the units of
the points that the method is given.
"""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from vic3d.errors import UserError
from vic3d.recipe.base import Settings
from vic3d.recipe.steps import KernelName

DistanceName = Literal["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"]
Criterion = Literal["peaks", "elbow", "silhouette", "bic", "fuzzy"]
Covariance = Literal["full", "tied", "diag", "spherical"]
Iterations = Annotated[int, Field(ge=1, le=100_000, description="The most iterations in one run.")]
Restarts = Annotated[int, Field(ge=1, le=1000, description="Runs from different random starts; the best is kept.")]
Tolerance = Annotated[float, Field(ge=0, le=1, description="The relative change at which a run has settled.")]


class MethodSettings(Settings):
    """What every method takes."""

    counting_rows: ClassVar[tuple[str, ...]] = ("min_cluster_size",)
    """The parameters, if it has them, that shrink in proportion when the method runs on a sample."""

    distance: DistanceName = Field(default="euclidean", description="How far apart two rows are.")
    p: float = Field(default=3.0, ge=1, le=20, description="The exponent of the Minkowski distance.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes every random choice.")


class CountedSettings(MethodSettings):
    """What every method takes that is told how many clusters to find."""

    clusters: int | None = Field(default=None, ge=1, le=10_000, description="The number of clusters.")
    choose_by: Criterion | None = Field(default=None, description="What chooses the number when it is not given.")

    @property
    def k(self) -> int:
        """The number of clusters, once it has been given or proposed."""
        if self.clusters is None:
            raise UserError("This method needs the number of clusters: give clusters.")
        return self.clusters

    @property
    def needs_count(self) -> bool:
        """Whether nothing given yet settles the number of clusters."""
        return self.clusters is None


class CentredSettings(CountedSettings):
    """What the methods take that move centres step by step."""

    start: Literal["auto", "peaks", "spread", "random"] = Field(
        default="auto",
        description="Start from the field's peaks, from rows spread apart (k-means++), or from any rows.",
    )
    centres: tuple[tuple[float, ...], ...] | None = Field(
        default=None, min_length=1, description="Starting centres; any still missing are found as `start` says."
    )
    iterations: Iterations = 300
    restarts: Restarts = 3
    tolerance: Tolerance = 1e-4
    playback: bool = Field(default=False, description="Keep every iteration, to play them back.")

    @model_validator(mode="after")
    def _centres_fit(self) -> Self:
        if self.centres and len({len(centre) for centre in self.centres}) > 1:
            raise ValueError("Every starting centre must have the same number of coordinates.")
        if self.centres and self.clusters and len(self.centres) > self.clusters:
            raise ValueError(f"{len(self.centres)} starting centres are too many for {self.clusters} clusters.")
        return self


class KMeansSettings(CentredSettings):
    """k-means; k-medians with the Manhattan distance, and spherical k-means with the cosine."""


class EMSettings(CentredSettings):
    """A mixture of Gaussians."""

    covariance: Covariance = Field(
        default="full", description="Ellipsoids of any shape, of one shared shape, along the axes, or spheres."
    )
    iterations: Iterations = 100
    restarts: Restarts = 1
    tolerance: Tolerance = 1e-3


class FuzzySettings(CentredSettings):
    """Fuzzy c-means."""

    fuzzifier: float = Field(default=2.0, gt=1, le=10, description="Near 1 memberships are crisp; higher, shared.")
    memberships: Literal["random"] | tuple[tuple[NonNegativeFloat, ...], ...] | None = Field(
        default=None, description="Start from memberships instead of centres: random, or one per row and cluster."
    )

    @model_validator(mode="after")
    def _one_way_to_start(self) -> Self:
        if self.centres and self.memberships is not None:
            raise ValueError("Give either starting centres or starting memberships, not both.")
        if isinstance(self.memberships, tuple) and len({len(row) for row in self.memberships}) != 1:
            raise ValueError("Every row must have the same number of starting memberships.")
        return self


class FuzzyNoiseSettings(FuzzySettings):
    """Fuzzy c-means with a cluster for noise."""

    noise_distance: float | None = Field(default=None, gt=0, description="How far the noise is from every row.")


class KMedoidsSettings(CountedSettings):
    """k-medoids."""

    restarts: Restarts = 2
    tries: int = Field(default=250, ge=1, description="In a large table, the failed swaps in a row that end a run.")


class BirchSettings(CountedSettings):
    """BIRCH."""

    subcluster_radius: float | None = Field(default=None, gt=0, description="The largest radius of a subcluster.")
    branching: int = Field(default=50, ge=2, le=1000, description="The most subclusters in a node of the tree.")


class CureSettings(CountedSettings):
    """CURE."""

    representatives: int = Field(default=10, ge=1, le=100, description="The scattered rows that stand for a cluster.")
    shrink: float = Field(default=0.3, ge=0, le=1, description="How far they are drawn towards its mean.")
    outliers: float = Field(
        default=0.05, ge=0, le=1, description="Late groups under this share of a mean cluster's size are outliers."
    )


class QTSettings(CountedSettings):
    """Quality-threshold clustering."""

    clusters: int | None = Field(default=None, ge=1, le=10_000, description="The number to propose a diameter for.")
    diameter: float | None = Field(default=None, gt=0, description="The greatest distance within a cluster.")
    min_cluster_size: int = Field(default=5, ge=1, description="Smaller clusters are noise.")

    @property
    def needs_count(self) -> bool:
        return self.clusters is None and self.diameter is None


class HierarchySettings(CountedSettings):
    """A dendrogram, cut by count or by distance."""

    cut_distance: float | None = Field(default=None, ge=0, description="Cut the tree here instead of by count.")

    @model_validator(mode="after")
    def _one_way_to_cut(self) -> Self:
        if self.clusters is not None and self.cut_distance is not None:
            raise ValueError("Give either clusters or cut_distance, not both.")
        return self

    @property
    def needs_count(self) -> bool:
        return self.clusters is None and self.cut_distance is None


class DivisiveSettings(HierarchySettings):
    """A dendrogram made from the top down."""

    split: Literal["gap", "splinter"] = Field(
        default="gap", description="Move the edge of each splinter group to a gap, or leave it as DIANA does."
    )


class SpectralSettings(CountedSettings):
    """Cuts of the graph of the rows' affinities."""

    neighbours: int = Field(default=7, ge=1, le=200, description="A row's affinity reaches about this many rows.")
    width: float | None = Field(default=None, gt=0, description="One reach for all rows instead.")


class CoclusterSettings(CountedSettings):
    """Rows and columns clustered together."""

    column_clusters: int | None = Field(default=None, ge=1, description="The number of clusters of columns.")


class DBSCANSettings(MethodSettings):
    """DBSCAN."""

    counting_rows = ("min_points",)

    radius: float | None = Field(default=None, gt=0, description="How near a row's neighbours are (epsilon).")
    min_points: int | None = Field(default=None, ge=1, description="The neighbours, itself included, of a core row.")


class HDBSCANSettings(MethodSettings):
    """HDBSCAN."""

    min_cluster_size: int | None = Field(default=None, ge=2, description="The fewest rows in a cluster.")
    min_points: int = Field(default=10, ge=1, le=1000, description="The neighbours that measure a row's density.")
    selection: Literal["eom", "leaf"] = Field(default="eom", description="The most stable clusters, or the finest.")


class DenclueSettings(MethodSettings):
    """Solids in all dimensions, with no grid."""

    counting_rows = ("min_cluster_size", "threshold")

    kernel: KernelName | None = Field(default=None, description="The shape of a row's influence.")
    bandwidth: float | None = Field(default=None, gt=0, description="Its standard deviation on each axis.")
    threshold: float | None = Field(default=None, gt=0, description="The solids' surface, in rows per unit volume.")
    min_cluster_size: int | None = Field(default=None, ge=1, description="Smaller clusters are noise.")
    assign: Literal["solid", "all"] = Field(
        default="all", description="A cluster is the rows inside its solid, or all rows that climb into it."
    )

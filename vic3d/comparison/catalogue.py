"""The other methods, one row each. Reading the catalogue imports no numerical library."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, get_args

from vic3d.errors import UserError
from vic3d.recipe import methods as parameters
from vic3d.recipe.comparison import SOLIDS
from vic3d.recipe.methods import CountedSettings, Criterion, DistanceName, MethodSettings

_ANY: tuple[DistanceName, ...] = get_args(DistanceName)
_EUCLIDEAN: tuple[DistanceName, ...] = ("euclidean",)
_ROUND: tuple[DistanceName, ...] = ("euclidean", "cosine")
_FEW_DIMENSIONS = 6


@dataclass(frozen=True)
class Method:
    """All that the command line, the Python function and the window need to know of a method."""

    name: str
    title: str
    parameters: type[MethodSettings]
    source: str
    """Its function, as module:name under `vic3d.methods`."""
    distances: tuple[DistanceName, ...] = _ANY
    limit: int | None = None
    """The most rows that it is fitted on; of more, it gets a sample."""
    wide_limit: int | None = None
    """The limit instead in many dimensions, where trees no longer speed up its search for neighbours."""
    own_criterion: Criterion | None = None
    """A way to choose the number of clusters that only it has."""
    by_size: bool = True
    """Whether its clusters are numbered by falling size, and not by a custom of its own."""

    @property
    def function(self) -> Callable[..., Any]:
        """The function from (points, settings) to a `MethodResult`."""
        return resolve_name(f"vic3d.methods.{self.source}")

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """The ways to choose its number of clusters, the best for want of a field first; none if it takes no number."""
        if not issubclass(self.parameters, CountedSettings):
            return ()
        common: tuple[Criterion, ...] = ("silhouette", "elbow", "peaks")
        return (self.own_criterion, *common) if self.own_criterion else common

    def limit_in(self, dimensions: int) -> int | None:
        return self.wide_limit if self.wide_limit and dimensions > _FEW_DIMENSIONS else self.limit

    def settings(self, **values: Any) -> MethodSettings:
        """Its parameters from a user's values, or a `UserError` that names the one that cannot be."""
        known = self.parameters.model_fields
        if unknown := [name for name in values if name not in known]:
            raise UserError(f"{self.name} has no parameter {unknown[0]!r}. It has {', '.join(known)}.")
        settings = self.parameters.of(**values)
        if settings.distance not in self.distances:
            allowed = " or ".join(self.distances)
            raise UserError(f"{self.name} cannot use the {settings.distance} distance, only {allowed}.")
        if isinstance(settings, CountedSettings) and settings.choose_by not in (None, *self.criteria):
            allowed = " or ".join(self.criteria)
            raise UserError(f"{self.name} cannot choose its clusters by {settings.choose_by}, only by {allowed}.")
        return settings


_ROWS = (
    Method("kmeans", "k-means", parameters.KMeansSettings, "kmeans:kmeans", ("euclidean", "manhattan", "cosine")),
    Method("kmedoids", "k-medoids", parameters.KMedoidsSettings, "kmedoids:kmedoids", limit=20_000),
    Method("birch", "BIRCH", parameters.BirchSettings, "birch:birch", _EUCLIDEAN, 200_000, wide_limit=30_000),
    Method("cure", "CURE", parameters.CureSettings, "cure:cure", limit=3000),
    Method("qt", "Quality threshold", parameters.QTSettings, "qt:qt", limit=1500),
    Method("single", "Single linkage", parameters.HierarchySettings, "agglomerative:single", limit=20_000),
    Method("complete", "Complete linkage", parameters.HierarchySettings, "agglomerative:complete", limit=6000),
    Method("average", "Average linkage", parameters.HierarchySettings, "agglomerative:average", limit=6000),
    Method("ward", "Ward's linkage", parameters.HierarchySettings, "agglomerative:ward", _EUCLIDEAN, 10_000),
    Method("divisive", "Divisive", parameters.DivisiveSettings, "divisive:divisive", limit=3000),
    Method("dbscan", "DBSCAN", parameters.DBSCANSettings, "dbscan:dbscan", wide_limit=20_000, by_size=False),
    Method("hdbscan", "HDBSCAN", parameters.HDBSCANSettings, "hdbscan:hdbscan", limit=100_000, wide_limit=20_000),
    Method("em", "Gaussian mixture (EM)", parameters.EMSettings, "em:em", _EUCLIDEAN, own_criterion="bic"),
    Method("spectral", "Spectral (Meila-Shi)", parameters.SpectralSettings, "spectral:spectral", limit=2000),
    Method("shi-malik", "Two-way cuts (Shi-Malik)", parameters.SpectralSettings, "spectral:shi_malik", limit=2000),
    Method("fuzzy", "Fuzzy c-means", parameters.FuzzySettings, "fuzzy:fuzzy", _ROUND, own_criterion="fuzzy"),
    Method(
        "fuzzy-noise",
        "Fuzzy c-means with noise",
        parameters.FuzzyNoiseSettings,
        "fuzzy:fuzzy_noise",
        _ROUND,
        own_criterion="fuzzy",
    ),
    Method("denclue", "DENCLUE", parameters.DenclueSettings, "denclue:denclue", _EUCLIDEAN, 4000),
    Method("cocluster", "Co-clustering", parameters.CoclusterSettings, "cocluster:cocluster", _EUCLIDEAN),
)
METHODS = {method.name: method for method in _ROWS}


def find_method(name: str) -> Method:
    """The method of that name, or a `UserError` that lists them."""
    if name not in METHODS:
        raise UserError(f"There is no method {name!r}. Choose from {SOLIDS}, {', '.join(METHODS)}.")
    return METHODS[name]


def title_of(name: str, method: str) -> str:
    """Of an entry of a comparison."""
    title = "Solids" if method == SOLIDS else METHODS[method].title if method in METHODS else method
    own = name.removeprefix(method)
    return title + own if not own or own.strip().isdigit() else f"{name}: {title}"

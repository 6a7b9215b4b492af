"""The scikit-learn face of vic3d."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from vic3d.analysis.sizes import sizes_of
from vic3d.core.projection import by_column
from vic3d.core.solids import ClusterSolid, Solid
from vic3d.errors import UserError
from vic3d.pipeline import Model, Result, Runner
from vic3d.pipeline.formulas import Formula, formula_of
from vic3d.pipeline.opening import open_dask_frame
from vic3d.pipeline.queries import Gates, RowsInside
from vic3d.pipeline.recut import recut
from vic3d.pipeline.saved import save_model
from vic3d.pipeline.shapes import Shapes
from vic3d.pipeline.summary import describe, summarise
from vic3d.pipeline.times import interval_of, timeline_of
from vic3d.pipeline.windows import Tracks, Windows
from vic3d.readers.frames import from_frame, is_dask_frame
from vic3d.readers.stored import numpy_table
from vic3d.recipe import CutSettings, FieldSettings, ProjectionSettings, Recipe, Step
from vic3d.table import Table

_DEFAULT = Step()
_WEIGHT = "(sample weight)"


class SolidClustering(ClusterMixin, BaseEstimator):
    """Clusters as the solids inside iso-surfaces of a density field over a 3-D projection of the rows.

    Every column of an array is used. Of a data frame, those that look like measurements are, as on the command line;
    `reasons_` says why each other one is not.

    Parameters
    ----------
    kernel : "gaussian", "blobby", "metaball", "soft", "parabolic" or "square"
    bandwidth : "auto", a number, or one number for each axis
        The kernel's standard deviation, in the axes' own units.
    threshold : "auto" or a number
        The density at the surfaces, in rows per unit volume; "auto" gives each cluster its own.
    enclose : None or a number in (0, 1]
        Instead of a threshold, the share of the rows to enclose.
    min_cluster_size : "auto" or a number
        Solids with fewer rows are noise.
    projection : "auto", "columns", "pca", "search", or a (columns, 3) matrix
        "auto" takes up to three columns as they are, and principal components of more.
    scale : "auto", "none", "standard", "robust" or "range"
        How columns are weighed against each other, in PCA and in an automatic bandwidth.
    assign : "solid" or "all"
        With "all", rows outside the solids get their nearest cluster.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> X = np.vstack([random.normal(0, 1, (300, 3)), random.normal(8, 1, (300, 3))])
    >>> SolidClustering().fit(X).n_clusters_
    2
    """

    model_: Model
    """All that was learned, without the rows."""
    result_: Result | None
    """The per-row arrays, of a sample if the table is too large to hold; None in a loaded model."""
    recipe_: Recipe
    _runner: Runner | None
    _frame: Any
    """The Dask DataFrame that was fitted, if it was one."""

    def __init__(
        self,
        kernel: str = _DEFAULT.field.kernel,
        bandwidth: str | ArrayLike = _DEFAULT.field.bandwidth,
        threshold: str | float = _DEFAULT.cut.threshold,
        enclose: float | None = _DEFAULT.cut.enclose,
        min_cluster_size: str | float = _DEFAULT.cut.min_cluster_size,
        projection: str | ArrayLike = _DEFAULT.projection.method,
        scale: str = _DEFAULT.projection.scale,
        assign: str = _DEFAULT.cut.assign,
    ) -> None:
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.threshold = threshold
        self.enclose = enclose
        self.min_cluster_size = min_cluster_size
        self.projection = projection
        self.scale = scale
        self.assign = assign

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the clusters of an array or a data frame. A weight of 2 counts as the row twice; `y` is ignored.

        For a Dask DataFrame, the weights are a Dask Series, and so are `labels_` and what `predict` gives.
        """
        frame = _with_lazy_weights(X, sample_weight) if is_dask_frame(X) else None
        runner = Runner(_with_weights(as_table(X), sample_weight)) if frame is None else open_dask_frame(frame)
        columns = None if is_frame(X) else [name for name in runner.table.columns if name != _WEIGHT]
        step = Step(
            projection=ProjectionSettings.of(columns=columns, method=_plain(self.projection), scale=self.scale),
            field=FieldSettings.of(
                kernel=self.kernel, bandwidth=_plain(self.bandwidth), weight=None if sample_weight is None else _WEIGHT
            ),
            cut=CutSettings.of(**{name: _plain(getattr(self, name)) for name in CutSettings.model_fields}),
        )
        recipe = Recipe(root=step)
        return self._take(recipe, runner.run(recipe), runner, frame)

    @classmethod
    def fitted(cls, recipe: Recipe, outcome: Result | Model, runner: Runner | None = None, frame: Any = None) -> Self:
        """The face of something that was fitted elsewhere, with the parameters of the recipe's first step."""
        step = recipe.root
        estimator = cls(
            step.field.kernel,
            step.field.bandwidth,
            projection=step.projection.method,
            scale=step.projection.scale,
            **dict(step.cut),
        )
        return estimator._take(recipe, outcome, runner, frame)

    def _take(self, recipe: Recipe, outcome: Result | Model, runner: Runner | None, frame: Any) -> Self:
        result, model = (outcome, outcome.model) if isinstance(outcome, Result) else (None, outcome)
        for stale in ("summary_", "_gates", "feature_names_in_", "labels_"):
            self.__dict__.pop(stale, None)
        self.recipe_, self.model_, self.result_, self._runner, self._frame = recipe, model, result, runner, frame
        self._columns = [name for name in result.table.columns if name != _WEIGHT] if result else model.columns
        self.n_features_in_ = len(self._columns)
        if self._columns != [str(index) for index in range(len(self._columns))]:
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        self.n_clusters_, self.bandwidth_ = len(model.leaves), model.field_tree.grid.bandwidth
        self.notes_, self.reasons_ = list(model.notes), dict(model.reasons)
        if result:
            self.labels_ = self._each_row(None, attrgetter("labels"))
        return self

    @property
    def solids_(self) -> list[ClusterSolid]:
        """Each cluster's solid, meshed on first use."""
        return list(self._gates.clusters)

    @cached_property
    def _gates(self) -> Gates:
        check_is_fitted(self)
        return Gates(self.model_)

    @cached_property
    def summary_(self) -> pd.DataFrame:
        """A row for each cluster, as in clusters.csv."""
        return self.summary()

    def summary(self, resamples: int = 0) -> pd.DataFrame:
        """`summary_`, with each cluster's stability over that many resamples of the rows."""
        check_is_fitted(self)
        if self.result_ is None:
            return pd.DataFrame(describe(self.model_))
        summary = pd.DataFrame(summarise(self.result_, resamples))
        if self._runner and not self._runner.whole and self.recipe_.root.cut.assign == "all":
            summary["rows"] = sum(self._runner.results(self.result_).map(_sizes))
        return summary

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row: -1 for noise, and -2 for a row that is left out."""
        return self._each_row(X, attrgetter("labels"))

    def density(self, X: Any) -> np.ndarray:
        """The field at each row, in rows per unit volume; NaN for a row that is left out."""
        return self._each_row(X, attrgetter("density"))

    def project(self, X: Any) -> np.ndarray:
        """Each row's point, in the axes that the solids are in."""
        return self._each_row(X, attrgetter("points"))

    def solid(self, query: str | Solid) -> Solid:
        """A query such as "cluster(0) - sphere((0, 0, 0), 1.5)", or a shape, as a solid in this model's axes."""
        return self._gates.solid(query)

    def query(self, query: str | Solid, X: Any = None, *, during: tuple[str, Any, Any] | None = None) -> np.ndarray:
        """Whether each row of `X`, or each fitted row, is inside a solid, and `during` (column, start, stop)."""
        return self._each_row(X, partial(_inside, RowsInside(query), during))

    def shapes(self) -> pd.DataFrame:
        """For each cluster: volume and how it moves with the threshold, area, sphericity, axes, holes and cavities."""
        return pd.DataFrame(self._shapes().measures())

    def pairs(self, others: "Mapping[str, SolidClustering] | None" = None, *, size: bool = False) -> pd.DataFrame:
        """Similarity, gap and overlap between the clusters of this model and of `others`, which are given by name."""
        return pd.DataFrame(self._shapes(others).pairs(size))

    def like(
        self, which: int | str | Solid, others: "Mapping[str, SolidClustering] | None" = None, *, size: bool = False
    ) -> pd.DataFrame:
        """The clusters of this model and of `others` by how much they are shaped like one cluster, or any solid."""
        solid = self.solid(which) if isinstance(which, Solid) else self._gates.cluster(which)
        return pd.DataFrame(self._shapes(others).like(solid, size))

    def formula(self, cluster: int | str, X: Any = None) -> Formula:
        """A cluster as a sum of kernels and a threshold. A loaded model needs the rows that it was fitted on."""
        return formula_of(self._result(X), self._gates.number(cluster))

    def tracks(
        self,
        time: str,
        width: Any = "auto",
        stride: Any = "auto",
        *,
        start: Any = None,
        stop: Any = None,
        X: Any = None,
    ) -> Tracks:
        """The clusters of each window of a time column, on this model's axes, followed from window to window."""
        result = self._result(X)
        return Windows(result, timeline_of(result.table, time, width, stride, start, stop)).follow()

    def recut(self, threshold: str | float = "auto", *, enclose: float | None = None) -> Self:
        """A new fitted model on the same field and tree."""
        check_is_fitted(self)
        cut = self.recipe_.root.cut.replace(threshold=_plain(threshold), enclose=enclose)
        recipe = self.recipe_.replace(root=self.recipe_.root.replace(cut=cut))
        outcome = self._runner.run(recipe) if self._runner else recut(self.model_, cut)
        return self.fitted(recipe, outcome, self._runner, self._frame)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, without its rows, for `vic3d.load`, `vic3d apply` and `vic3d query`."""
        check_is_fitted(self)
        save_model(self.model_, Path(path))

    def _shapes(self, others: "Mapping[str, SolidClustering] | None" = None) -> Shapes:
        models = {name: other._gates.model for name, other in (others or {}).items()}
        return Shapes({"(this)": self._gates.model, **models})

    def _each_row(self, X: Any, function: Callable[[Result], np.ndarray]) -> Any:
        """A value for each row of `X`, or each fitted row. For a Dask DataFrame, nothing is worked out yet."""
        check_is_fitted(self)
        if is_dask_frame(frame := self._frame if X is None else X):
            from vic3d.pipeline.distributed import lazily

            return lazily(frame, partial(_of_table, self.model_, function))
        if X is None and self.result_ and self._runner and not self._runner.whole:
            return np.concatenate(list(self._runner.results(self.result_).map(function)))
        return function(self._result(X))

    def _result(self, X: Any) -> Result:
        check_is_fitted(self)
        if X is None and self._runner and not self._runner.whole:
            raise UserError("This needs all rows in memory, and the fitted table was read in chunks. Pass them as X.")
        result = self.result_ if X is None else self._apply(X)
        if result is None:
            raise UserError("A loaded model holds no rows, so pass them as X.")
        return result

    def _apply(self, X: Any) -> Result:
        """A data frame's columns are matched by name, and an array's by position."""
        check_is_fitted(self)
        table = as_table(X)
        for difference in self.model_.read_as.differences(table.read_as) if self.model_.read_as else ():
            warnings.warn(difference, stacklevel=5)
        named = is_frame(X) and (hasattr(self, "feature_names_in_") or set(self._columns) <= set(table.columns))
        if not named:
            fitting = [names for names in (self._columns, self.model_.columns) if len(names) == len(table.columns)]
            if not fitting:
                raise UserError(
                    f"X has {len(table.columns)} features, but SolidClustering is expecting {self.n_features_in_} "
                    f"features as input: {', '.join(self._columns[:30])}."
                )
            values = table.values.rename_columns(fitting[0])
            table = Table(values, values)
        return self.model_.apply(table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame | Table) or is_dask_frame(X)


def as_table(X: Any) -> Table:
    """A data frame, or an array whose columns are named by their positions."""
    if is_dask_frame(X):
        raise UserError("This needs all rows in memory. Pass the Dask DataFrame's `compute()`, or that of a sample.")
    if isinstance(X, str | os.PathLike):
        raise UserError("This needs a data frame or an array, not a file's name. `vic3d.read_table` reads the file.")
    if is_frame(X):
        return X if isinstance(X, Table) else from_frame(X)
    array = check_array(X, ensure_all_finite=False, input_name="X")
    return numpy_table((str(index), column) for index, column in enumerate(by_column(array)))


def _of_table(model: Model, function: Callable[[Result], np.ndarray], table: Table) -> np.ndarray:
    return function(model.apply(table))


def _sizes(result: Result) -> np.ndarray:
    return sizes_of(result.labels, len(result.model.leaves))


def _inside(inside: RowsInside, during: tuple[str, Any, Any] | None, result: Result) -> np.ndarray:
    return inside(result, interval_of(result.table, *during) if during else None)


def _with_lazy_weights(frame: Any, sample_weight: Any) -> Any:
    if sample_weight is None:
        return frame
    if getattr(sample_weight, "npartitions", None) != frame.npartitions:
        raise UserError("For a Dask DataFrame, sample_weight is a Dask Series with the same partitions.")
    return frame.assign(**{_WEIGHT: sample_weight})


def _with_weights(table: Table, sample_weight: ArrayLike | None) -> Table:
    if sample_weight is None:
        return table
    if isinstance(sample_weight, str):
        raise UserError(f"sample_weight needs the numbers themselves, such as X[{sample_weight!r}].")
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (len(table),):
        raise UserError(f"sample_weight needs one number for each of {len(table)} rows, but has shape {weights.shape}.")
    column = pa.array(weights)
    return replace(
        table, cells=table.cells.append_column(_WEIGHT, column), values=table.values.append_column(_WEIGHT, column)
    )


def _plain(value: Any) -> Any:
    """A numpy value or a data frame as the lists and numbers that a recipe holds."""
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value

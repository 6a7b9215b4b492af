"""Each feature of Python and the command line as a race: vic3d's call, and a peer's or a plain baseline."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import get_args

import fast_hdbscan
import numpy as np
import pandas as pd
import pyvista
import trimesh
from dbscan import DBSCAN
from pyarrow import csv, parquet
from scipy import ndimage
from skimage.measure import marching_cubes
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FastICA

import vic3d
from benchmarks import files, methods, scenes
from benchmarks.formats import FORMATS
from vic3d import SolidClustering
from vic3d.analysis.agreement import agreement
from vic3d.analysis.validity import validity
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.run import run_method
from vic3d.export.folder import write_labels
from vic3d.export.labels import labelled
from vic3d.export.meshes import write_meshes
from vic3d.export.options import MeshFormat
from vic3d.export.pictures import save_picture
from vic3d.export.report import write_report
from vic3d.export.traits import profile_of
from vic3d.export.vtk_files import write_field
from vic3d.pipeline.where import rows_where
from vic3d.readers import read
from vic3d.recipe import Source
from vic3d.recipe.steps import KernelName

SHAPES = "curves", "shells", "heavy_tails", "specks", "wide", "duplicates"
_SLOW_PEER_ROWS = 100_000
_DENSE_NODES = 128


@dataclass(frozen=True)
class Scene:
    """A shape at one size, and what races need of it, each made when it is first asked for."""

    shape: str
    rows: int
    folder: Path

    @cached_property
    def _drawn(self):
        return getattr(scenes, self.shape)(self.rows, seed=7)

    @cached_property
    def values(self):
        return self._drawn[0].round(6)

    @cached_property
    def frame(self):
        """With the true class, and a time, neither of which is clustered."""
        names = list("xyz") if self.values.shape[1] == 3 else [f"m{n}" for n in range(self.values.shape[1])]
        return pd.DataFrame(self.values, columns=names).assign(label=self._drawn[1], frame=np.arange(self.rows) % 5)

    @cached_property
    def model(self):
        return vic3d.run({"root": {"projection": {"exclude": ["label", "frame"]}}}, self.frame)

    @cached_property
    def points(self):
        """In the model's axes and in bandwidths, for the peers that cannot project."""
        return np.ascontiguousarray(self.model.result_.points / self.model.bandwidth_)

    @cached_property
    def model_file(self):
        self.model.save(path := self.folder / "model.npz")
        return path

    def file(self, form):
        if not (path := self.folder / f"rows{FORMATS[form].suffix}").exists():
            FORMATS[form].write(self.frame, path)
        return path


@dataclass(frozen=True)
class Feature:
    name: str
    race: Callable
    """From a scene to vic3d's call and the peer's. What it does before that is not timed. A list is a process."""
    peer: str
    shapes: tuple[str, ...] = field(default=SHAPES[:1])
    most_rows: float = math.inf
    peer_rows: float = math.inf


def dense_field(scene):
    """The usual few lines: a histogram of the bulk of the rows, smoothed."""
    box = np.percentile(scene.points[:10_000], [0.5, 99.5], axis=0).T
    return ndimage.gaussian_filter(np.histogramdd(scene.points, _DENSE_NODES, box)[0], 1.5)


def _engine():
    def automatic(scene):
        return partial(SolidClustering().fit, scene.values), partial(
            fast_hdbscan.HDBSCAN(min_cluster_size=25).fit, scene.points
        )

    def given(kernel, scene):
        ours = SolidClustering(kernel, scene.model.bandwidth_)
        return partial(ours.fit, scene.values), partial(DBSCAN, scene.points, 1.0, 10)

    def cut(setting, scene):
        """Each call asks for a little less, or the last answer would be reused."""
        value, dense = scene.model.summary_.threshold.median() if setting == "threshold" else 0.8, dense_field(scene)
        asked = ({setting: value * 0.999**number} for number in count())

        def peer():
            return ndimage.label(dense > dense.mean()), marching_cubes(dense, dense.mean())

        return lambda: [solid.faces for solid in scene.model.recut(**next(asked)).solids_], peer

    def projected(method, peer, scene):
        return partial(SolidClustering(projection=method).fit, scene.values), partial(peer.fit_transform, scene.values)

    def applied(method, scene):
        places = (scene.points - scene.points[0]).T
        return partial(method, scene.model, scene.frame), partial(
            ndimage.map_coordinates, dense_field(scene), places, order=1
        )

    yield Feature("fit: all automatic", automatic, "fast_hdbscan", SHAPES, peer_rows=_SLOW_PEER_ROWS)
    for kernel in get_args(KernelName):
        if kernel != "blobby":  # the Gaussian under another name
            yield Feature(f"fit: {kernel} kernel", partial(given, kernel), "dbscan", SHAPES, peer_rows=_SLOW_PEER_ROWS)
    for setting in "threshold", "enclose":
        yield Feature(f"recut and mesh: {setting}", partial(cut, setting), "scipy, scikit-image", SHAPES)
    yield Feature("projection: pca, and fit", partial(projected, "pca", PCA(3)), "PCA alone", ("wide",))
    search = partial(projected, "search", FastICA(3, random_state=0))
    yield Feature("projection: search, and fit", search, "FastICA alone", ("wide",), peer_rows=_SLOW_PEER_ROWS)
    for method in SolidClustering.predict, SolidClustering.density:
        yield Feature(f"model: {method.__name__}", partial(applied, method), "map_coordinates", SHAPES)


def _readers():
    def race(form, scene):
        path = scene.file(form)
        return partial(read, Source(location=str(path))), partial(FORMATS[form].read, path)

    for name, form in FORMATS.items():
        shapes = ("curves", "wide") if name in ("CSV", "Parquet") else ("curves",)
        yield Feature(f"read: {name}", partial(race, name), form.peer, shapes, form.most_rows)


def _methods():
    wrapped = {name for name, *_ in methods.races(np.zeros((1, 3)))}

    def race(name, scene):
        if name == "dbscan":
            ours = partial(run_method, name, scene.points, {"radius": 1, "min_points": 10})
            return ours, partial(DBSCAN, scene.points, 1.0, 10)
        points = scene.values / scene.values.std() * 5
        plain = {"clusters": methods.CLUSTERS} if METHODS[name].criteria else {}, KMeans(methods.CLUSTERS).fit
        found = (
            (values, lambda _, library=library: library())
            for one, values, library, _ in methods.races(points)
            if one == name
        )
        values, peer = next(found, plain)
        return partial(run_method, name, points, values), partial(peer, points)

    for name in METHODS:
        peer = "dbscan" if name == "dbscan" else "its library" if name in wrapped else "KMeans"
        yield Feature(f"method: {name}", partial(race, name), peer, ("shells",), peer_rows=_SLOW_PEER_ROWS)


def _medians(scene):
    return lambda: scene.frame.groupby(scene.model.labels_).median()


def _scores():
    def inner(scene):
        points, labels = scene.points, scene.frame.label.to_numpy()
        return partial(validity, points, labels), partial(metrics.silhouette_score, points, labels, sample_size=3000)

    def outer(scene):
        both = scene.frame.label.to_numpy(), scene.model.labels_
        return lambda: agreement(*both).adjusted_rand, partial(metrics.adjusted_rand_score, *both)

    shapes = "curves", "specks", "wide"
    yield Feature("score: four of validity", inner, "silhouette_score", shapes)
    yield Feature("score: agreement", outer, "adjusted_rand_score", shapes)
    for name, work in {
        "summary": lambda model: model.summary(),
        "stability, 5 resamples": lambda model: model.summary(5),
        "profile": lambda model: profile_of(model.result_).traits(0),
    }.items():
        race = partial(lambda work, scene: (partial(work, scene.model), _medians(scene)), work)
        yield Feature(f"score: {name}", race, "pandas medians", shapes)


def _queries():
    def race(work, scene):
        return partial(work, scene.model), lambda: (scene.points**2).sum(axis=1) < 1

    def where(scene):
        condition = "x > 0 and label != 1"
        return partial(rows_where, condition, scene.model.result_.table), partial(scene.frame.eval, condition)

    for expression in (
        "box((0, 0, 0), (1, 1, 3))",
        "sphere((0, 0, 2), 1.2)",
        "ellipsoid((0, 0, 2), (1, 2, 3))",
        "cylinder((0, 0, 0), (1, 1, 5), 1)",
        "cone((0, 0, 0), (1, 1, 5), 1)",
        "half_space((0, 0, 2), (1, 1, 1))",
        "lasso(((0, 0, 0), (2, 0, 0), (0, 2, 0)), (0, 0, 1))",
        "grow(cluster(0), 0.1)",
        "cluster(0) - sphere((0, 0, 2), 1.2)",
    ):
        work = partial(SolidClustering.query, query=expression)
        yield Feature(f"query: {expression.partition('(')[0]}", partial(race, work), "a ball in numpy")
    yield Feature("query: filter", where, "pandas eval")
    for name, work in {
        "shapes": SolidClustering.shapes,
        "pairs": SolidClustering.pairs,
        "like": partial(SolidClustering.like, which=0),
        "formula": partial(SolidClustering.formula, cluster=0),
        "tracks": partial(SolidClustering.tracks, time="frame", width=1),
    }.items():
        yield Feature(f"solids: {name}", partial(race, work), "a ball in numpy", ("curves", "heavy_tails"))


def _exports():
    def labels(form, scene):
        """vic3d works out the labels, nearest clusters and densities; the peer is handed them."""
        result, copied = scene.model.result_, {"las": "LAS", "h5ad": "h5ad"}.get(form)
        source = copied and Source(location=str(scene.file(copied)))
        ours = partial(write_labels, lambda: [result.model.apply(result.table)], source, scene.folder, [form])
        write = parquet.write_table if form == "parquet" else csv.write_csv
        return ours, partial(write, labelled(result).cells, scene.folder / "peer")

    def meshes(form, scene):
        solids, path = scene.model.solids_, scene.folder / f"peer.{form}"
        parts = [trimesh.Trimesh(solid.vertices, solid.faces, process=False) for solid in solids]
        whole = pyvista.wrap(trimesh.util.concatenate(parts)).save if form == "vtp" else trimesh.Scene(parts).export
        return partial(write_meshes, scene.model.model_, scene.folder, [form], False), partial(whole, path)

    def other(work, scene):
        return partial(work, scene.model, scene.folder), _medians(scene)

    for form in "csv", "parquet", "xlsx", "las", "h5ad":
        shapes, most = (
            SHAPES if form == "csv" else SHAPES[:1],
            FORMATS["xlsx"].most_rows if form == "xlsx" else math.inf,
        )
        yield Feature(f"export: labels as {form}", partial(labels, form), "pyarrow", shapes, most)
    for form in get_args(MeshFormat):
        peer = "pyvista" if form == "vtp" else "trimesh"
        yield Feature(f"export: {form}", partial(meshes, form), peer, ("shells", "specks"))
    for name, work in {
        "model, and load": lambda model, to: (model.save(to / "saved.npz"), vic3d.load(to / "saved.npz")),
        "field": lambda model, to: write_field(model.result_, to / "field.vti"),
        "picture": lambda model, to: save_picture(model.result_, to / "picture.png"),
        "report": lambda model, to: write_report(model.result_, model.recipe_, to / "report.html"),
    }.items():
        yield Feature(f"export: {name}", partial(other, work), "pandas medians", ("shells", "specks"))


def _commands():
    def race(line, scene):
        names = {"FILE": scene.file("CSV"), "MODEL": scene.model_file, "DIR": scene.folder / "out"}
        names["ROWS"] = scene.folder / "selected.csv"
        ours = ["-m", "vic3d", *(names.get(word, word) for word in line.split())]
        return ours, ["-c", files.COPY, names["FILE"], scene.folder / "peer"]

    for name, line in {
        "info": "info FILE",
        "cluster": "cluster FILE --out DIR --exclude label,frame",
        "cluster --stream": "cluster FILE --out DIR --exclude label,frame --stream",
        "cluster --report": "cluster FILE --out DIR --exclude label,frame --report",
        "apply": "apply MODEL FILE --out DIR",
        "query": "query MODEL FILE cluster(0) --out ROWS",
        "shapes": "shapes MODEL --out DIR",
        "track": "track FILE --out DIR --time frame --width 1 --exclude label",
        "compare": "compare FILE --out DIR --exclude frame --truth label --methods solids,kmeans --no-curves",
    }.items():
        shapes = ("curves", "specks") if name == "cluster" else ("curves",)
        yield Feature(f"command: {name}", partial(race, line), "pyarrow's copy", shapes)


FEATURES = [*_readers(), *_engine(), *_methods(), *_scores(), *_queries(), *_exports(), *_commands()]

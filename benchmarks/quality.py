"""How good the first answer is, beside HDBSCAN's: `python -m benchmarks.quality DATA [--no-peers]`.

DATA holds benchmark/ (labelled sets in the layout of Gagolewski's clustering-data-v1) and real/.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

import vic3d
from benchmarks import scenes
from vic3d.pipeline import Runner
from vic3d.readers import read
from vic3d.recipe import Recipe, Source, Step

REAL = {
    "penguins": ("penguins/penguins.csv", "species", ["species"]),
    "flea": ("tourr/flea.csv", "species", ["species"]),
    "olive": ("tourr/olive.csv", "area", ["region", "area"]),
    "pbmc": ("pbmc/pbmc68k_reduced.h5ad", "bulk_labels", ["bulk_labels", "louvain"]),
    "ff.fcs": ("flowsom/ff.fcs", None, []),
}


def solids(points):
    """The labels as returned, and with every row assigned."""
    result = vic3d.SolidClustering().fit(points).result_
    return result.labels, result.nearest


def peer(make):
    def labels_of(points):
        with warnings.catch_warnings(action="ignore"):
            labels = make(len(points)).fit_predict(points)
        found = labels >= 0
        return labels, labels[found][KDTree(points[found]).query(points)[1]] if found.any() else labels

    return labels_of


def peers():
    import fast_hdbscan
    import hdbscan

    return {
        "hdbscan, defaults": peer(lambda rows: hdbscan.HDBSCAN()),
        "fast_hdbscan, √n and 10": peer(
            lambda rows: fast_hdbscan.HDBSCAN(min_cluster_size=int(rows**0.5), min_samples=10)
        ),
    }


def labelled_sets(folder):
    for path in sorted(folder.glob("*/*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        truths = [np.loadtxt(labels, dtype=int) - 1 for labels in sorted(path.parent.glob(f"{name}.labels*.gz"))]
        yield f"{path.parent.name}/{name}", np.loadtxt(path), truths


def score(method, points, truths):
    returned, assigned = method(points)
    return {
        "assigned": max(adjusted_rand_score(truth[truth >= 0], assigned[truth >= 0]) for truth in truths),
        "as returned": max(adjusted_rand_score(truth, returned) for truth in truths),
        "right count": float(any(returned.max() == truth.max() for truth in truths)),
    }


def compare_on(title, sets, methods):
    scores = {
        name: pd.DataFrame([score(method, points, truths) for _, points, truths in sets], [name for name, *_ in sets])
        for name, method in methods.items()
    }
    print(f"\n{title} ({len(sets)})\n{pd.DataFrame({name: table.mean() for name, table in scores.items()}).T.round(3)}")
    return scores["vic3d"]


def real_files(folder, methods):
    """The peers get the points that vic3d's default columns and projection give."""
    rows = {}
    for name, (path, truth_column, exclude) in REAL.items():
        table = read(Source(location=str(folder / path)))
        result = Runner(table).run(Recipe(root=Step(projection={"exclude": exclude}, cut={"assign": "all"})))
        if truth_column:
            truth = np.array(table.values[truth_column].to_pylist())
        else:
            truth = pd.read_csv(folder / "flowsom/gating_result.csv", header=None)[0].to_numpy()
        gated = (truth != "Unlabeled")[result.used]
        found = {method: run(result.points[result.used])[1] for method, run in methods.items() if method != "vic3d"}
        found = {"vic3d": result.labels[result.used], **found}
        rows[name] = {
            method: adjusted_rand_score(truth[result.used][gated], labels[gated]) for method, labels in found.items()
        }
    print(f"\nReal files, adjusted Rand index with every row assigned\n{pd.DataFrame(rows).round(3)}")


def open_cluster(folder):
    stars = vic3d.read_table(folder / "gaia/field.csv")[["pmRA", "pmDE", "Plx"]]
    members = stars[vic3d.SolidClustering(bandwidth=(0.08, 0.08, 0.05), enclose=0.04).fit_predict(stars) == 0]
    print(
        f"\nNGC 103, published at (-2.812, -1.070, 0.288): {len(members)} stars at {members.median().round(3).tolist()}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    methods = {"vic3d": solids, **({} if arguments.no_peers else peers())}
    own = compare_on("Labelled public sets", list(labelled_sets(arguments.data / "benchmark")), methods)
    print(f"\nWhere vic3d is weakest\n{own[(own['assigned'] < 0.9) | (own['right count'] == 0)].round(2)}")
    generated = [(seed, points, [truth]) for seed in range(2000, 2150) for points, truth in [scenes.assorted(seed)]]
    compare_on("Generated scenes, not used in choosing the rule", generated, methods)
    real_files(arguments.data / "real", methods)
    open_cluster(arguments.data / "real")
    quiet = sum(vic3d.SolidClustering().fit(scenes.structureless(seed)).n_clusters_ <= 1 for seed in range(1000, 1100))
    print(f"\nStructureless samples with at most one cluster: {quiet} of 100")


if __name__ == "__main__":
    main()

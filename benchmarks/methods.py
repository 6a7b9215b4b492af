"""The other methods: their results on public data, and their speed beside the libraries that they wrap.

    python -m benchmarks.methods DATA_FOLDER [--rows 100000] [--repeats 5] [--only checks|speed]

DATA_FOLDER holds benchmark/fcps/hepta.* and real/spmf/. The exit code is 1 if a check or a ratio misses its target.
"""

import argparse
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path

import fastcluster
import numpy as np
import pandas as pd
import skfuzzy
from hdbscan import HDBSCAN
from scipy.cluster.hierarchy import fcluster
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN, Birch, KMeans
from sklearn.mixture import GaussianMixture

from tests.methods.shapes import blobs, four_in_noise, hamming_blobs, linked_rings
from vic3d.analysis.sample import sample_points
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.child import Child
from vic3d.comparison.run import run_method

CLUSTERS = 8
FUZZY_ITERATIONS = 50


def compared(file, *options):
    """The scores and the labels that the command line writes for a file."""
    with tempfile.TemporaryDirectory() as out:
        command = [Path(sysconfig.get_path("scripts"), "vic3d"), "compare", file, "--out", out, "--no-curves", *options]
        subprocess.run(command, check=True, capture_output=True)
        return pd.read_csv(Path(out, "scores.csv"), index_col="method"), pd.read_csv(Path(out, "comparison.csv"))


def scored(points, truth, *options):
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(points).add_prefix("m").assign(answer=truth).to_csv(Path(folder, "rows.csv"), index=False)
        return compared(Path(folder, "rows.csv"), "--truth", "answer", *options)[0]


def checks(folder):
    """Yield each check's name, its figure, and whether that is good enough."""
    hepta = [np.loadtxt(folder / f"benchmark/fcps/hepta.{part}.gz") for part in ("data", "labels0")]
    for name, score in scored(*hepta, "--methods", "all", "--clusters", "7").adjusted_rand.items():
        yield f"hepta, {name}: ARI", score, score >= 0.95

    options = "--methods dbscan --scale none --set radius=2 --set min_points=2"
    expected = json.loads(re.search(r"\[0,[-\d,]+\]", (folder / "real/spmf/SOURCE.txt").read_text())[0])
    same = np.mean(compared(folder / "real/spmf/inputDBScan2.txt", *options.split())[1].dbscan == expected)
    yield "spmf, dbscan: share of equal labels", same, same == 1

    rings = scored(*linked_rings(), "--methods", "solids,single,kmeans", "--clusters", "2")
    for name, score in rings.adjusted_rand.items():
        yield f"linked rings, {name}: ARI", score, (score >= 0.95) == (name != "kmeans")
    score = scored(*hamming_blobs(), "--methods", "denclue").adjusted_rand.denclue
    yield "Hamming code, denclue: ARI", score, score >= 0.95
    noisy = scored(*four_in_noise(), "--methods", "fuzzy-noise,own=fuzzy-noise", "--set", "own.choose_by=fuzzy")
    for by, count in zip(("the peaks", "Gath and Geva"), noisy.clusters, strict=True):
        yield f"30% noise, fuzzy-noise by {by}: clusters", count, count == 4


def races(points):
    """Yield a method, its parameters, the library doing the same work, and the largest ratio of times allowed."""

    def mixture():
        model = GaussianMixture(CLUSTERS, random_state=0).fit(points)
        return model.predict_proba(points), model.score_samples(points)

    def linkage(rule):
        sample = sample_points(points, METHODS[rule].limit)
        link = fastcluster.linkage_vector if rule in ("single", "ward") else fastcluster.linkage
        return fcluster(link(sample, rule), CLUSTERS, "maxclust")[KDTree(sample).query(points, workers=-1)[1]]

    counted = {"clusters": CLUSTERS}
    yield "kmeans", counted, lambda: KMeans(CLUSTERS, n_init=3, random_state=0).fit(points), 1.2
    yield "em", counted, mixture, 1.2
    yield "birch", counted | {"subcluster_radius": 1}, lambda: Birch(threshold=1, n_clusters=CLUSTERS).fit(points), 1.2
    yield "dbscan", {"radius": 0.3, "min_points": 10}, lambda: DBSCAN(0.3, min_samples=10).fit(points), 1.2
    yield "hdbscan", {"min_cluster_size": 300}, lambda: HDBSCAN(300, min_samples=10).fit(points), 1.2
    # Both sides link the same sample, and extend the result to every row.
    for rule in ("single", "complete", "average", "ward"):
        yield rule, counted, partial(linkage, rule), 1.2
    fixed = counted | {"iterations": FUZZY_ITERATIONS, "tolerance": 0, "restarts": 1}
    for fuzzifier in (2, 1.7):
        library = partial(skfuzzy.cmeans, points.T, CLUSTERS, fuzzifier, 0, FUZZY_ITERATIONS, seed=0)
        yield "fuzzy", fixed | {"fuzzifier": fuzzifier}, library, 1 / 5


def seconds(work):
    # Idle OpenMP and BLAS threads spin for a while, and would slow the other process.
    time.sleep(0.2)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed(rows, repeats):
    """Yield the ratio of the best times, taken in turns after a warm-up. vic3d's includes the child's round trip."""
    points, _ = blobs(np.random.default_rng(1).uniform(0, 20, (CLUSTERS, 3)), rows // CLUSTERS)
    with Child() as child:
        for name, values, library, target in races(points):
            ours = partial(child.call, run_method, name, points, values)
            own, other = np.min([(seconds(ours), seconds(library)) for _ in range(repeats + 1)][1:], axis=0)
            name += f" {values['fuzzifier']}" if "fuzzifier" in values else ""
            yield f"{name}: {own:.3f} s / {other:.3f} s, at most {target}", own / other, own / other <= target


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=["checks", "speed"])
    options = parser.parse_args()
    parts = {"checks": checks(options.folder), "speed": speed(options.rows, options.repeats)}
    missed = False
    for part in [options.only] if options.only else parts:
        for name, figure, good in parts[part]:
            print(f"{name:<50}{figure:8.3f}  {'ok' if good else 'MISSED'}", flush=True)
            missed |= not good
    sys.exit(int(missed))


if __name__ == "__main__":
    main()

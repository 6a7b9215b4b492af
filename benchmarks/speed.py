"""The engine beside the fastest peers, on a million rows: `python -m benchmarks.speed [--only WORD]`.

Each pair is warm, and takes turns in one process; a time is the median of its turns. The exit code is 1 if a ratio
misses its goal.
"""

import argparse
import resource
import subprocess
import sys
import time
from functools import partial

import numpy as np

from benchmarks import scenes
from vic3d import SolidClustering

ROWS = 1_000_000
NODES = 152
"""A side of the peers' grid, which gives the blobs cells of about the same size as vic3d's."""
PEER_KERNELS = {
    "gaussian": "gaussian",
    "metaball": "triweight",
    "soft": "triweight",
    "parabolic": "epa",
    "square": "box",
}


def fit(points, **settings):
    return lambda: SolidClustering(**settings).fit(points)


def against_dbscan(scene, bandwidth, radius, neighbours):
    from dbscan import DBSCAN

    points = scene(ROWS)[0]
    return fit(points, bandwidth=bandwidth), lambda: DBSCAN(points, eps=radius, min_samples=neighbours)


def against_kdepy(kernel):
    """The peer makes the field alone, with its nearest kernel."""
    from KDEpy import FFTKDE

    points = scenes.blobs(ROWS)[0]
    return fit(points, bandwidth=0.3, kernel=kernel), lambda: FFTKDE(PEER_KERNELS[kernel], 0.3).fit(points)(
        (NODES,) * 3
    )


def against_fast_hdbscan():
    from fast_hdbscan import HDBSCAN

    points, peer = scenes.blobs(ROWS)[0], HDBSCAN(min_cluster_size=1000, min_samples=10)
    peer.fit(points[:5000])
    return fit(points), lambda: peer.fit(points)


def against_whole_grid():
    """New labels and meshes at a threshold. The peer is given its field, and each row's cell, beforehand."""
    from scipy import ndimage
    from skimage.measure import marching_cubes

    points = scenes.blobs(ROWS)[0]
    model = fit(points, bandwidth=0.3)()
    cell = np.ptp(points, axis=0) / (NODES - 1)
    nodes = np.ravel_multi_index(np.rint((points - points.min(axis=0)) / cell).astype(int).T, (NODES,) * 3)
    counts = np.bincount(nodes, minlength=NODES**3).reshape((NODES,) * 3).astype(np.float32)
    field = ndimage.gaussian_filter(counts, 0.3 / cell) / np.float32(cell.prod())
    middle = float(np.median(model.model_.clusters.cut.thresholds))
    # A threshold that was just used would be answered from memory.
    ours, theirs = (iter(middle * np.linspace(1, 1.2, 50)) for _ in range(2))

    def recut():
        cut = model.recut(next(ours))
        return cut.labels_, [solid.faces for solid in cut.solids_]

    def whole_grid():
        threshold = next(theirs)
        return ndimage.label(field >= threshold)[0].ravel()[nodes], marching_cubes(field, threshold)

    return recut, whole_grid


# The work, its peer, the two as functions, the turns that each takes, and the goal.
RACES = [
    ("fit, blobs, bandwidth 0.3", "dbscan", partial(against_dbscan, scenes.blobs, 0.3, 0.3, 20), 15, 20),
    ("fit, specks, bandwidth 20", "dbscan", partial(against_dbscan, scenes.specks, 20, 30, 10), 15, 2),
    *((f"fit, blobs, {kernel} kernel", "KDEpy", partial(against_kdepy, kernel), 3, 10) for kernel in PEER_KERNELS),
    ("recut with labels and meshes", "scipy, scikit-image", against_whole_grid, 15, 4),
    ("fit, blobs, all automatic", "fast_hdbscan", against_fast_hdbscan, 3, 75),
]


def race(pair, turns):
    taken = []
    for work in pair * (1 + turns):
        # A peer's idle threads go on spinning for a moment, which would be charged to the next turn.
        time.sleep(0.3)
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return np.median(np.reshape(taken, (-1, 2))[1:], axis=0)


def specks_gigabytes():
    """The peak of a process that does nothing else."""
    job = f"import vic3d, benchmarks.scenes as s; vic3d.SolidClustering(bandwidth=20).fit(s.specks({ROWS})[0])"
    subprocess.run([sys.executable, "-c", job], check=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the races with this in their names")
    only, missed = parser.parse_args().only, False
    if only in "specks":
        print(f"fit, specks, peak memory: {(peak := specks_gigabytes()):.2f} GB (goal: under 1.5)")
        missed = peak >= 1.5
    for work, peer, prepare, turns, goal in RACES:
        if only in work:
            ours, theirs = race(prepare(), turns)
            print(f"{work:<32}{ours:7.3f} s   {peer:<20}{theirs:7.3f} s {theirs / ours:7.1f}× (goal: {goal}×)")
            missed |= theirs / ours < goal
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

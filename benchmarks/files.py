"""What `vic3d cluster` costs from file to files, against what its peers need for less.

    python -m benchmarks.files [ROWS]

Each job is a whole process, run once to warm the caches and then timed by the best of three. Exits 1 if a ratio
misses its limit.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measuring import process
from benchmarks.scenes import blobs

SMALL_ROWS = 1000
COPY = "import sys; from pyarrow import csv; csv.write_csv(csv.read_csv(sys.argv[1]), sys.argv[2])"


def write_blobs(path, rows):
    """20 Gaussians and 5% noise in x, y and z, with an id and six more columns of numbers."""
    points, random = blobs(rows)[0], np.random.default_rng(1)
    columns = dict(zip("xyzabcdef", np.column_stack([points, random.normal(size=(rows, 6))]).round(6).T, strict=True))
    csv.write_csv(pa.table({"id": np.arange(rows), **columns}), path)
    return path


def seconds(jobs, repeats=3):
    """The jobs take turns, so that a busy spell slows them alike."""
    rounds = [[process(*arguments)[0].seconds for arguments in jobs.values()] for _ in range(1 + repeats)]
    return dict(zip(jobs, np.min(rounds[1:], axis=0), strict=True))


def main(rows=1_000_000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large, small = write_blobs(folder / "large.csv", rows), write_blobs(folder / "small.csv", SMALL_ROWS)
        took = seconds(
            {
                "vic3d, large": ["-m", "vic3d", "cluster", large, "--out", folder / "large"],
                "vic3d, small": ["-m", "vic3d", "cluster", small, "--out", folder / "small"],
                "pyarrow, large": ["-c", COPY, large, folder / "copy.csv"],
                "pyarrow, small": ["-c", COPY, small, folder / "copy.csv"],
                "importing scikit-learn and pandas": ["-c", "import sklearn.cluster, pandas"],
            }
        )
    for job, time_taken in took.items():
        print(f"{job:<36}{time_taken:6.2f} s")
    # The same job on the small file stands for each one's start-up.
    ours, theirs = (took[f"{who}, large"] - took[f"{who}, small"] for who in ("vic3d", "pyarrow"))
    ratios = {
        f"{rows:,} rows against pyarrow's read and write, less start-up": (ours / theirs, 2),
        f"{SMALL_ROWS:,} rows against the imports": (
            took["vic3d, small"] / took["importing scikit-learn and pandas"],
            1.3,
        ),
    }
    for title, (ratio, limit) in ratios.items():
        print(f"{title}: {ratio:.2f} (limit {limit})")
    return int(any(ratio > limit for ratio, limit in ratios.values()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

"""How fast a fitted model labels rows: beside its own fit, and beside HDBSCAN's approximate prediction.

    python -m benchmarks.predict [--rows 10000000] [--peer-rows 100000] [--repeats 3]

HDBSCAN is fitted on fewer rows, which favours it: its prediction slows as its fit grows. The exit code is 1 if a ratio
misses its target.
"""

import argparse
import sys

import numpy as np
from hdbscan import HDBSCAN, approximate_predict

from benchmarks.measuring import seconds
from benchmarks.scenes import blobs
from vic3d import SolidClustering

MOST_OF_FIT, LEAST_OVER_PEER = 1, 50


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--peer-rows", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    fitted, new = np.split(blobs(2 * options.rows)[0], 2)
    few = new[: options.peer_rows]
    peer = HDBSCAN(min_cluster_size=50, min_samples=5, prediction_data=True).fit(fitted[: options.peer_rows])
    model = SolidClustering().fit(few)
    model.predict(few)

    rounds = [
        (seconds(model.fit, fitted), seconds(model.predict, new), seconds(approximate_predict, peer, few))
        for _ in range(options.repeats)
    ]
    fit, predict, theirs = np.median(rounds, axis=0)
    of_fit, over_peer = predict / fit, theirs / len(few) / (predict / len(new))
    print(f"fit                  {len(fitted):>12,} rows  {fit:7.3f} s  ({model.n_clusters_} clusters)")
    print(f"predict              {len(new):>12,} rows  {predict:7.3f} s")
    print(f"approximate_predict  {len(few):>12,} rows  {theirs:7.3f} s  ({peer.labels_.max() + 1} clusters)")
    print(f"predict takes {of_fit:.2f} of the time of fit (target: at most {MOST_OF_FIT})")
    print(f"predict is {over_peer:,.0f} times as fast a row as HDBSCAN's (target: at least {LEAST_OVER_PEER})")
    return int(of_fit > MOST_OF_FIT or over_peer < LEAST_OVER_PEER)


if __name__ == "__main__":
    sys.exit(main())

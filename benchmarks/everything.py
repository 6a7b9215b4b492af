"""Time every feature of Python and the command line, on shapes that nothing was tuned to, beside a peer or a baseline.

    python -m benchmarks.everything [--only read,export] [--rows 1000,100000,1000000] [--shapes wide] [--cpu]

Each line gives vic3d's seconds at each size, its memory at the largest, and its time over the peer's at the largest
that both ran. Ten times the rows may cost twelve times the time and memory; the exit code is 1 if they cost more.
"""

import argparse
import math
import sys
import tempfile
import warnings
from dataclasses import astuple
from itertools import pairwise
from pathlib import Path

from benchmarks.features import FEATURES, SHAPES, Scene
from benchmarks.measuring import Cost, call, process

MOST_GROWTH = 12
_NOISE = {"time": 0.02, "memory": 16e6}
"""Smaller costs cannot be told from these, and so count as these when growth is judged."""


def growth(costs, clock):
    """What grows faster than it may between two sizes, as words."""
    for (few, small), (many, large) in pairwise(costs.items()):
        for name, measure in {"time": clock, "memory": "peak"}.items():
            times = getattr(large, measure) / max(getattr(small, measure), _NOISE[name])
            if (tenfold := times ** (1 / math.log10(many / few))) > MOST_GROWTH:
                yield f"{name} grows {tenfold:.0f}x"


def measured(work, warm):
    """`warm` runs it once before, for what only a first call pays: imports, and compiling."""
    measure = (lambda: process(*work)[0]) if isinstance(work, list) else (lambda: call(work))
    if warm:
        measure() if isinstance(work, list) else work()
    return measure()


def raced(feature, scenes, clock):
    """A feature's line, and whether it is flagged."""
    ours, theirs = {}, {}
    for scene in (scene for scene in scenes if scene.rows <= feature.most_rows):
        own, peer = feature.race(scene)
        ours[scene.rows] = measured(own, warm=not ours)
        if any(growth(ours, clock)):  # A slow call is timed only once, so a busy spell may be the cause.
            again = measured(own, warm=False)
            ours[scene.rows] = Cost(*map(min, astuple(again), astuple(ours[scene.rows])))
        if scene.rows <= feature.peer_rows:
            theirs[scene.rows] = measured(peer, warm=not theirs)
    line = "".join(f"{getattr(ours[one.rows], clock):11.3f}" if one.rows in ours else f"{'-':>11}" for one in scenes)
    line += f"{ours[max(ours)].peak / 1e6:8,.0f}" if ours else ""
    if theirs:
        rows = max(theirs)
        ratio = getattr(ours[rows], clock) / getattr(theirs[rows], clock)
        line += f"{ratio:9.3g}  {feature.peer}" + f", at {rows:,}" * (rows < max(ours))
    flags = list(growth(ours, clock))
    return line + "".join(f"  ! {flag}" for flag in flags), bool(flags)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="the features whose names hold one of these words")
    parser.add_argument("--rows", default="1000,100000,1000000")
    parser.add_argument("--shapes", help=f"for every feature, in place of its usual ones: any of {', '.join(SHAPES)}")
    parser.add_argument("--cpu", action="store_true", help="report CPU time, which other programs disturb less")
    given = parser.parse_args(arguments)
    features = [one for one in FEATURES if any(word in one.name for word in given.only.split(","))]
    sizes, shapes = (
        sorted({int(float(rows)) for rows in given.rows.split(",")}),
        given.shapes and given.shapes.split(","),
    )
    if not features or set(shapes or ()) - set(SHAPES):
        parser.error("there is no such feature or shape")

    flagged = []
    for shape in shapes or SHAPES:
        if not (chosen := [one for one in features if shapes or shape in one.shapes]):
            continue
        print(f"\n{shape:<32}{''.join(f'{rows:11,}' for rows in sizes)}{'MB':>8}{'/ peer':>9}")
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            scenes = [Scene(shape, rows, Path(tempfile.mkdtemp(dir=folder))) for rows in sizes]
            for feature in chosen:
                try:
                    line, flag = raced(feature, scenes, "cpu" if given.cpu else "seconds")
                except Exception as error:
                    line, flag = f"  ! {type(error).__name__}: {error}", True
                print(f"{feature.name:<32}{line}", flush=True)
                flagged += [f"{feature.name} on {shape}"] * flag
    print(f"\nFlagged: {'; '.join(flagged) or 'none'}")
    return int(bool(flagged))


if __name__ == "__main__":
    sys.exit(main())

"""Run every benchmark, each in a process of its own: `python -m benchmarks [--data FOLDER] [--only speed,large]`.

FOLDER holds benchmark/ (labelled sets) and real/. Without it, the benchmarks that need those are left out. The exit
code is 1 if any benchmark misses a target.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

_SCREEN = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"]


def benchmarks(data):
    """Each module's arguments."""
    generated = {name: [] for name in ("speed", "everything", "files", "predict", "large", "dragging")}
    if data is None:
        return generated
    real = data / "real"
    return generated | {
        "methods": [data],
        "quality": [data],
        "real_files": [real],
        "cytometry": [real / "flowsom/ff.fcs"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    parser.add_argument("--only", help="some of the benchmarks, by name")
    given = parser.parse_args()
    known = benchmarks(given.data)
    names = given.only.split(",") if given.only else list(known)
    if set(names) - set(known):
        parser.error(f"choose from {', '.join(known)}" + "; the others need --data" * (given.data is None))

    missed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        screen = _SCREEN if name == "dragging" and "DISPLAY" not in os.environ and shutil.which("xvfb-run") else []
        start = time.perf_counter()
        missed += [name] * bool(subprocess.call([*screen, sys.executable, "-m", f"benchmarks.{name}", *known[name]]))
        print(f"== {name} took {time.perf_counter() - start:.0f} s")
    print(f"\nMissed a target or failed: {', '.join(missed) or 'none'}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())

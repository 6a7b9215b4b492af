"""Score the walk-through of docs/cytometry.md against the published gates.

    python benchmarks/cytometry.py ff.fcs [--gates gating_result.csv] [--recipe recipe.json]

Both files are FlowSOM's test data; the gates are looked for beside the events. `--recipe` also scores a recipe that was
saved in the window. Exits 1 if the walk-through's mean F1 on the gated events is below 0.90.

Over a quarter of the events are in no gate. All are clustered. The first mean, and the score of each gate, leave them
out of the scoring; the second counts them against any cluster that holds them.

The gates are read only to score. Clusters are picked by their medians, as a person picks them by where they lie.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN

from vic3d.analysis.agreement import agreement
from vic3d.pipeline import Runner
from vic3d.readers import read
from vic3d.recipe import CutSettings, ProjectionSettings, Recipe, Source, Step
from vic3d.storage.recipes import load_recipe
from vic3d.workspace import edits

FIRST = ("CD3", "CD4", "CD8")
NOT_T = ("CD19", "NK1/1", "CD3")
DOUBLE_NEGATIVE = ("TCRyd", "TCRb", "NK1/1")
MARKERS = tuple(dict.fromkeys(FIRST + NOT_T + DOUBLE_NEGATIVE))
UNGATED = "Unlabeled"
WANTED = 0.90


def medians(result, marker):
    values = result.table.numbers(marker)
    return np.array([np.median(values[result.step_labels == number]) for number in range(len(result.model.clusters))])


def one_projection(columns):
    return Recipe(root=Step(projection=ProjectionSettings(columns=columns), cut=CutSettings(assign="all")))


def drilled(runner):
    recipe = one_projection(FIRST)
    top = runner.run(recipe)
    cd3, cd4, cd8 = (medians(top, marker) for marker in FIRST)
    root = recipe.root
    for number in (cd3.argmin(), (cd3 - cd4 - cd8).argmax()):
        root = edits.drilled(root, top, [number])
    children = [
        edits.with_axes(child, columns=axes)
        for child, axes in zip(root.children, (NOT_T, DOUBLE_NEGATIVE), strict=True)
    ]
    return Recipe(root=root.replace(children=children))


def split(runner, recipe):
    """Among the double-negative T cells, those low in TCRyd are two lumps in one solid."""
    result = runner.run(recipe).at((1,))
    return recipe.with_step((1,), edits.split(recipe.step((1,)), result, [medians(result, "TCRyd").argmin()]))


def hdbscan(table, columns, size):
    points = np.column_stack([table.numbers(name) for name in columns])
    return HDBSCAN(min_cluster_size=size, copy=True).fit_predict(points)


def scores(gates, labels):
    """Each gate's F1 with the cluster that fits it best: among the gated events, and among all."""
    gated = gates != UNGATED
    among_all = agreement(gates, labels).f1
    return agreement(gates[gated], labels[gated]).f1, {gate: among_all[gate] for gate in among_all if gate != UNGATED}


def mean(by_gate):
    return np.mean(list(by_gate.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("events", type=Path)
    parser.add_argument("--gates", type=Path)
    parser.add_argument("--recipe", type=Path)
    given = parser.parse_args()
    table = read(Source(location=str(given.events)))
    gates = (given.gates or given.events.with_name("gating_result.csv")).read_text().replace('"', "").splitlines()
    gates = np.array(gates)
    runner = Runner(table)
    automatic = drilled(runner)
    recipes = {
        "the walk-through": split(runner, automatic),
        "the same without the split": automatic,
        "one projection: CD3, CD4, CD8": one_projection(FIRST),
        "one projection: PCA of the seven markers": one_projection(MARKERS),
        **({given.recipe.name: load_recipe(given.recipe)} if given.recipe else {}),
    }
    found = {name: scores(gates, runner.run(recipe).labels) for name, recipe in recipes.items()}
    for size in (5, 15, 50, 150):
        found[f"HDBSCAN, seven markers, min_cluster_size={size}"] = scores(gates, hdbscan(table, MARKERS, size))

    names = list(found["the walk-through"][0])
    print("| Method | Mean F1, gated events | Mean F1, all events | " + " | ".join(names) + " |")
    print("|" + "---|" * (len(names) + 3))
    for method, (gated, every) in found.items():
        each = " | ".join(f"{gated[name]:.2f}" for name in names)
        print(f"| {method} | {mean(gated):.3f} | {mean(every):.3f} | {each} |")
    return int(mean(found["the walk-through"][0]) < WANTED)


if __name__ == "__main__":
    sys.exit(main())

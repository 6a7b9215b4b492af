"""Write the stored recipe and model of today's format: python -m tests.storage.stored.make

Run it when the format's number is raised. The files of released formats are never written again.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import vic3d
from vic3d.recipe import Recipe
from vic3d.storage.formats import FORMAT
from vic3d.storage.recipes import save_recipe

FOLDER = Path(__file__).parent
GROUPS = {
    "left": (0, 0, 0, 0),
    "right": (0, 0, 0, 10),
    "twins": (12, 0, 1, 0),
    "other twin": (12, 12, 1, 0),
    "dust": (0, 12, 2, 0),
}


def rows():
    random = np.random.default_rng(0)
    values = np.vstack([random.normal(at, (1, 1, 0.1, 1), (90 - 8 * n, 4)) for n, at in enumerate(GROUPS.values())])
    table = pd.DataFrame(values, columns=["x", "y", "mass", "hue"])
    return table.assign(mass=10**table.mass, frame=table.index % 4, valid=(table.index % 20 > 0) * 1).round(3)


def place(group):
    x, y, mass, _ = GROUPS[group]
    return {"x": x, "y": y, "mass": 10**mass}


RECIPE = {
    "root": {
        "selection": {"where": "valid == 1"},
        "projection": {"columns": ["x", "y", "mass"], "transforms": {"mass": {"kind": "log"}}},
        "field": {"kernel": "soft", "bandwidth": [0.8, 0.8, 0.08]},
        "cut": {"threshold": 4, "min_cluster_size": 10},
        "edits": [
            {"kind": "level", "place": place("left"), "threshold": 8},
            {"kind": "merge", "places": [place("twins"), place("other twin")]},
            {"kind": "style", "place": place("twins"), "name": "twins", "colour": "#123456"},
            {"kind": "discard", "place": place("dust")},
        ],
        "children": [
            {
                "selection": {"within": [place("left")]},
                "projection": {"columns": ["hue", "x"], "method": "pca", "scale": "none"},
                "field": {"bandwidth": 0.8},
                "cut": {"threshold": 1, "min_cluster_size": 10},
                "edits": [{"kind": "style", "place": {"hue": 10, "x": 0}, "name": "right"}],
            }
        ],
    },
    "queries": [
        {
            "name": "early twins",
            "expression": "cluster('twins') - sphere((12, 0, 1), 1)",
            "interval": {"column": "frame", "start": 0, "stop": 2},
        }
    ],
    "timeline": {"column": "frame", "width": 2},
}

if __name__ == "__main__":
    folder, recipe = FOLDER / f"format-{FORMAT}", Recipe.of(**RECIPE)
    save_recipe(recipe, folder / "recipe.json")
    rows().to_csv(folder / "rows.csv", index=False)
    model = vic3d.run(recipe, folder / "rows.csv")
    model.save(folder / "model.npz")
    expected = {"names": list(model.summary_.name), "labels": model.labels_.tolist()}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")

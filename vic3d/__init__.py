"""Visual, interactive 3-D clustering: every cluster is a solid inside an iso-surface of a density field."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import vic3d` costs nothing and a job loads only what it needs.
_HOMES = {
    "Recipe": "vic3d.recipe",
    "Solid": "vic3d.core.solids",
    "SolidClustering": "vic3d.estimator",
    "UserError": "vic3d.errors",
    "compare": "vic3d.api",
    "load": "vic3d.api",
    "read_table": "vic3d.readers",
    "run": "vic3d.api",
    "view": "vic3d.gui",
    **dict.fromkeys(["box", "cone", "cylinder", "ellipsoid", "half_space", "sphere"], "vic3d.core.primitives"),
    "lasso": "vic3d.core.lasso",
    "gap": "vic3d.analysis.between",
    "overlap": "vic3d.analysis.between",
    "shape_of": "vic3d.analysis.shape",
    "similarity": "vic3d.analysis.similarity",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("vic3d")
    if name not in _HOMES:
        raise AttributeError(f"module 'vic3d' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

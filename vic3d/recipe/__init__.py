"""All that the user has decided, as one frozen value. Defaults and allowed ranges live here and nowhere else."""

from vic3d.recipe.edits import Discard, Edit, Level, Merge, Place, Split, Style
from vic3d.recipe.queries import Query, Timeline
from vic3d.recipe.source import ReadAs, Source
from vic3d.recipe.steps import CutSettings, FieldSettings, Interval, ProjectionSettings, Selection, Step, Transform
from vic3d.recipe.whole import Recipe, StepPath

__all__ = [
    "CutSettings",
    "Discard",
    "Edit",
    "FieldSettings",
    "Interval",
    "Level",
    "Merge",
    "Place",
    "ProjectionSettings",
    "Query",
    "ReadAs",
    "Recipe",
    "Selection",
    "Source",
    "Split",
    "Step",
    "StepPath",
    "Style",
    "Timeline",
    "Transform",
]

"""The recipe: a source and a tree of steps."""

from typing import Self

from pydantic import Field, field_validator

from vic3d.recipe.base import Settings
from vic3d.recipe.comparison import SOLIDS, ComparisonSettings
from vic3d.recipe.queries import Query, Timeline
from vic3d.recipe.source import Source
from vic3d.recipe.steps import Step

StepPath = tuple[int, ...]
"""The way from the root to a step, as a child's index for each drill-down; () is the root."""


class Recipe(Settings):
    """Everything shown or exported is computed from a recipe and its table."""

    source: Source | None = None
    fingerprint: str | None = None
    """Of the table that the recipe was made on, so that changed data is noticed."""
    root: Step = Field(default_factory=Step)
    queries: tuple[Query, ...] = ()
    timeline: Timeline | None = None
    comparison: ComparisonSettings | None = None

    @field_validator("queries")
    @classmethod
    def _named_apart(cls, queries: tuple[Query, ...]) -> tuple[Query, ...]:
        if len({query.name for query in queries}) < len(queries):
            raise ValueError("each query needs a name of its own")
        return queries

    @property
    def exports_other_method(self) -> bool:
        """Whether its labels are those of a method that it compares, and not the solids'."""
        return self.comparison is not None and self.comparison.exported != SOLIDS

    def step(self, path: StepPath) -> Step:
        step = self.root
        for index in path:
            step = step.children[index]
        return step

    def with_step(self, path: StepPath, step: Step) -> Self:
        """A copy with the step at `path` replaced."""
        if not path:
            return self.replace(root=step)
        parent = self.step(path[:-1])
        children = list(parent.children)
        children[path[-1]] = step
        return self.with_step(path[:-1], parent.replace(children=children))

    def without_step(self, path: StepPath) -> Self:
        """A copy without a drill-down and what belongs to it. What belongs to later ones stays with them."""
        above, index, depth = path[:-1], path[-1], len(path)

        def moved(owner: StepPath) -> StepPath:
            later = len(owner) >= depth and owner[: depth - 1] == above and owner[depth - 1] > index
            return (*above, owner[depth - 1] - 1, *owner[depth:]) if later else owner

        parent, compared = self.step(above), self.comparison
        queries = [one.replace(step=moved(one.step)) for one in self.queries if one.step[:depth] != path]
        if compared:
            compared = compared.replace(step=above if compared.step[:depth] == path else moved(compared.step))
        parent = parent.replace(children=parent.children[:index] + parent.children[index + 1 :])
        return self.with_step(above, parent).replace(queries=queries, comparison=compared)

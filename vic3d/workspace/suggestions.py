"""Projections worth a look, each tried on a sample so that it can be shown small."""

from collections.abc import Callable
from dataclasses import dataclass

from vic3d.core.search import View
from vic3d.errors import UserError
from vic3d.pipeline import Runner
from vic3d.recipe import CutSettings, Recipe, Step
from vic3d.workspace.frame import Frame
from vic3d.workspace.mixing import Pool

_COUNT = 6


@dataclass(frozen=True, eq=False)
class Suggestion:
    pool: Pool
    view: View
    frame: Frame
    """Of the pool's rows."""

    def applied(self, step: Step) -> Step:
        return self.pool.showing(step, self.view)


def suggest(frame: Frame, check: Callable[[], None] = lambda: None) -> list[Suggestion]:
    """Best first. `check` may raise to end the search."""
    pool, step, found = Pool.of(frame), frame.result.model.step, []
    plain = Step(projection=step.projection, field=step.field, cut=CutSettings())
    runner = Runner(pool.table, report=lambda _: check())
    for view in pool.suggestions(_COUNT):
        try:
            found.append(Suggestion(pool, view, Frame.of(runner.run(Recipe(root=pool.showing(plain, view))))))
        except UserError:
            continue
    return found

"""What a command works on: a recipe and its table, from FILE and the options. This loads the numerical libraries."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vic3d.cli import values
from vic3d.cli.options import SourceOptions, StepOptions
from vic3d.cli.progress import Progress
from vic3d.errors import UserError
from vic3d.export.destination import files_read
from vic3d.pipeline import Result, Runner
from vic3d.readers import read
from vic3d.recipe import Recipe
from vic3d.storage.recipes import fingerprint, is_recipe, load_recipe
from vic3d.table import Table


@dataclass(frozen=True, eq=False)
class Job:
    recipe: Recipe
    """With the options applied, and the fingerprint of this table."""
    recipe_file: Path | None
    table: Table
    notes: list[str]
    """How the table was read, and whether it is the one that the recipe was made on."""
    progress: Progress

    @property
    def inputs(self) -> list[Path]:
        """What must not be overwritten."""
        return [*files_read(self.recipe.source), *filter(None, [self.recipe_file])]

    def runner(self) -> Runner:
        self.progress.announce_compiling()
        return Runner(self.table, report=self.progress)

    def chunks(self, result: Result) -> Iterator[Result]:
        """The result for all rows, chunk by chunk, given the one that the runner gave."""
        yield result


def open_job(file: str, source: SourceOptions, step: StepOptions, progress: Progress, data: str | None = None) -> Job:
    """`file` is a table or a recipe, whose root step the options override; `data` is another table for the recipe."""
    recipe_file = values.path(file) if is_recipe(file) and "://" not in file else None
    if recipe_file is None and data is not None:
        raise UserError("--data names the table for a recipe, so FILE must be a recipe (a .json file).")
    recipe = load_recipe(recipe_file) if recipe_file else Recipe()
    if recipe_file is None or data is not None:
        origin, made_on = source.source(file if data is None else data, recipe.source), None
    elif recipe.source:
        origin, made_on = source.applied(recipe.source), recipe.fingerprint
    else:
        raise UserError(f"{file} names no table. Give one with --data FILE.")
    recipe = recipe.replace(source=origin, root=step.applied(recipe.root))

    progress("Reading the table")
    table = read(origin)
    recipe, notes = recipe.replace(fingerprint=fingerprint(table)), list(table.notes)
    if made_on not in (None, recipe.fingerprint):
        notes.append(
            "The data has changed since the recipe was saved, so the clusters may differ from those found then."
        )
    return Job(recipe, recipe_file, table, notes, progress)

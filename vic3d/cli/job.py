"""What a command works on: a recipe and its table, from FILE and the options. This loads the numerical libraries."""

from dataclasses import dataclass
from pathlib import Path

from vic3d.cli import values
from vic3d.cli.large import LargeOptions
from vic3d.cli.options import SourceOptions, StepOptions
from vic3d.cli.progress import Progress
from vic3d.errors import UserError
from vic3d.export.destination import files_read
from vic3d.export.wording import unusual
from vic3d.pipeline import Runner
from vic3d.readers import streamable
from vic3d.recipe import Recipe
from vic3d.storage.recipes import fingerprint, is_recipe, load_recipe
from vic3d.table import Table


@dataclass(frozen=True, eq=False)
class Job:
    recipe: Recipe
    """With the options applied, and the fingerprint of this table."""
    recipe_file: Path | None
    runner: Runner
    all_notes: list[str]
    """How the table was read, and whether it is the one that the recipe was made on."""

    @property
    def notes(self) -> list[str]:
        return unusual(self.all_notes)

    @property
    def table(self) -> Table:
        """A sample, if the table is too large to hold."""
        return self.runner.table

    @property
    def inputs(self) -> list[Path]:
        """What must not be overwritten."""
        return [*files_read(self.recipe.source), *filter(None, [self.recipe_file])]


def open_job(
    file: str,
    source: SourceOptions,
    step: StepOptions,
    large: LargeOptions,
    progress: Progress,
    data: str | None = None,
) -> Job:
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

    progress.announce_compiling()
    runner = large.access(progress).runner(origin, progress)
    recipe, notes = recipe.replace(fingerprint=fingerprint(runner.table)), list(runner.table.notes)
    if not runner.whole and not streamable(origin):
        notes.append("This format is read whole for every pass. CSV and Parquet are read a chunk at a time.")
    if made_on not in (None, recipe.fingerprint):
        notes.append(
            "The data has changed since the recipe was saved, so the clusters may differ from those found then."
        )
    return Job(recipe, recipe_file, runner, notes)

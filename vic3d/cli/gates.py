"""What the commands on saved models and on time share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from vic3d.cli import values
from vic3d.cli.options import COLUMNS, flag, option
from vic3d.cli.progress import Progress
from vic3d.export.wording import some
from vic3d.recipe import Selection

if TYPE_CHECKING:
    from vic3d.pipeline import Model

ModelFile = Annotated[str, Parameter(help="A model.npz, from `vic3d cluster` or a model's `save`.")]
AllRows = Annotated[bool, flag(COLUMNS, "Do without the filter that the model was fitted with.")]
Time = Annotated[str | None, option("COLUMN", COLUMNS, "The column of times: numbers or dates.")]
Start = Annotated[str | None, option("TIME", COLUMNS, "The first time that counts.", allow_leading_hyphen=True)]
Stop = Annotated[str | None, option("TIME", COLUMNS, "The first that no longer does.", allow_leading_hyphen=True)]


def open_model(file: str, progress: Progress, all_rows: bool = False) -> tuple["Model", list[str]]:
    """The model, and a note if it leaves rows out."""
    from vic3d.pipeline.saved import load_model

    progress.announce_compiling()
    progress("Loading the model")
    model = load_model(values.path(file))
    selection = model.step.selection
    if all_rows:
        return replace(model, step=model.step.replace(selection=Selection())), []
    filters = [selection.where, f"an interval of {selection.interval.column}" if selection.interval else None]
    if said := " and ".join(filter(None, filters)):
        return model, [f"The model leaves out rows that fail its filter ({said}). --all-rows takes them too."]
    return model, []


def notes_on_leftovers(folder: Path, written: Sequence[Path], *patterns: str) -> list[str]:
    """Files that look like this run's but are an earlier one's. They may be wanted, so they are only named."""
    left = sorted({path for pattern in patterns for path in folder.glob(pattern)} - set(written))
    names = some([str(path.relative_to(folder)) for path in left])
    return [f"Left from an earlier run, and not of this result: {names}."] if left else []

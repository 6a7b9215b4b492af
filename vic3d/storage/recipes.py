"""Recipes as JSON files."""

import json
import zlib
from pathlib import Path

import numpy as np

from vic3d.errors import UserError
from vic3d.recipe import Recipe
from vic3d.storage.files import whole_file
from vic3d.storage.formats import current, labelled
from vic3d.table import Table


def is_recipe(location: str | Path) -> bool:
    return str(location).lower().endswith(".json")


def save_recipe(recipe: Recipe, path: Path) -> None:
    """Every setting is written, defaults too, so that the file means the same if a default changes."""
    source = recipe.source
    if source and not source.is_url and source.location != "-":
        recipe = recipe.replace(source=source.replace(location=str(Path(source.location).expanduser().absolute())))
    text = json.dumps(labelled(recipe.model_dump(mode="json"), "recipe"), indent=2, ensure_ascii=False)
    with whole_file(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def load_recipe(path: Path) -> Recipe:
    """A table that is no longer where it was is looked for beside the recipe, and in the folder above."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a vic3d recipe, or is damaged: {error}.") from None
    content = current(content, "recipe", path)
    try:
        recipe = Recipe.of(**content)
    except UserError as error:
        raise UserError(f"{path} is damaged: {error}") from None
    source = recipe.source
    if source is None or source.is_url or source.location == "-":
        return recipe
    folder, name = path.absolute().parent, source.location.replace("\\", "/").rpartition("/")[2]
    found = [place for place in (folder / source.location, folder / name, folder.parent / name) if place.exists()]
    return recipe.replace(source=source.replace(location=str(found[0]))) if found else recipe


def fingerprint(table: Table) -> str:
    """Differs when a table's size, names or numbers do."""
    checksum = zlib.crc32("\n".join(table.columns).encode())
    for column in table.columns:
        if table.kind(column) != "text":
            checksum = zlib.crc32(np.nan_to_num(table.numbers(column), copy=False).data, checksum)
    return f"{len(table)}x{len(table.columns)}-{checksum:08x}"

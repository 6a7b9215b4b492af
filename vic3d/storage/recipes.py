"""Recipes as JSON files."""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from vic3d.errors import UserError
from vic3d.recipe import Recipe
from vic3d.storage.files import whole_file
from vic3d.storage.formats import current, labelled
from vic3d.table import Table

_ROWS_HASHED = 1 << 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
    """Differs when a table's size, names or numbers do. A sample has that of its table."""
    numbers = table.sampled_from.checksum if table.sampled_from else checksum_of(table)
    checksum = zlib.crc32("\n".join([*table.columns, str(numbers % 2**64)]).encode())
    return f"{table.all_rows}x{len(table.columns)}-{checksum:08x}"


def checksum_of(table: Table) -> int:
    """The sum of a hash of each row's numbers, so that those of a table's chunks add up to its own, modulo 2 ** 64."""
    columns, checksum = [name for name in table.columns if table.kind(name) != "text"], 0
    for start in range(0, len(table), _ROWS_HASHED):
        block = replace(table, values=table.values.slice(start, _ROWS_HASHED))
        hashes, values = np.zeros(len(block), np.uint64), np.empty(len(block))
        for name in columns:
            bits = block.numbers(name, values).view(np.uint64)
            hashes ^= bits
            hashes ^= np.right_shift(hashes, 29, out=bits)
            hashes *= _MIXER
        checksum += int((hashes ^ hashes >> 32).sum())
    return checksum

"""Which mesh files a model is written as.

The root step's solids are `solids.*`. All other mesh files are in the folder `solids`, whose index says what each
holds, and so which of that folder's files a later run may remove.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from vic3d.export.csv_text import write_columns
from vic3d.export.mesh_formats import MESH_WRITERS, slug
from vic3d.export.parts import Part, Space, spaces_of
from vic3d.pipeline import Model

INDEX = "solids/index.csv"
_INDEX_COLUMNS = ["file", "cluster", "name", "axes"]


def write_meshes(model: Model, folder: Path, formats: Sequence[str], per_cluster: bool) -> list[str]:
    """Returns notes for the user."""
    spaces, index, notes = spaces_of(model), [], []
    for space in spaces:
        for stem, parts, number, name in _files(space, per_cluster, len(str(len(model.leaves) - 1))):
            for form in formats:
                path = folder / f"{stem}.{form}"
                path.parent.mkdir(exist_ok=True)
                MESH_WRITERS[form](space, parts, path)
                if path.parent != folder:
                    index.append((path.name, number, name, ", ".join(space.model.projection.axes)))
        if "stl" in formats and (offset := space.offset(space.parts)).any():
            where = f" of {space.title}" if space.title else ""
            added = ", ".join(f"{value:.15g}" for value in offset)
            notes.append(f"STL cannot hold such large coordinates: add ({added}) to those in the STL files{where}.")
    if index:
        write_columns(dict(zip(_INDEX_COLUMNS, zip(*index, strict=True), strict=True)), folder / INDEX)
    if formats and len(spaces) > 1:
        notes.append(f"A drill-down has axes of its own, so its solids are in files of their own: see {INDEX}.")
    return notes


def indexed_files(folder: Path) -> list[Path]:
    """The index that an earlier run left in an output folder and the meshes that it lists; nothing if there is none."""
    index = folder / INDEX
    if not index.is_file():
        return []
    with index.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = csv.DictReader(file)
        if rows.fieldnames != _INDEX_COLUMNS:
            return []
        listed = {row["file"] for row in rows}
    return [
        *(path for path in index.parent.iterdir() if path.name in listed and path.suffix[1:] in MESH_WRITERS),
        index,
    ]


def _files(space: Space, per_cluster: bool, digits: int) -> Iterator[tuple[str, list[Part], int | None, str]]:
    """Each file's name without its suffix, its parts, and the cluster's number and name for the index."""
    drill_down = "solids/drill-down-" + "-".join(str(index + 1) for index in space.path)
    yield drill_down if space.path else "solids", space.parts, None, space.title
    for part in space.parts if per_cluster else ():
        if part.number >= 0:
            yield f"solids/{part.number:0{digits}}-{slug(part.name)}", [part], part.number, part.name

"""`vic3d shapes`: measure and compare the solids of saved models, and write out their formulas."""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from vic3d.cli import values
from vic3d.cli.gates import notes_on_leftovers, open_model
from vic3d.cli.options import CLUSTERS, NO_SOURCE_OPTIONS, OUTPUT, READING, Json, SourceOptions, flag, option
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written
from vic3d.cli.progress import Progress

if TYPE_CHECKING:
    from vic3d.core.solids import Solid
    from vic3d.pipeline import Model

_SHOWN = "model", "cluster", "name", "volume", "volume_change", "area", "sphericity", "pieces", "holes", "cavities"
_MOST_SHOWN = 30


def shapes(
    models: Annotated[list[str], Parameter(help="One or more saved models.")],
    /,
    *,
    out: Annotated[str | None, option("DIR", OUTPUT, "Write the tables, with similarity, gap and overlap.")] = None,
    like: Annotated[
        str | None,
        option(
            "CLUSTER", CLUSTERS, "Rank all by likeness to this cluster of the first model: a number, name or query."
        ),
    ] = None,
    size: Annotated[bool, flag(CLUSTERS, "Let size count towards likeness.")] = False,
    data: Annotated[
        str | None, option("FILE", READING, "The table that the first model was fitted on, for its clusters' formulas.")
    ] = None,
    json: Json = False,
    source: SourceOptions = NO_SOURCE_OPTIONS,
) -> None:
    origin = None if data is None else source.source(data)
    with Progress() as progress:
        from vic3d.export.destination import Destination, files_in, files_read
        from vic3d.export.solids import write_shapes
        from vic3d.pipeline.formulas import formula_of
        from vic3d.pipeline.shapes import Shapes
        from vic3d.readers import read

        inputs = [*map(values.path, models), *files_read(origin)]
        destination = None if out is None else Destination(values.path(out), inputs)
        if destination:
            destination.check(["shapes.csv", "pairs.csv"])
        found = Shapes({name: open_model(name, progress)[0] for name in models})
        first, formulas, notes, files = found.models[models[0]], [], [], []
        progress("Measuring the solids")
        tables = {"shapes": found.measures()} | ({"like": found.like(_solid(first, like), size)} if like else {})
        if origin:
            progress("Finding the rows of each formula")
            result = first.apply(read(source.source(origin.location, first.read_as)))
            formulas = [formula_of(result, number) for number in range(len(first.leaves))]
        if destination:
            progress("Comparing the solids")
            tables["pairs"] = found.pairs(size)
            with destination.drafts() as draft:
                notes += write_shapes(tables, formulas, draft)
                files = [destination.folder / file.relative_to(draft) for file in files_in(draft)]
            notes += notes_on_leftovers(destination.folder, files, "like.csv", "formulas/cluster-*")
    print_notes(notes)
    if json:
        records: dict[str, Any] = {name: _records(table) for name, table in tables.items()}
        print_json(records | {"formulas": list(map(str, formulas)), "files": files, "notes": notes})
        return
    print_table({name: column for name, column in tables["shapes"].items() if name in _SHOWN}, _MOST_SHOWN)
    if like:
        print_line(f"\nShaped like {like}:", "bold")
        print_table(tables["like"], _MOST_SHOWN)
    for formula in formulas:
        print_line(f"\n{formula}")
    if destination:
        print_line("")
        print_written(destination.folder, files)


def _solid(model: "Model", typed: str) -> "Solid":
    from vic3d.pipeline.queries import Gates

    gates = Gates(model)
    if typed.isdecimal():
        return gates.cluster(int(typed))
    named = "(" not in typed or any(leaf.cluster.name == typed for leaf in model.leaves)
    return gates.cluster(typed) if named else gates.solid(typed)


def _records(table: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]

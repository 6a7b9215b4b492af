"""Check that real files read as their descriptions say.

    python benchmarks/real_files.py FOLDER

Each sub-folder of FOLDER has a SOURCE.txt with a section "== name (size)" for each file, whose "right reading" gives
the rows, columns, first row, missing cells and counts of labels. Exits 1 if any fact fails, or a file has none.
"""

import ast
import datetime as dt
import math
import re
import sys
from collections import Counter
from pathlib import Path

from vic3d.errors import UserError
from vic3d.readers import read
from vic3d.recipe import Source


def literal(text):
    return ast.literal_eval(re.sub(r"Timestamp\(('.*?')\)", r"\1", text))


def same(found, wanted):
    """Equal, but for the padding of text, the spelling of dates and the last digit of a float."""
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(same, found, wanted))
    if isinstance(found, dt.datetime):
        return wanted in (str(found), found.strftime("%d/%m/%Y"))
    if isinstance(wanted, float) and isinstance(found, int | float):
        return math.isclose(found, wanted, rel_tol=1e-14)
    return found == (wanted.strip() if isinstance(wanted, str) else wanted)


def facts(table, reading):
    """Each fact of a reading, as its name, what was found and what is wanted."""
    # A description counts SPMF's attributes; the instances' names are a column besides.
    values = table.values.drop_columns("name") if "@NAME" in reading else table.values
    columns = values.to_pydict()
    rows = list(map(list, zip(*columns.values(), strict=True)))

    def stated(pattern):
        return re.findall(pattern, reading)

    for height, width in stated(r"(\d+) rows x (\d+) column"):
        yield "shape", list(values.shape), [int(height), int(width)]
    for names in stated(r"(?:columns:|dimensions:|attributes) (\['.*?'\])(?:;|\n|$)"):
        wanted = literal(names)
        if table.preferred == ("x", "y", "z"):  # scaled coordinates, and unnamed ones, go by these names
            wanted[:3] = table.preferred
        yield "names", list(columns), wanted
    for channels in map(literal, stated(r"\$PnN: (\[.*\])")):
        markers = next(map(literal, stated(r"\$PnS: (\[.*\])")), channels)
        yield "names", list(columns), [marker or channel for marker, channel in zip(markers, channels, strict=True)]
    for which, row in stated(r"(first|last) row(?: \(.*?\))?:? (\[.*?\])(?:,|\n|$)"):
        yield f"{which} row", rows[0 if which == "first" else -1], literal(row)
    for missing in stated(r"missing: (.*)"):
        found = {name: values[name].null_count for name in columns if values[name].null_count}
        yield "missing", found, {} if missing == "none" else literal(missing)
    for name, counts in stated(r"(last column|\w+):? (\{['\d].*\})"):
        if name in columns or name in ("last column", "counts"):
            wanted = {key.strip() if isinstance(key, str) else key: count for key, count in literal(counts).items()}
            yield f"counts of {name}", dict(Counter(columns.get(name, [row[-1] for row in rows]))), wanted
    for first, least, most in stated(r"\(scaled\): (\[.*?\]); min (\[.*?\]) max (\[.*?\])"):
        for pick, wanted in ((lambda column: column[0], first), (min, least), (max, most)):
            yield "coordinates", [pick(columns[axis]) for axis in table.preferred], literal(wanted)
    for name, kinds, gaps in stated(r"(\w+): (\d+) trees; (\d+) points hold the no-data"):
        yield "no-data", [len(set(columns[name]) - {None}), values[name].null_count], [int(kinds), int(gaps)]
    for cells in stated(r"(\d+) cells;"):
        yield "rows", len(rows), int(cells)
    for names in map(literal, stated(r"obs: (\[.*\])")):
        yield "annotations", [name for name in names if name in columns], names
    for name, width in stated(r"'X_(\w+)': \(\d+, (\d+)\)"):
        yield f"width of {name}", sum(column.startswith(f"{name}_") for column in columns), int(width)
    for cell, umap, pca in stated(r"first cell (\S+), .*X_umap (\[.*?\]), X_pca\[:3\] (\[.*?\])"):
        found = [columns[name][0] for name in ("index", "umap_1", "umap_2", *table.preferred)]
        yield "first cell", found, [cell, *literal(umap), *literal(pca)]
    for clusters, size in stated(r"(\d+) clusters .* of (\d+) points each"):
        yield "clusters", list(Counter(columns["spmf_cluster"]).values()), [int(size)] * int(clusters)


def readings(folder):
    """Each file or sheet described, with the text of its right reading."""
    for description in sorted(folder.glob("*/SOURCE.txt")):
        for section in description.read_text(encoding="utf-8").split("\n== ")[1:]:
            location, reading = str(description.with_name(section.split(" (")[0])), section.split("right reading:")[1]
            parts = re.split(r"sheet (\w+):", reading)
            for sheet, part in zip(parts[1::2] or [None], parts[2::2] or parts, strict=True):
                yield Source(location=location, sheet=sheet), part


def main(folder):
    results = []
    for source, reading in readings(folder):
        try:
            checked = list(facts(read(source), reading))
            faults = [f"{name}: {found} is not {wanted}" for name, found, wanted in checked if not same(found, wanted)]
        except UserError as error:
            checked, faults = [], [str(error)]
        results.append(bool(checked) and not faults)
        name = f"{Path(source.location).relative_to(folder)} {source.sheet or ''}"
        print(f"{'ok  ' if results[-1] else 'FAIL'} {name:<50} {len(checked)} facts", *faults, sep="\n     ")
    print(f"{sum(results)} of {len(results)} tables read as described")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)

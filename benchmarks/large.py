"""A table larger than memory: what `vic3d cluster` costs on it, and whether its labels are those found in memory.

    python -m benchmarks.large [--rows 100000000] [--format parquet|csv] [--workers 2] [--folder DIR]

The table is written to a temporary folder, which needs about 70 bytes a row (150 for CSV). `--workers` runs the job on
a local Dask cluster; the memory is then the command's alone. The exit code is 1 if labels differ or memory passes 2 GB.
"""

import argparse
import filecmp
import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

import vic3d
from benchmarks.measuring import process, seconds
from benchmarks.scenes import blobs
from vic3d.core.field_tree import FieldTree

MOST_BYTES = 2e9
BLOCK_ROWS = 1_000_000


def write_table(path, rows):
    """The scene of blobs, a block at a time."""
    schema = pa.schema(dict.fromkeys("xyz", pa.float64()))
    with (csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter)(path, schema) as writer:
        for part, start in enumerate(range(0, rows, BLOCK_ROWS)):
            block = blobs(min(BLOCK_ROWS, rows - start), part=part)[0]
            writer.write_table(pa.table(list(block.round(6).T), schema))
    return path


def cluster(table, out, *options):
    """What the command says, and what it cost."""
    form = table.suffix.removeprefix(".")
    cost, said = process("-m", "vic3d", "cluster", table, "--out", out, "--labels", form, "--json", *options)
    return json.loads(said), cost


def same_labels(table, folder, options):
    cluster(table, folder / "held", "--no-stream")
    cluster(table, folder / "chunks", *options)
    files = [folder / name / f"labels{table.suffix}" for name in ("held", "chunks")]
    if table.suffix == ".csv":
        return filecmp.cmp(*files, shallow=False)
    return parquet.read_table(files[0]).equals(parquet.read_table(files[1]))


def brick_costs(model_file):
    """How many bricks the field has, and the seconds and bytes that summing it and building its tree take for each."""
    made = vic3d.load(model_file).model_.field_tree
    field = made.field
    taken = min(seconds(FieldTree.of, field.grid, field.kernel, field.counts, made.row_weight) for _ in range(3))
    held = field.heights.nbytes + made.basins.of_node.nbytes + field.counts.codes.nbytes + field.counts.amounts.nbytes
    return len(field.bricks), taken / len(field.bricks), held / len(field.bricks)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--compared-rows", type=int, default=3_000_000, help="the size at which both ways are run")
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--workers", type=int, default=0)
    parser.add_argument("--folder", help="where the temporary folder goes")
    given = parser.parse_args(arguments)

    with ExitStack() as stack:
        folder, options = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=given.folder))), ["--stream"]
        if given.workers:
            from distributed import LocalCluster

            local = LocalCluster(
                n_workers=given.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
            )
            options = ["--scheduler", stack.enter_context(local).scheduler_address]
        same = same_labels(write_table(folder / f"small.{given.format}", given.compared_rows), folder, options)
        table = write_table(folder / f"large.{given.format}", given.rows)
        said, cost = cluster(table, folder / "large", *options)
        bricks, brick_seconds, brick_bytes = brick_costs(folder / "large/model.npz")
        print(
            f"{said['rows']:,} rows, {table.stat().st_size / 1e9:.2f} GB of {given.format}: {said['clusters']} clusters"
        )

    for stage, taken in said["seconds"].items():
        print(f"  {stage:<32}{taken:8.2f} s {taken / given.rows * 1e9:8.1f} ns a row")
    print(
        f"Whole process: {cost.seconds:.1f} s ({cost.cpu:.1f} s of CPU), {cost.seconds / given.rows * 1e9:.0f} ns a row"
    )
    print(f"Field and tree: {bricks:,} bricks, each {brick_seconds * 1e6:.1f} µs and {brick_bytes:,.0f} bytes")
    print(f"Peak resident memory: {cost.peak / 1e9:.2f} GB (limit {MOST_BYTES / 1e9:g})")
    print(
        f"Labels and densities of {given.compared_rows:,} rows equal those found in memory: {'yes' if same else 'NO'}"
    )
    return int(not same or cost.peak > MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())

"""Tables that are streamed, or spread over a real local Dask cluster."""

import os
import signal

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from tests.shapes import blobs, table_of
from vic3d import UserError
from vic3d.pipeline import opening
from vic3d.pipeline.chunks import Held
from vic3d.pipeline.opening import open_source, sample_of
from vic3d.recipe import Recipe, Source, Step

RECIPE = Recipe(root=Step(field={"weight": "w"}, selection={"where": "x > -11"}, cut={"enclose": 0.9}))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    frame = pd.DataFrame(blobs(rows=12_000), columns=list("xyz")).assign(w=np.arange(12_000) % 3, note="a")
    frame.to_csv(folder / "whole.csv", index=False)
    (folder / "parts").mkdir()
    for part in range(3):
        frame[4000 * part : 4000 * (part + 1)].to_parquet(
            folder / f"parts/{part}.parquet", row_group_size=1000, index=False
        )
    return folder


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(opening, "_CHUNK_ROWS", 2000)


def all_labels(runner):
    model = runner.run(RECIPE).model
    return np.concatenate([model.apply(chunk).labels for chunk in runner.chunks])


@pytest.mark.parametrize("name", ["whole.csv", "parts"])
def test_a_large_table_is_streamed_to_the_same_labels(folder, name, monkeypatch):
    source = Source(location=str(folder / name))
    expected = open_source(source).run(RECIPE).labels
    monkeypatch.setattr(opening, "MOST_ROWS_HELD", 5000)
    runner = open_source(source)
    assert len(runner.table) <= 2000
    assert np.array_equal(all_labels(runner), expected)


def test_the_sample_is_even_over_chunks_of_any_size():
    table = table_of({"row": np.arange(100_000)})
    rows = sample_of(Held([table.take(part) for part in np.split(np.arange(100_000), [10, 60_000, 61_000])]), 4000)
    assert 2000 <= len(rows) <= 4000
    assert np.allclose(np.percentile(rows.numbers("row"), [25, 50, 75]), [25_000, 50_000, 75_000], atol=3000)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_dask_gives_the_same_labels_though_a_worker_is_ended_on_the_way(folder):
    source = Source(location=str(folder / "parts"))
    expected = open_source(source).run(RECIPE).labels
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())

        def end_a_worker(stage):
            if stage == "Binning":
                os.kill(victim, signal.SIGKILL)

        assert np.array_equal(all_labels(open_source(source, end_a_worker, distributed=True)), expected)
        assert victim not in client.run(os.getpid).values()
        with pytest.raises(UserError, match="no column 'q'"):
            open_source(Source(location=str(folder / "whole.csv")), distributed=True).run(
                Recipe(root=Step(projection={"columns": ["x"]}, selection={"where": "q > 1"}))
            )

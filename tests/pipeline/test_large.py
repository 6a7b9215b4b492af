"""Tables that are streamed, or spread over a real local Dask cluster, through the command line and Python."""

import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import vic3d
from tests.cli.running import vic3d as command
from tests.shapes import blobs, table_of
from tests.storage.stored.make import FOLDER
from vic3d import SolidClustering, UserError
from vic3d.pipeline import opening
from vic3d.pipeline.chunks import Held
from vic3d.pipeline.distributed import connect
from vic3d.pipeline.overview import sample_of
from vic3d.readers import estimate_size
from vic3d.readers.limits import Size
from vic3d.recipe import Recipe, Source, Step
from vic3d.storage.recipes import fingerprint

ROWS = 12_000
RECIPE = Recipe(root=Step(field={"weight": "w"}, selection={"where": "x > -11"}, cut={"enclose": 0.9}))
OPTIONS = "--weight", "w", "--where", "x > -11", "--enclose", "0.9"
TABLES = ["whole.csv", "parts"]

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture(scope="module")
def frame():
    """With a row counter that only its values give away, a gap, and an id that grows too long for a float."""
    frame = pd.DataFrame(blobs(rows=ROWS), columns=["x", "height", "mass"])
    frame.loc[7000, "mass"] = np.nan
    serial = np.where(frame.index < ROWS - 1, frame.index % 977, 2**60)
    return frame.assign(w=frame.index % 3, note="a", tick=frame.index, stamp=serial)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, frame):
    """The table as a file and as a folder, each with its clustering in memory."""
    folder = tmp_path_factory.mktemp("large")
    frame.to_csv(folder / "whole.csv", index=False)
    (folder / "parts").mkdir()
    for part in range(3):
        frame[4000 * part :][:4000].to_parquet(folder / f"parts/{part}.parquet", row_group_size=1000, index=False)
    for name in TABLES:
        said = command("cluster", folder / name, "--out", folder / f"held-{name}", *OPTIONS, "--no-stream", "--json")
        assert (said.json["columns"], said.json["clusters"] > 2) == (["x", "height", "mass"], True)
    return folder


@pytest.fixture(autouse=True)
def small_memory(monkeypatch):
    monkeypatch.setattr(opening, "MOST_HELD", Size(5000, 10**9))
    monkeypatch.setattr(opening, "CHUNK", Size(2000, 10**9))


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


def check_every_command(folder, name, out, *options):
    held, table = folder / f"held-{name}", folder / name
    assert "a sample of 2," in command("cluster", table, "--out", out / "fit", *OPTIONS, *options).err
    assert command("apply", out / "fit/model.npz", table, "--joined", "--out", out / "again", *options).code == 0
    for file in "fit/labels.csv", "again/labels.csv", "fit/recipe.json", "fit/solids.glb":
        assert (out / file).read_bytes() == (held / os.path.split(file)[1]).read_bytes()
    asked = command("query", held / "model.npz", table, "cluster(1)", "--out", out / "rows.csv", "--json", *options)
    labels = pd.read_csv(held / "labels.csv")
    assert (asked.json["rows"], list(pd.read_csv(out / "rows.csv").tick)) == (
        ROWS,
        list(labels.tick[labels.cluster == 1]),
    )
    found, whole = (command("info", table, "--json", *more).json for more in (options, ["--no-stream"]))
    for said in found, whole:
        said["details"][-1].pop("examples")
    assert found == whole


@pytest.mark.parametrize("name", TABLES)
def test_a_large_table_is_streamed_to_the_same_files(folder, name, tmp_path):
    check_every_command(folder, name, tmp_path)


@pytest.mark.parametrize("name", TABLES)
def test_a_scheduler_gives_the_same_files(folder, name, tmp_path, cluster):
    check_every_command(folder, name, tmp_path, "--scheduler", cluster.scheduler_address)


def test_a_recipes_drill_downs_and_queries_run_on_a_scheduler(tmp_path, cluster):
    job = "cluster", FOLDER / "format-1/recipe.json", "--data", FOLDER / "format-1/rows.csv", "--report", "--out"
    assert command(*job, tmp_path / "a").code == 0
    assert command(*job, tmp_path / "b", "--scheduler", cluster.scheduler_address).code == 0
    for name in "labels.csv", "clusters.csv", "queries/early_twins.csv":
        assert (tmp_path / "a" / name).read_text() == (tmp_path / "b" / name).read_text()


def test_what_goes_wrong_on_a_cluster_gets_one_message(folder, tmp_path, cluster):
    content = bytearray((folder / "parts/0.parquet").read_bytes())
    content[4:200] = bytes(196)
    (tmp_path / "damaged.parquet").write_bytes(content)
    for table, options, cause in [
        (tmp_path / "damaged.parquet", ["--scheduler", cluster.scheduler_address], "on a worker: Cannot be read"),
        (folder / "parts", ["--scheduler", "nonsense://127.0.0.1"], "Cannot reach a Dask scheduler"),
        (folder / "parts", ["--scheduler", cluster.scheduler_address, "--no-stream"], "cannot go with"),
    ]:
        run = command("cluster", table, "--out", tmp_path / "out", *options)
        assert (run.code, cause in run.err, (tmp_path / "out").exists()) == (2, True, False)
        assert dask.config.get("scheduler", None) is None


def test_a_scheduler_that_goes_away_is_named_as_the_cause(folder):
    small = LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with small, connect(small.scheduler_address):
        runner = opening.Access(distributed=True).runner(Source(location=str(folder / "parts")))
        chunks = iter(runner.chunks)
        next(chunks)
        small.close()
        with pytest.raises(UserError, match="scheduler has gone"):
            list(chunks)


def test_other_methods_label_every_row_of_a_streamed_table(folder, tmp_path):
    options = "--methods", "solids,kmeans", "--no-curves", *OPTIONS
    assert "a sample of" in command("compare", folder / "parts", "--out", tmp_path, *options).err
    compared, held = pd.read_csv(tmp_path / "comparison.csv"), pd.read_csv(folder / "held-parts/labels.csv")
    assert compared.solids.equals(held.cluster)
    assert compared.kmeans.isna().equals(held.cluster.isna())


def test_run_streams_a_large_file(folder, frame):
    recipe = RECIPE.replace(root=RECIPE.root.replace(cut={"assign": "all"}))
    held, model = vic3d.run(recipe, frame), vic3d.run(recipe, folder / "parts")
    assert len(model.result_.table) < 2100
    assert np.array_equal(model.labels_, held.labels_)
    assert np.array_equal(model.query("~cluster(0)"), held.query("~cluster(0)"))
    assert model.summary_.rows.equals(held.summary_.rows)
    with pytest.raises(UserError, match="all rows in memory"):
        model.formula(0)


def test_a_dask_frame_gives_lazy_labels_with_its_index(frame):
    frame = frame.set_axis(frame.index + 5)
    lazy = dd.from_pandas(frame, npartitions=5)
    lazy, frame = lazy[~lazy.tick.between(2400, 4799)], frame[~frame.tick.between(2400, 4799)]
    lazy, frame = lazy.drop(columns="tick"), frame.drop(columns="tick")
    held, model = (SolidClustering().fit(one, sample_weight=one.w) for one in (frame, lazy))
    assert model.reasons_ == held.reasons_
    assert model.labels_.compute().equals(pd.Series(held.labels_, frame.index))
    assert np.array_equal(model.recut(2.0).labels_.compute(), held.recut(2.0).labels_)
    for method in SolidClustering.predict, SolidClustering.density, SolidClustering.project:
        np.testing.assert_array_equal(method(held, lazy).compute(), method(held, frame))
    assert np.array_equal(vic3d.run(RECIPE, lazy).labels_.compute(), vic3d.run(RECIPE, frame).labels_)
    with pytest.raises(UserError, match="Dask Series"):
        SolidClustering().fit(lazy, sample_weight=frame.w)


def test_a_worker_that_is_ended_in_the_middle_of_a_pass_changes_no_label(frame, cluster, tmp_path):
    def fatal(partition):
        """The fourth partition ends its worker the fifth time that it is read."""
        if 7500 in partition.index:
            with (tmp_path / "reads").open("a") as reads:
                print(os.getpid(), file=reads)
            if len((tmp_path / "reads").read_text().split()) == 5:
                os.kill(os.getpid(), signal.SIGKILL)
        return partition

    with Client(cluster) as client:
        model = vic3d.run(RECIPE, dd.from_pandas(frame, npartitions=5).map_partitions(fatal))
        readers = list(map(int, (tmp_path / "reads").read_text().split()))
        assert readers[4] not in [*readers[5:], *client.run(os.getpid).values()]
        assert np.array_equal(model.labels_.compute(), vic3d.run(RECIPE, frame).labels_)


def test_the_sample_is_even_over_chunks_of_any_size_and_knows_the_whole():
    table = table_of({"row": np.arange(100_000), "rare": np.where(np.arange(100_000) == 77_777, 1.5, 0)})
    chunks = Held([table.take(part) for part in np.split(np.arange(100_000), [10, 10, 60_000, 61_000])])
    for expected in None, 100_000, 10:
        sample = sample_of(chunks, 4000, expected)
        rows = sample.numbers("row")
        assert (4000 <= len(rows) <= 4004, (np.diff(rows) > 0).all()) == (True, True)
        assert np.allclose(np.percentile(rows, [25, 50, 75]), [25_000, 50_000, 75_000], atol=3000)
        assert {0, 77_777, 99_999} <= set(rows)
        assert fingerprint(sample) == fingerprint(table) != fingerprint(table.take(np.arange(100_000).clip(1)))


def test_a_table_is_judged_by_its_size_in_memory_and_not_on_disk(tmp_path):
    pd.DataFrame(np.zeros((10_000, 50))).add_prefix("c").to_parquet(tmp_path / "zeros.parquet")
    pd.DataFrame(np.zeros((10_000, 50))).to_csv(tmp_path / "zeros.csv.gz")
    for file in tmp_path.iterdir():
        assert file.stat().st_size < 100_000
        assert 4_000_000 < estimate_size(Source(location=str(file))).bytes < 12_000_000

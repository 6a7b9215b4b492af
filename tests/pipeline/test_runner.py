import numpy as np
import pandas as pd
import pytest

from tests.shapes import blobs, result_of, table_of, two_blobs
from vic3d import UserError
from vic3d.pipeline import LEFT_OUT, NOISE, Runner
from vic3d.recipe import Discard, Level, Merge, Recipe, Split, Step, Style

FIELD = {"bandwidth": 0.7}


def three_blobs():
    """Of 500, 400 and 300 rows; the first two touch."""
    centres = np.repeat([[0, 0, 0], [5.5, 0, 0], [0, 20, 0]], [500, 400, 300], axis=0)
    return centres + np.random.default_rng(0).normal(size=(1200, 3))


def at(x, y):
    return {"x": x, "y": y, "z": 0}


def test_only_the_stages_after_a_change_run_again():
    stages = []
    runner, step = Runner(table_of(blobs()), report=stages.append), Step(field=FIELD)
    runner.run(Recipe(root=step))
    for change, expected in [
        ({}, []),
        ({"cut": {"threshold": 3}}, ["Counting"]),
        ({"field": {"bandwidth": 0.7, "kernel": "soft"}}, ["Summing", "Counting"]),
        ({"field": {"bandwidth": 0.6}}, ["Binning", "Summing", "Counting"]),
        ({"projection": {"method": "pca"}}, ["Projecting", "Binning", "Summing", "Counting"]),
    ]:
        stages.clear()
        runner.run(Recipe(root=(step := step.replace(**change))))
        assert [stage.split()[0] for stage in stages] == expected


@pytest.mark.parametrize("share", [0.04, 0.5, 0.99, 1])
def test_enclosing_a_share(share):
    result = result_of(blobs(rows=30_000), field={"bandwidth": 0.4}, cut={"enclose": share, "min_cluster_size": 1})
    assert np.mean(result.labels >= 0) == pytest.approx(share, abs=0.002)


def test_small_solids_are_noise():
    sizes = [
        leaf.cluster.rows for leaf in result_of(three_blobs(), field=FIELD, cut={"min_cluster_size": 330}).model.leaves
    ]
    assert len(sizes) == 2
    assert min(sizes) >= 330


def test_a_weight_counts_as_copies():
    points, copies = blobs(rows=600), np.random.default_rng(0).integers(4, size=600)
    weighted = result_of(pd.DataFrame(points, columns=list("xyz")).assign(n=copies), field={"weight": "N"})
    assert np.array_equal(np.repeat(weighted.labels, copies), result_of(np.repeat(points, copies, axis=0)).labels)
    with pytest.raises(UserError, match="not negative"):
        result_of(pd.DataFrame(points).assign(n=-1.0), field={"weight": "n"})


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_fractional_weights_add_no_evidence_by_being_large(unit):
    frame = pd.DataFrame(two_blobs(), columns=list("xyz")).assign(w=np.random.default_rng(0).uniform(1, 2, 600) * unit)
    assert len(result_of(frame, field={"weight": "w"}).model.leaves) == 2


def test_a_filter_leaves_rows_out():
    result = result_of(two_blobs(), selection={"where": "x < 4"})
    assert (result.labels[300:] == LEFT_OUT).all()
    assert len(result.model.leaves) == 1
    with pytest.raises(UserError, match="600 rows are left out by the filter"):
        result_of(two_blobs(), selection={"where": "x > 99"})


def test_edits_follow_their_places_when_the_numbers_change():
    edits = Style(place=at(0, 20), name="far", colour="#123456"), Merge(places=(at(0, 20), at(5.5, 0)))
    for bandwidth in (0.5, 0.9):
        result = result_of(three_blobs(), field={"bandwidth": bandwidth}, edits=edits)
        merged = result.model.leaves[0]
        assert (merged.cluster.name, merged.cluster.colour, len(merged.cluster.members)) == ("far", "#123456", 2)
        assert np.array_equal(merged.solid.contains(three_blobs()), result.labels == 0)


def test_discard_split_and_level():
    def labels(*edits):
        return result_of(three_blobs(), field=FIELD, cut={"threshold": 0.3}, edits=edits).labels

    assert labels().max() == 1
    assert (labels(Discard(place=at(0, 20)))[900:] == NOISE).all()
    assert labels(Split(place=at(0, 0))).max() == 2
    raised = labels(Level(place=at(0, 20), threshold=5))
    assert np.array_equal(raised[:900], labels()[:900])
    assert 50 < np.sum(raised == 1) < 200


def test_an_edit_made_in_other_columns_lies_dormant():
    assert len(result_of(three_blobs(), field=FIELD, edits=[Discard(place={"a": 0.0})]).model.leaves) == 3


def test_a_drill_down_clusters_one_cluster_in_other_columns():
    frame = pd.DataFrame(three_blobs(), columns=list("xyz"))
    frame["a"] = np.random.default_rng(1).normal(size=1200) + 10 * (np.arange(1200) % 3 == 0)
    place = result_of(frame, field=FIELD).place(2)
    child = Step(selection={"within": [place]}, projection={"columns": ["a"]}, cut={"assign": "all"})
    result = result_of(frame, field=FIELD, cut={"assign": "all"}, children=[child])
    names = [leaf.cluster.name for leaf in result.model.leaves]
    assert names == ["cluster 0", "cluster 1", "cluster 2 / cluster 0", "cluster 2 / cluster 1"]
    assert len({leaf.cluster.colour for leaf in result.model.leaves}) == 4
    assert result.labels[900:].tolist() == [3, 2, 2] * 100
    ways, which = result.paths
    assert [ways[way] for way in which] == [names[label] for label in result.labels]
    assert np.array_equal(result.model.apply(result.table).labels, result.labels)
    assert np.array_equal(result.nearest, result.labels)

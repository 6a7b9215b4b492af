import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest

import vic3d
from tests.shapes import result_of, two_blobs
from vic3d.core.primitives import sphere
from vic3d.errors import UserError
from vic3d.pipeline.queries import RowsInside, Selector, rows_of_query
from vic3d.recipe import Query, Recipe


@cache
def rows():
    """Two blobs in x, y and z, of which the larger is two in a and b."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(np.vstack([two_blobs(), two_blobs(1)[:200]]), columns=list("xyz"))
    table[["a", "b"]] = random.normal(0, 1, (800, 2)) + 10 * (np.arange(800) % 3 == 0)[:, None]
    table["when"] = pd.date_range("2024-01-01", periods=800)
    table.loc[5, "x"] = np.nan
    return table


@cache
def fitted(drilled=False):
    settings = {"field": {"bandwidth": 0.7}, "cut": {"threshold": 1.0}}
    child = {"selection": {"within": [{"x": 0, "y": 0, "z": 0}]}, "projection": {"columns": ["a", "b"]}, **settings}
    edits = [{"kind": "style", "place": {"x": 8, "y": 8, "z": 8}, "name": "far"}]
    root = {"projection": {"columns": list("xyz")}, "edits": edits, "children": [child] * drilled, **settings}
    return vic3d.run({"root": root}, rows())


def test_text_and_operators_select_the_same_rows():
    model, distance = fitted(), np.linalg.norm(rows()[list("xyz")], axis=1)
    expected = (model.labels_ == 0) & (distance > 1.5)
    assert 0 < expected.sum() < (model.labels_ == 0).sum()
    assert (model.query("cluster(0) - sphere((0, 0, 0), 1.5)") == expected).all()
    assert (model.query(model.solids_[0] - sphere((0, 0, 0), 1.5), rows()[::-1]) == expected[::-1]).all()
    assert (model.query("cluster(0) & ~sphere(radius=1, centre=[0, +0, -0.0]).grow(.5)") == expected).all()


def test_a_cluster_is_found_by_number_name_or_place():
    for which in "1", "'far'", "(8, 8, 8)":
        assert (fitted().query(f"cluster({which})") == (fitted().labels_ == 1)).all()
        assert repr(fitted().solid(f"cluster({which})")) == f"cluster({which})"


def test_a_row_that_is_left_out_is_in_no_complement():
    assert (fitted().query("~cluster(1)") == np.isin(fitted().labels_, [-1, 0])).all()


def test_a_query_takes_an_interval():
    february = (rows().when.dt.strftime("%Y-%m") == "2024-02") & (fitted().labels_ == 0)
    assert (fitted().query("cluster(0)", during=("when", "2024-02-01", pd.Timestamp("2024-03-01"))) == february).all()
    with pytest.raises(UserError, match="start before it stops"):
        fitted().query("cluster(0)", during=("when", "2025-01-01", "2024-01-01"))


def test_drilled_clusters_select_rows_in_their_own_axes():
    model = fitted(drilled=True)
    inner = [number for number, leaf in enumerate(model.model_.leaves) if leaf.step]
    outer = 3 - sum(inner)
    assert len(inner) == 2
    for number in range(3):
        assert (model.query(f"cluster({number})") == (model.labels_ == number)).all()
    upper = (model.labels_ == inner[0]) & (rows().b >= 0) | (model.labels_ == outer)
    assert (model.query(f"cluster({inner[0]}) & half_space((0, 0), (0, 1)) | cluster({outer})") == upper).all()

    mixed = f"(cluster({inner[0]}) | cluster({outer}))"
    for refused in (
        lambda: model.solid(mixed).volume,
        lambda: model.solid(f"grow({mixed}, 1)"),
        lambda: model.query(f"{mixed} - sphere((0, 0, 0), 1)"),
    ):
        with pytest.raises(UserError, match="different axes"):
            refused()
    with pytest.raises(UserError, match="the axes are 2: a, b"):
        model.query(f"cluster({inner[0]}) - sphere((0, 0, 0), 1)")
    pairs = model.pairs()
    assert pairs[pairs.gap.notna()][["cluster", "other_cluster"]].values.tolist() == [inner]


def test_a_recipes_query_belongs_to_a_step():
    result = fitted(drilled=True).result_
    found = rows_of_query(Query(expression="half_space((5, 5), (1, 1))", step=(0,)), result)
    assert (found == (result.step_labels == 0) & (rows().a + rows().b >= 10)).all()
    with pytest.raises(UserError, match="no longer there"):
        rows_of_query(Query(expression="cluster(0)", step=(4,)), result)
    with pytest.raises(UserError, match="name of its own"):
        Recipe.of(queries=[{"expression": "cluster(0)"}] * 2)


def test_a_rough_count_is_close():
    selector, query = Selector(result_of(two_blobs(rows=100_000), field={"bandwidth": 0.5})), "sphere((0, 0, 0), 1)"
    assert selector.count(query, rough=True) == pytest.approx(selector.count(query), rel=0.03)


@pytest.mark.parametrize(
    ("query", "message", "pointed_at"),
    [
        ("cluster(0) - sphare((0, 0, 0), 1)", "Did you mean sphere(centre, radius)", "sphare"),
        ("cluster('né') | cluster(7)", "no cluster 'né'", "cluster('né')"),
        ("cluster(0) | cluster(7)", "0 ('cluster 0'), 1 ('far')", "cluster(7)"),
        ("cluster(0) + cluster(1)", "joined by |", "cluster(0) + cluster(1)"),
        ("cluster(0) and cluster(1)", "joined by |", "cluster(0) and cluster(1)"),
        ("~sphere(0, 0, 0, 1)", "Write sphere(centre, radius)", "sphere(0, 0, 0, 1)"),
        ("sphere((0, 0, 0), 1, space=1)", "Write sphere", "sphere((0, 0, 0), 1, space=1)"),
        ("sphere((0, y, 0), 1)", "expected a number", "y"),
        ("sphere((0, 0, 0), 9**9**9)", "expected a number", "9**9**9"),
        ("sphere((0, 0, 0), -1)", "above 0", "sphere((0, 0, 0), -1)"),
        ("sphere((0, 0, 0), 1", "never closed", "("),
        ("grow(1, cluster(0))", "What grows", "grow(1, cluster(0))"),
        ("cluster(0).mesh", "expected a solid", "cluster(0).mesh"),
        ("print('hello')", "not a solid", "print"),
    ],
)
def test_a_mistake_is_pointed_at(query, message, pointed_at):
    with pytest.raises(UserError) as caught:
        fitted().solid(query)
    said, text, marker = str(caught.value).split("\n")
    assert message in said
    assert text[marker.index("^") : len(marker)] == pointed_at


@pytest.mark.parametrize(
    "query", ["", "(" * 5000, "~" * 5000 + "cluster(0)", "a\0", "\ud800", "-" * 900 + "1", "9" * 9000]
)
def test_nonsense_is_refused(query):
    with pytest.raises(UserError):
        fitted().solid(query)


def test_a_query_runs_no_code(tmp_path):
    write = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for query in write, f"cluster({write})", f"sphere((0, 0, 0), {write}.write('1'))", f"[{write} for _ in 'a']":
        with pytest.raises(UserError):
            fitted().solid(query)
    assert not list(tmp_path.iterdir())


def test_chunks_are_selected_as_the_whole_is_whichever_model_they_are_of():
    inside = RowsInside(query := "grow(cluster(1) - sphere((8, 8, 8), 1), 0.5)")
    for model in fitted(), fitted().recut(2.0):
        chunks = (model.model_.apply(model.result_.table.take(part)) for part in np.split(np.arange(800), 4))
        assert np.array_equal(np.concatenate(list(map(inside, chunks))), model.query(query))


@pytest.mark.parametrize("query", ["spere(1)", f"cluster((0, 0, {'9' * 400}))"], ids=["misspelt", "past any float"])
def test_a_mistake_can_be_sent_back_from_another_process(query):
    with pytest.raises(UserError) as mistake:
        fitted().solid(query)
    assert str(pickle.loads(pickle.dumps(mistake.value))) == str(mistake.value)

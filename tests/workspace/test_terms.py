import numpy as np
import pytest

from tests.shapes import result_of, two_blobs
from vic3d import UserError
from vic3d.pipeline.expressions import parse
from vic3d.pipeline.queries import Gates, Selector, rows_of_query
from vic3d.recipe import Query, Recipe, Step
from vic3d.workspace.terms import solid_of, terms_of

A, B, C = "sphere((0, 0), 2)", "box((0, -1), (3, 1))", "half_space((1, 0), (1, 1))"


@pytest.mark.parametrize(
    ("query", "actions"),
    [
        (f"({A} | {B}) - {C}", ["start", "or", "without"]),
        (f"{A} | {B} - {C}", ["start", "or"]),
        (f"~{A} & {B} | ~{C}", ["start", "complement", "and", "or"]),
        (f"~grow({A}, 1) - ({B} | {C})", ["start", "grow", "complement", "without"]),
    ],
)
def test_a_query_reads_from_the_top_down_and_is_the_same_solid(query, actions):
    solid, points = parse(query, None), np.random.default_rng(0).uniform(-4, 4, (500, 2))
    terms = terms_of(solid)
    assert [term.action for term in terms] == actions
    assert np.array_equal(parse(repr(solid_of(terms)), None).contains(points), solid.contains(points))


def test_a_cluster_called_by_its_peak_outlasts_other_settings_and_a_drill_down():
    points = two_blobs()
    first = result_of(points, field={"bandwidth": 0.7})
    query, own = repr(Gates(first.model).at_peak(1)), first.labels == 1
    drill = {"selection": {"within": [first.place(1)]}, "field": {"bandwidth": 0.2}}
    assert np.array_equal(Selector(result_of(points, field={"bandwidth": 0.7}, children=[drill])).rows(query), own)
    higher = Selector(result_of(points, field={"bandwidth": 0.9}, cut={"enclose": 0.5})).rows(query)
    assert 100 < higher.sum() == (higher & own).sum()


def test_a_query_is_refused_in_other_axes():
    query = Query(expression="sphere((0, 0, 0), 3)", axes=("x", "y", "z"))
    assert rows_of_query(query, result_of(two_blobs())).sum() > 250
    with pytest.raises(UserError, match="made along x, y, z, but the axes are now z, y, x"):
        rows_of_query(query, result_of(two_blobs(), projection={"columns": ["z", "y", "x"]}))


def test_queries_stay_with_their_steps_when_another_is_removed():
    paths = {"root": (), "first": (0,), "gone": (1,), "below": (1, 0), "later": (2,), "below later": (2, 0)}
    queries = [Query(name=name, expression=A, step=path) for name, path in paths.items()]
    recipe = Recipe(root=Step(children=[Step(children=[Step()])] * 3), queries=queries).without_step((1,))
    assert {one.name: one.step for one in recipe.queries} == {
        "root": (),
        "first": (0,),
        "later": (1,),
        "below later": (1, 0),
    }
    assert len(recipe.root.children) == 2

import numpy as np
import pandas as pd
import pytest

from tests.shapes import result_of, table_of, two_blobs
from vic3d import UserError
from vic3d.pipeline.columns import choose_columns
from vic3d.recipe import ProjectionSettings


def measured(*names):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(200, len(names))), columns=names)


def chosen(frame, **settings):
    return choose_columns(table_of(frame), ProjectionSettings(**settings), None)


@pytest.mark.parametrize(
    "axes",
    [
        ("x", "y", "z"),
        ("X [nm]", "Y [nm]"),
        ("xnm", "ynm", "znm"),
        ("Position X", "Position Y", "Position Z"),
        ("centroid_x", "centroid_y"),
        ("PC1", "PC2", "PC3"),
        ("UMAP_1", "UMAP_2"),
        ("longitude", "Latitude", "depth"),
    ],
)
def test_coordinates_come_first(axes):
    columns = chosen(measured("mass", *axes[::-1], "size", "PC10"))
    assert [one.column for one in columns.inputs] == list(axes)


def test_what_is_no_measurement_is_left_out_with_its_reason():
    random = np.random.default_rng(0)
    frame = measured("width", "humid", "reaction time", "CustomerID", "e_width", "Time").assign(
        n=random.permutation(200),
        paid=random.integers(2, size=200),
        grade=random.integers(4, size=200),
        same=3,
        rare=[1.5, 2.5] + [np.nan] * 198,
        note="a",
        day=pd.date_range("2024-01-01", periods=200),
    )
    assert chosen(frame, exclude=("HUMID",)).reasons == {
        "humid": "excluded",
        "CustomerID": "an identifier",
        "e_width": "an error estimate",
        "Time": "a time",
        "n": "a counter",
        "paid": "a flag",
        "grade": "few whole values",
        "same": "constant",
        "rare": "mostly missing",
        "note": "text",
        "day": "a date",
    }


def test_scores_are_used_when_they_are_all_there_is():
    frame = pd.DataFrame(np.random.default_rng(0).integers(4, size=(200, 5)), columns=[*"abcd", "class"])
    assert chosen(frame).reasons == {"class": "a class code"}


def test_skewed_amounts_get_a_logarithm_unless_the_user_says_otherwise():
    frame = np.exp(1.5 * measured("a", "b", "c")).assign(b=lambda f: f.b.round(), d=measured("d") + 50)
    kinds = [one.transform and one.transform.kind for one in chosen(frame, transforms={"c": {"kind": "none"}}).inputs]
    assert kinds == ["log", "asinh", None, None]


def test_a_named_text_column_becomes_indicators():
    frame = measured("a").assign(kind=["cat", "dog", "eel", None] * 50)
    result = result_of(frame, projection={"columns": ("a", "kind")})
    assert [one.name for one in result.model.inputs] == ["a", "kind=cat", "kind=dog", "kind=eel"]
    assert len(result.model.leaves) == 3
    assert (result.labels[3::4] == -2).all()
    with pytest.raises(UserError, match="200 different texts"):
        chosen(measured("a").assign(kind=[f"row {row}" for row in range(200)]), columns=("kind",))


def test_transformed_axes_are_in_the_transformed_units():
    points = 10 ** two_blobs()
    result = result_of(
        points, projection={"transforms": {"x": {"kind": "log"}, "y": {"kind": "asinh", "cofactor": 150}}}
    )
    assert result.model.projection.axes == ("log10(x)", "asinh(y / 150)", "z")
    assert np.allclose(
        result.points, np.column_stack([np.log10(points[:, 0]), np.arcsinh(points[:, 1] / 150), points[:, 2]])
    )


def test_degrees_count_as_kilometres_beside_a_depth():
    frame = pd.DataFrame(two_blobs() * [0.01, 0.01, 1] + [60, 10, 30], columns=["lat", "lon", "depth"])
    longitude, latitude, depth = result_of(frame).model.field_tree.grid.bandwidth
    assert (longitude / latitude, depth / latitude) == pytest.approx((2, 111.2), rel=0.01)


def test_columns_in_unlike_units_are_weighed_alike():
    frame = pd.DataFrame(two_blobs() * [1, 1, 0], columns=list("abc")).assign(c=1e5 * np.sin(np.arange(600)))
    assert len(result_of(frame).model.leaves) == 2


def test_a_logarithm_shares_no_unit_with_plain_columns():
    points = two_blobs() + 100
    result = result_of(points, projection={"transforms": {"x": {"kind": "log"}}})
    in_spreads = result.model.field_tree.grid.bandwidth / result.points.std(axis=0)
    assert in_spreads == pytest.approx(in_spreads[0], rel=0.01)

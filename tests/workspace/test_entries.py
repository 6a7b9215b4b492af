import pytest

from vic3d.comparison.plan import planned
from vic3d.errors import UserError
from vic3d.recipe import Recipe
from vic3d.workspace import entries

CENTRES = [[0.0, 0.0], [1.0, 1.0], [2.0, 0.0]]


@pytest.mark.parametrize(
    ("method", "before", "change", "after"),
    [
        ("ward", {"clusters": 3}, {"cut_distance": 2.0}, {"clusters": None}),
        ("ward", {"cut_distance": 2.0}, {"clusters": 3}, {"cut_distance": None}),
        ("qt", {"diameter": 2.0}, {"clusters": 3}, {"diameter": None}),
        ("kmeans", {"clusters": 3, "centres": CENTRES}, {"choose_by": "elbow"}, {"clusters": None, "centres": None}),
        ("kmeans", {"centres": CENTRES}, {"clusters": 2}, {"centres": CENTRES[:2]}),
        ("kmeans", {"centres": CENTRES}, {"start": "random"}, {"centres": None}),
        ("kmeans", {"centres": CENTRES}, {"on": "projection"}, {"centres": None}),
        ("kmeans", {"centres": CENTRES}, {"seed": 4}, {"centres": CENTRES}),
        ("fuzzy", {"memberships": "random"}, {"centres": CENTRES}, {"memberships": None}),
    ],
)
def test_the_latest_parameter_takes_back_those_in_its_way(method, before, change, after):
    recipe = entries.with_parameters(planned(Recipe(), method, before), method, **change)
    entry = recipe.comparison.entry(method)
    assert (change | after).items() <= (entry.parameters | {"on": entry.on}).items()


def test_removing_the_exported_method_goes_back_to_the_solids():
    recipe = planned(Recipe(), "kmeans,em", exported="em")
    assert entries.without_entry(recipe, "kmeans").exports_other_method
    assert not entries.without_entry(recipe, "em").exports_other_method


def test_a_truth_that_was_mixed_into_the_view_holds_up_no_other_change():
    recipe = planned(Recipe(), "kmeans", truth="region")
    mixed = recipe.replace(root=recipe.root.replace(projection={"columns": ["x", "region"]}))
    changed = entries.with_parameters(entries.with_method(mixed, "em"), "kmeans", clusters=4)
    assert (changed.comparison.entry("kmeans").parameters["clusters"], changed.comparison.truth) == (4, "region")
    with pytest.raises(UserError, match="truth"):
        entries.with_settings(changed, truth="x")

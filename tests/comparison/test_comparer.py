import threading

import numpy as np
import pandas as pd
import pytest

from vic3d.comparison import tables
from vic3d.comparison.child import CancelledError, Child
from vic3d.comparison.comparer import Comparer
from vic3d.comparison.extending import labels_for
from vic3d.comparison.own_fields import OwnFields
from vic3d.comparison.plan import planned
from vic3d.comparison.proposing import enclosing_level
from vic3d.errors import UserError
from vic3d.pipeline import Runner
from vic3d.pipeline.chunks import Streamed
from vic3d.readers import from_frame
from vic3d.recipe import FieldSettings, ProjectionSettings, Recipe, Step
from vic3d.storage.recipes import load_recipe, save_recipe

CENTRES = np.array([[0, 0, 0], [9, 0, 4], [0, 9, 9]])
SIZES = [300, 250, 200]
UNITS = np.array([1, 1000, 0.01])
TRUTH = np.repeat([0, 1, 2], SIZES)
POINTS = np.random.default_rng(0).normal(size=(750, 3)) + CENTRES[TRUTH]
MISSING = [5, 400]


@pytest.fixture(scope="module")
def child():
    with Child() as child:
        yield child


def uneven():
    """Three blobs in columns of very different units, two rows with a gap, and the classes as plain numbers."""
    frame = pd.DataFrame(POINTS * UNITS + [50, 0, 0], columns=["a", "b", "c"]).assign(answer=TRUTH * 1.5)
    frame.loc[MISSING, "b"] = np.nan
    return frame


def wide():
    return pd.DataFrame(np.hstack([POINTS, np.random.default_rng(1).normal(size=(750, 3)) + POINTS]) * 7).add_prefix(
        "m"
    )


def compare(child, frame, methods, parameters=None, recipe=None, **settings):
    recipe = planned(recipe or Recipe(), methods, parameters, **settings)
    return Comparer(Runner(from_frame(frame)), child).run(recipe)


@pytest.fixture(scope="module")
def comparison(child):
    return compare(child, uneven(), "solids,kmeans,em,fuzzy,dbscan,ward", {"playback": True}, truth="answer")


def test_the_fields_proposals_let_every_method_find_the_blobs(comparison):
    scores = tables.scores(comparison)
    assert scores["clusters"] == [3] * 6
    assert min(scores["adjusted_rand"]) > 0.9
    assert dict(comparison["dbscan"].fit.used).keys() == {"radius", "min_points"}
    assert "the field's peaks" in comparison["kmeans"].fit.notes[0]


def test_the_truth_is_never_clustered(comparison):
    assert comparison.result.model.columns == ["a", "b", "c"]
    chosen = Recipe(root=Step(projection=ProjectionSettings(columns=("a", "Answer"))))
    with pytest.raises(UserError, match="cannot be one of the columns"):
        planned(chosen, truth="answer")


def test_rows_left_out_are_so_for_every_method(comparison):
    for outcome in comparison.outcomes.values():
        assert np.flatnonzero(outcome.labels == -2).tolist() == MISSING
    assert np.flatnonzero(np.isnan(comparison["fuzzy"].confidence)).tolist() == MISSING
    assert sum(tables.contingency(comparison)["rows"]) == 6 * 748


def test_centres_and_ellipsoids_are_in_the_axes_units(comparison):
    view, outcome = comparison.result.model.projection, comparison["em"]
    for number, (centre, half_axes) in enumerate(zip(outcome.centres(view), outcome.ellipsoids(view), strict=True)):
        own = comparison.result.points[outcome.labels == number]
        assert centre / UNITS == pytest.approx(own.mean(axis=0) / UNITS, abs=0.01)
        assert (half_axes / UNITS).T @ (half_axes / UNITS) == pytest.approx(np.cov((own / UNITS).T), abs=0.02)


@pytest.mark.parametrize("on", ["columns", "projection"])
def test_centres_and_placed_centres_pass_through_a_projection(child, on):
    comparison = compare(child, wide(), "kmeans", on=on, clusters=3)
    view, outcome = comparison.result.model.projection, comparison["kmeans"]
    assert outcome.fit.centres.shape == (3, 6 if on == "columns" else 3)
    means = np.array([comparison.result.points[outcome.labels == number].mean(axis=0) for number in range(3)])
    assert outcome.centres(view) == pytest.approx(means, abs=1e-6)
    assert outcome.space.to_axes(outcome.space.from_axes(means, view), view) == pytest.approx(means, abs=1e-6)


def test_scale_none_leaves_the_points_as_they_are(child):
    recipe = Recipe(root=Step(projection=ProjectionSettings(scale="none")))
    comparison = compare(child, wide(), "kmeans", recipe=recipe)
    assert np.array_equal(comparison["kmeans"].space.points, wide().to_numpy())
    assert not comparison.notes


def test_playback_ends_at_the_result(comparison):
    view = comparison.result.model.projection
    for name in ("kmeans", "em", "fuzzy"):
        outcome = comparison[name]
        assert np.array_equal(outcome.labels_at(outcome.iterations - 1), outcome.labels)
        assert np.array_equal(outcome.labels_at(-1, np.array([5, 700])), outcome.labels[[5, 700]])
        assert outcome.centres(view, outcome.iterations - 1) == pytest.approx(outcome.centres(view))


def test_a_dragged_cut_is_reproduced_by_its_settings(child, comparison):
    moved = comparison.with_outcome(comparison["ward"].cut(distance=3.0))
    assert len(moved.solids("ward")) == moved["ward"].fit.n_clusters != 3
    recipe = Recipe(root=comparison.result.model.step, comparison=moved.settings)
    assert np.array_equal(compare(child, uneven(), "ward", recipe=recipe)["ward"].labels, moved["ward"].labels)
    assert np.array_equal(moved["ward"].rows_under(2 * 748 - 2), np.setdiff1d(range(750), MISSING))


def test_colours_follow_the_rows_and_disputes_are_where_they_differ(comparison):
    colours = [
        np.array([*comparison.colours[name], "", "noise"])[one.labels] for name, one in comparison.outcomes.items()
    ]
    assert np.array_equal((np.array(colours) != colours[0]).any(axis=0), comparison.disputed())
    assert comparison.disputed().mean() < 0.1


def test_the_shared_level_encloses_as_many_rows_as_the_main_result(comparison):
    result = comparison.result
    assert np.sum(result.density >= enclosing_level(result)) == np.sum(result.solid_labels >= 0)


@pytest.mark.parametrize("name", ["kmeans", "fuzzy"])
def test_a_solid_is_cut_from_the_field_of_its_own_rows(child, name):
    """Against the exact sum, with more clusters than blobs so that neighbours' rows would show, and with weights."""
    frame = pd.DataFrame(POINTS, columns=["x", "y", "z"]).assign(w=np.arange(750) % 3)
    recipe = Recipe(root=Step(field=FieldSettings(bandwidth=0.8, weight="w")))
    comparison = compare(child, frame, name, recipe=recipe, clusters=5)
    outcome = comparison[name]
    shares = np.eye(5)[outcome.labels] if outcome.memberships is None else outcome.memberships
    for threshold in (2.0, 0.5):
        for number, solid in enumerate(comparison.solids(name, threshold)):
            squares = np.square(solid.vertices[:, None] - POINTS).sum(axis=2)
            exact = np.exp(-squares / 1.28) @ (shares[:, number] * frame.w) / (2 * np.pi * 0.64) ** 1.5
            assert np.median(exact) == pytest.approx(threshold, rel=0.08)
    assert comparison.solids(name, 1e6) == [None] * 5
    assert comparison.solids(name, 1e-4)[0].volume > comparison.solids(name, 0.5)[0].volume


def test_solids_follow_another_projection_without_a_new_fit(comparison):
    step = comparison.result.model.step
    turned = step.replace(projection=step.projection.replace(method=((0, 1), (0, 0), (1, 0))))
    result = Runner(comparison.result.table).run(Recipe(root=turned))
    outcome, rows = comparison["kmeans"], np.flatnonzero(result.used)[::2]
    solids = OwnFields(result, rows, outcome.labels[rows]).solids(enclosing_level(result))
    centres = outcome.centres(result.model.projection)
    assert [solid.contains(centres).tolist() for solid in solids] == np.eye(3, dtype=bool).tolist()


def test_one_method_failing_leaves_the_others(child):
    comparison = compare(child, uneven(), "cocluster,kmeans", {"column_clusters": 9}, truth="answer")
    assert list(comparison.outcomes) == ["kmeans"]
    assert "9 column_clusters of 3" in tables.scores(comparison)["error"][0]
    with pytest.raises(UserError, match="cocluster has no result"):
        comparison["cocluster"]


def test_cancelling_keeps_finished_fits_and_only_changed_ones_run_again(child):
    stages = []

    def report(stage):
        stages.append(stage)
        if stages.count("Running ward") == 1 and stage == "Running ward":
            canceller = threading.Thread(target=comparer.cancel)
            canceller.start()
            canceller.join()

    comparer, recipe = Comparer(Runner(from_frame(wide()), report=report), child), planned(Recipe(), "kmeans,ward")
    with pytest.raises(CancelledError):
        comparer.run(recipe, scores=False)
    comparer.run(recipe, scores=False)
    comparer.run(planned(recipe, threshold=0.1, exported="ward"), scores=False)
    assert [stage for stage in stages if "Running" in stage] == ["Running kmeans", "Running ward", "Running ward"]


def test_curves_mark_their_choices(child):
    comparer = Comparer(Runner(from_frame(wide())), child)
    counts = pd.DataFrame(tables.counts(comparer.with_curves(comparer.run(planned(Recipe(), "solids,kmeans")))))
    chosen = counts[counts.chosen]
    assert dict(zip(chosen.criterion, chosen.clusters, strict=True)) == {"peaks": 3, "silhouette": 3, "elbow": 3}


def test_a_saved_recipe_holds_the_whole_comparison(tmp_path):
    parameters = {"seed": "7", "medians": {"distance": "manhattan", "on": "projection", "centres": np.eye(3)}}
    recipe = planned(Recipe(), ["kmeans", "medians=kmeans"], parameters, clusters=3, exported="medians")
    save_recipe(recipe, tmp_path / "recipe.json")
    assert planned(load_recipe(tmp_path / "recipe.json")) == recipe
    plain, medians = recipe.comparison.entries
    assert (plain.parameters["seed"], plain.parameters["distance"], medians.on) == (7, "euclidean", "projection")


@pytest.mark.parametrize(
    ("methods", "parameters", "settings", "message"),
    [
        ("kmean", {}, {}, "no method 'kmean'"),
        ("kmeans,kmeans", {}, {}, "twice"),
        ("solids=kmeans", {}, {}, "kept for"),
        (" , ", {}, {}, "at least one"),
        ("kmeans,ward", {"distance": "cosine"}, {}, "ward cannot use the cosine"),
        ("kmeans", {"radius": 2}, {}, "has a parameter 'radius'"),
        ("kmeans", {"dbscan": {"radius": 2}}, {}, "dbscan, which is not among"),
        ("solids", {"solids": {"radius": 2}}, {}, "solids has no parameter"),
        ("kmeans", {}, {"exported": "em"}, "em cannot be exported"),
        ("kmeans", {}, {"clusters": 0}, "clusters cannot be 0"),
        ("kmeans", {}, {"step": (1,)}, "no longer in the recipe"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(methods, parameters, settings, message):
    with pytest.raises(UserError, match=message):
        planned(Recipe(), methods, parameters, **settings)


def test_a_streamed_tables_other_rows_get_labels_and_its_solids_the_right_density(child):
    whole = from_frame(uneven())
    chunks = Streamed(lambda: (whole.take(rows) for rows in np.array_split(np.arange(750), 3)))
    recipe = planned(Recipe(), "kmeans,em,fuzzy-noise,ward", truth="answer")
    comparison = Comparer(Runner(whole.take(np.arange(1, 750, 2)), chunks), child).run(recipe, scores=False)
    everything = comparison.result.model.apply(whole)
    for name, outcome in comparison.outcomes.items():
        labels = labels_for(comparison, name, everything)
        assert np.array_equal(labels[1::2], outcome.labels)
        assert np.flatnonzero(labels == -2).tolist() == MISSING
        assert np.mean(labels == TRUTH) > 0.95
    totals = [solid.solids.field_tree.field.counts.total for solid in comparison.solids("kmeans")]
    assert totals == pytest.approx(SIZES, rel=0.02)

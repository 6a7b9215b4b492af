from itertools import combinations_with_replacement

import numpy as np
import pytest

from tests.shapes import table_of
from vic3d.analysis.profile import Profile
from vic3d.analysis.rules import rule_for
from vic3d.pipeline.where import rows_where


def measured(rule, columns, labels, cluster):
    """Precision and recall, by running the rule as a filter."""
    meets, inside = rows_where(rule.text, table_of(columns)) & (labels >= -1), labels == cluster
    return (meets & inside).sum() / meets.sum(), (meets & inside).sum() / inside.sum()


def test_columns_come_most_telling_first_with_their_direction():
    random, labels = np.random.default_rng(0), np.repeat([0, 1, 2], 500)
    columns = {
        "idle": random.normal(size=1500),
        "step": 10 * labels + random.normal(size=1500),
        "empty": labels * np.nan,
    }
    columns["wide"] = np.where(labels == 0, random.choice([-9, 9], 1500), 0) + 3 * random.normal(size=1500)
    profile = Profile.of(labels, columns.items(), [("kind", ["a", "b"], (labels > 0).astype(int))])
    assert [profile.traits(cluster)[0].direction for cluster in range(3)] == ["lower", "middling", "higher"]
    assert [trait.column for trait in profile.traits(0)] == ["step", "kind", "wide", "idle"]
    step, kind, wide, _ = profile.traits(0)
    assert (kind.category, kind.inside, kind.outside, wide.direction) == ("a", 1, 0, "extreme")
    assert step.inside[2] == pytest.approx(np.median(columns["step"][:500]), abs=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_strength_and_rule_match_a_search_of_every_range(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(-2, 2, 80)
    values = np.where(random.random(80) < 0.1, np.nan, np.rint(random.normal(3 * labels, 2)))
    inside, outside = labels == 0, np.isin(labels, [-1, 1])
    known = ~np.isnan(values)
    ranges = [
        (low <= values) & (values <= high) for low, high in combinations_with_replacement(np.unique(values[known]), 2)
    ]
    profile = Profile.of(labels, [("v", values)])
    assert profile.traits(0)[0].strength == pytest.approx(
        max(abs(held[inside & known].mean() - held[outside & known].mean()) for held in ranges)
    )
    rule = rule_for(profile, 0)
    assert (rule.precision, rule.recall) == pytest.approx(measured(rule, {"v": values}, labels, 0))
    best = max(2 * held[inside].sum() / (held[inside | outside].sum() + inside.sum()) for held in ranges)
    assert 2 / (1 / rule.precision + 1 / rule.recall) == pytest.approx(best)


@pytest.mark.parametrize("names", [("a", "b"), ("CD4 (%)", "3"), ("not", "a`b")])
def test_a_box_is_found_in_round_numbers_and_runs_as_a_filter(names):
    first, second, idle = np.random.default_rng(0).uniform(0, 10, (3, 3000))
    labels = np.where((first > 2) & (first < 4.5) & (second > 7), 0, -1)
    columns = {names[0]: first, names[1]: second, "idle": idle}
    profile = Profile.of(labels, columns.items())
    rule = rule_for(profile, 0)
    assert measured(rule, columns, labels, 0) == (rule.precision, rule.recall) == (1, 1)
    bare = rule.text.replace("`", "").replace('"', "")
    assert bare == f"{names[0]} between 2 and 4.5 and {names[1]} >= 7".replace("`", "")
    assert "and 4.5" not in rule_for(profile, 0, columns=names[1:]).text


def test_a_sample_keeps_a_rare_cluster_and_its_true_precision():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [300_000, 20_000, 40])
    columns = {"v": random.normal(np.array([0, 3, 50])[labels]) + 5e6}
    profile = Profile.of(labels, columns.items())
    assert (profile.sampled, len(profile.labels) < 25_000) == (True, True)
    for cluster in (1, 2):
        rule = rule_for(profile, cluster)
        assert (rule.precision, rule.recall) == pytest.approx(measured(rule, columns, labels, cluster), abs=0.04)


def test_weights_count_as_repeats():
    random = np.random.default_rng(0)
    labels, weights = random.integers(2, size=200), random.integers(4, size=200)
    values = random.normal(labels)
    weighted = Profile.of(labels, [("v", values)], weights=weights)
    repeated = Profile.of(labels.repeat(weights), [("v", values.repeat(weights))])
    assert (weighted.traits(1), rule_for(weighted, 1)) == (repeated.traits(1), rule_for(repeated, 1))


@pytest.mark.parametrize("labels", [[0, 0, 0], [1, 1, -1], [-2, -2, -2]])
def test_nothing_is_said_of_a_cluster_that_is_all_rows_or_none(labels):
    profile = Profile.of(np.array(labels), [("v", np.arange(3.0))], [("kind", ["a"], np.zeros(3, int))])
    assert (profile.traits(0), rule_for(profile, 0)) == ([], None)

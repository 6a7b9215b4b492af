import subprocess
import sys

import numpy as np
import pytest

from tests.methods.shapes import blobs, rand_index
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.proposal import Proposal
from vic3d.comparison.run import run_method
from vic3d.errors import UserError

PEAKS = np.array([[0.0, 0], [10, 0], [0, 10]])
POINTS, TRUTH = blobs(PEAKS, [70, 60, 50])
PROPOSAL = Proposal(clusters=3, centres=PEAKS, radius=1.5, min_points=4, bandwidth=0.9, kernel="soft")


def test_the_catalogue_loads_no_numerical_library():
    code = "import sys, vic3d.comparison.catalogue; print({'numpy', 'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_parameter_is_described_for_the_forms():
    for method in METHODS.values():
        assert all(field.description for field in method.parameters.model_fields.values()), method.name


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("kmean", {}, "no method 'kmean'.*kmeans"),
        ("kmeans", {"radius": 1}, "kmeans has no parameter 'radius'"),
        ("ward", {"distance": "manhattan"}, "ward cannot use the manhattan distance"),
        ("kmeans", {"choose_by": "bic"}, "kmeans cannot choose its clusters by bic"),
        ("kmeans", {"choose_by": "peaks"}, "cannot be chosen by peaks"),
        ("kmeans", {"clusters": 500}, "500 clusters of 180 different rows"),
        ("kmeans", {"centres": [[1, 2, 3]]}, "3 coordinates, and the rows 2"),
        ("kmeans", {"centres": PEAKS, "clusters": 2}, "too many"),
        ("kmeans", {"start": "peaks", "clusters": 2}, "no peaks"),
        ("fuzzy", {"fuzzifier": 1}, "fuzzifier cannot be 1"),
        ("fuzzy", {"memberships": [[1, 0]]}, "180 rows by 2"),
        ("single", {"clusters": 2, "cut_distance": 1}, "not both"),
        ("cocluster", {"clusters": 2, "column_clusters": 3}, "of 2 columns"),
    ],
)
def test_mistakes_are_named(name, values, message):
    with pytest.raises(UserError, match=message):
        run_method(name, POINTS, values)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e200])
def test_values_that_no_distance_can_hold_are_refused(value):
    with pytest.raises(UserError, match="Filter out"):
        run_method("kmeans", np.vstack([POINTS, [value, 0]]), {"clusters": 2})


@pytest.mark.parametrize("name", METHODS)
def test_the_fields_proposal_is_all_that_a_method_needs(name):
    assert rand_index(TRUTH, run_method(name, POINTS, proposal=PROPOSAL).labels) > 0.9


def test_proposals_fill_only_what_is_open_and_are_reported():
    def used(name, **values):
        return dict(run_method(name, POINTS, values, PROPOSAL).used)

    assert used("dbscan") == {"radius": 1.5, "min_points": 4}
    assert "radius" not in used("dbscan", radius=2)
    assert used("dbscan", distance="cosine")["radius"] < 1
    assert used("denclue")["bandwidth"] == 0.9
    assert used("kmeans") == {"clusters": 3}
    assert used("kmeans", clusters=2) == {}


@pytest.mark.parametrize("clusters", [2, 3, 5])
def test_the_peaks_start_as_many_centres_as_they_can(clusters):
    start = run_method("kmeans", POINTS, {"clusters": clusters, "playback": True}, PROPOSAL).playback.centres[0]
    assert len(start) == clusters
    assert set(map(tuple, PEAKS[:clusters])) <= set(map(tuple, start))


def test_past_its_limit_a_method_gets_a_sample():
    points, truth = blobs(PEAKS, 2100)
    result = run_method("average", points, {"clusters": 3})
    assert rand_index(truth, result.labels) > 0.99
    assert "sample of 6,000 of the 6,300 rows" in result.notes[0]

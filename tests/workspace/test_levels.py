import numpy as np
import pytest

from tests.shapes import blobs, result_of
from vic3d.workspace.frame import Frame
from vic3d.workspace.levels import Levels, stems_of


def test_each_level_foretells_the_cut_there():
    levels = Levels.of(Frame.of(result_of(blobs(), field={"bandwidth": 0.5})))
    assert levels.shares.sum() == pytest.approx(1)
    for at in (10, 35, 60, 80):
        cut = Frame.of(result_of(blobs(), field={"bandwidth": 0.5}, cut={"threshold": levels.edges[at]}))
        assert (levels.clusters[at], levels.enclosed[at]) == pytest.approx((len(cut.clusters), cut.enclosed))


def test_the_stems_hold_every_cluster_and_no_lines_cross():
    frame = Frame.of(result_of(blobs(rows=5000, count=12), field={"bandwidth": 0.5}))
    stems, cut = stems_of(frame), frame.clusters.cut
    assert set(cut.tree.summit[cut.branches]) <= {stem.basin for stem in stems}
    joined = [(index, stem) for index, stem in enumerate(stems) if stem.joins is not None]
    assert len(joined) > 3
    for index, stem in joined:
        assert stems[stem.joins].peak >= stem.peak >= stem.bottom
        assert np.all([other.bottom >= stem.bottom for other in stems[stem.joins + 1 : index]])

import numpy as np
import pandas as pd
import pytest

from tests.shapes import result_of
from vic3d import SolidClustering, UserError
from vic3d.pipeline.times import windows_of
from vic3d.recipe import Timeline


def moving(*paths, seed=0, rows=300):
    """A blob for each path: its x in every frame, None while it is away."""
    random = np.random.default_rng(seed)
    parts = [
        pd.DataFrame(random.normal((x, 0, 0), 1, (rows, 3)), columns=list("xyz")).assign(frame=frame, blob=blob)
        for blob, path in enumerate(paths)
        for frame, x in enumerate(path)
        if x is not None
    ]
    return pd.concat(parts, ignore_index=True)


def followed(table, **settings):
    return SolidClustering(bandwidth=0.7, **settings).fit(table[list("xyz")]).tracks("frame", 1, X=table)


def kinds(tracks):
    return [event.kind for event in tracks.events]


@pytest.mark.parametrize("seed", range(3))
def test_two_drifting_blobs_that_merge_give_two_tracks_and_one_merge(seed):
    path = np.maximum(np.arange(8.0, -3, -0.75), 0)
    table = moving(path, -path, seed=seed)
    tracks = SolidClustering().fit(table[list("xyz")]).tracks("frame", X=table)
    assert (len(tracks), kinds(tracks)) == (2, ["birth", "birth", "merge"])
    early = (table.frame < 6) & (tracks.labels >= 0)
    assert len(set(zip(table.blob[early], tracks.labels[early], strict=True))) == 2
    assert pd.DataFrame(tracks.table()).groupby("track").colour.nunique().tolist() == [1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_blobs_that_pass_through_each_other_keep_their_identities(seed):
    path = np.arange(-7.0, 8)
    tracks = followed(moving(path, -path, seed=seed))
    assert (len(tracks), kinds(tracks)) == (2, ["birth", "birth", "merge", "split"])
    for _, track in pd.DataFrame(tracks.table()).groupby("track"):
        assert track.centre_x.iloc[-1] == pytest.approx(-track.centre_x.iloc[0], abs=0.3)


def test_births_splits_and_ends():
    tracks = followed(moving([0, 0, -2.5, -4, -4], [0, 0, 2.5, 4, 4], [None, 50, 50, None, None]))
    events = pd.DataFrame(tracks.event_table()).fillna(-1)[["window", "event", "track", "other_track"]]
    assert events.values.tolist() == [[0, "birth", 0, -1], [1, "birth", 1, -1], [2, "split", 2, 0], [2, "end", 1, -1]]


def test_a_track_outlasts_speed_a_missed_window_and_a_window_without_rows():
    tracks = followed(moving([0, 6, 12, None, 24, 30], [90, None, 90, None, 90, 90]), enclose=0.8)
    assert kinds(tracks) == ["birth", "birth"]
    assert tracks.frames[3].model is None


def test_a_window_is_the_clustering_of_its_rows_and_shares_the_wholes_axes():
    table = moving([0, 2, 4], [9, 9, 9]).assign(w=lambda table: table.x * 2 + table.y**2)
    model = SolidClustering(bandwidth=0.3, threshold=20).fit(table[list("xyzw")])
    frame = model.tracks("frame", 1, X=table).frames[1]
    applied = frame.model.apply(model._apply(table).table)
    assert np.array_equal(applied.labels[frame.rows], frame.labels)
    assert (applied.labels[table.frame != 1] == -2).all()
    assert np.array_equal(applied.points[frame.rows], model.project(table)[frame.rows])
    alone = result_of(applied.points[frame.rows], field={"bandwidth": 0.3}, cut={"threshold": 20})
    assert np.mean((alone.labels >= 0) == (frame.labels >= 0)) > 0.97


def test_dates_take_lengths_with_units():
    table = moving([0, 1, 2, 3])
    table["frame"] = pd.Timestamp("2024-02-26 09:30") + pd.to_timedelta(7 * table.frame, unit="D")
    model = SolidClustering(bandwidth=0.7).fit(table[list("xyz")])
    found = model.tracks("frame", "2w", "7d", X=table).table()
    assert found["start"] == ["2024-02-26", "2024-03-04", "2024-03-11"]
    assert found["stop"][-1] == "2024-03-25"
    for arguments, message in (
        (("frame", 7), "needs a unit"),
        (("frame", "1s"), "the most is"),
        (("when",), "no column"),
    ):
        with pytest.raises(UserError, match=message):
            model.tracks(*arguments, X=table)


@pytest.mark.parametrize(
    ("times", "width", "even"),
    [
        (np.repeat(np.arange(96.0), 100), "auto", True),
        (np.repeat(np.arange(30) / 10, 300), 0.1, True),
        (np.repeat(np.arange(12) / 10, 300), "auto", True),
        (np.repeat(np.arange(12) * 0.1, 300), "auto", True),
        (np.repeat(np.arange(12) / 30, 300), "auto", True),
        (np.sort(np.random.default_rng(0).uniform(1.7e9, 1.8e9, 9000)), "auto", False),
        (np.full(50, 3.0), "auto", True),
    ],
)
@pytest.mark.parametrize("dated", [False, True])
def test_every_time_is_in_exactly_one_window(times, width, even, dated):
    windows = windows_of(Timeline(column="t", width=width), times, dated)
    inside = np.array([(window.start <= times) & (times < window.stop) for window in windows])
    assert (inside.sum(axis=0) == 1).all()
    assert len(windows) <= 30
    assert not even or np.ptp(inside.sum(axis=1)) == 0


@pytest.mark.parametrize(("times", "settings"), [([1.7e18], {}), ([1.0, 2.0, 3.0], {"width": 3, "stride": 1e12})])
def test_rounding_does_not_close_a_window(times, settings):
    (window,) = windows_of(Timeline(column="t", **settings), np.array(times), dated=False)
    assert window.start <= times[0] <= times[-1] < window.stop


def test_a_window_may_reach_past_the_calendar():
    table = moving([0]).assign(date=np.datetime64("9999-12-31", "s"))
    tracks = SolidClustering(bandwidth=0.7).fit(table[list("xyz")]).tracks("date", "7d", X=table)
    assert (tracks.table()["start"], tracks.table()["stop"]) == (["9999-12-31"], ["9999-12-31 23:59:59"])


def test_a_few_distinct_times_get_a_window_each():
    table = moving([0, 1, 2], rows=40)
    assert len(SolidClustering().fit(table).tracks("frame").frames) == 3

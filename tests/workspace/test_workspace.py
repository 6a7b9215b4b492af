"""The window's state, with a queue in place of the event loop."""

from queue import SimpleQueue

import numpy as np
import pytest

from tests.shapes import blobs, table_of, two_blobs
from vic3d.pipeline import Runner
from vic3d.recipe import Recipe, Step
from vic3d.workspace import edits, engine
from vic3d.workspace.workspace import Workspace


class Waited(Workspace):
    def __init__(self):
        self.replies, self.problems = SimpleQueue(), []
        super().__init__(self.replies.put)
        self.listen("problem", self.problems.append)

    def wait(self):
        while not self.idle:
            self.replies.get(timeout=180)()
        return self.frame

    def start(self, points, **step):
        self.open(Recipe(root=Step.of(**step)), table_of(points))
        return self.wait()


@pytest.fixture
def workspace():
    workspace = Waited()
    yield workspace
    workspace.close()


def test_every_change_is_undone_and_redone_and_a_refused_one_is_forgotten(workspace):
    labels = [workspace.start(blobs()).result.labels]
    for change in (
        lambda step, result: edits.with_threshold(step, enclose=0.7),
        lambda step, result: edits.merged(step, result, [0, 1]),
        lambda step, result: edits.discarded(step, result, [1]),
    ):
        workspace.commit(change(workspace.step, workspace.frame.result), "a change")
        labels.append(workspace.wait().result.labels)
    assert len({one.tobytes() for one in labels}) == 4
    workspace.commit(edits.with_columns(workspace.step, ["absent"]), "a mistake")
    workspace.wait()
    assert "absent" in str(workspace.problems[0])
    for move, expected in [(workspace.undo, at) for at in (2, 1, 0, 0)] + [(workspace.redo, at) for at in (1, 2, 3, 3)]:
        move()
        assert np.array_equal(workspace.wait().result.labels, labels[expected])
        assert workspace.unsaved == (expected > 0)


def test_a_cluster_keeps_its_colour_when_its_number_changes_and_so_does_the_saved_recipe(workspace):
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(0, 1.5, (2000, 3)), random.normal(15, 0.5, (1000, 3))])
    wide, tight = (one.colour for one in workspace.start(points, field={"bandwidth": 0.6}).clusters.items)
    for threshold in (3, 10, 22):
        workspace.preview(step := edits.with_threshold(workspace.step, threshold))
        assert not workspace.wait().settled
    workspace.commit(step, "the threshold")
    result = workspace.wait().result
    assert result.labels[2000:].max() == 0
    assert [one.colour for one in result.model.clusters.items] == [tight, wide]
    again = Runner(workspace.table).run(workspace.recipe_to_keep())
    assert [one.colour for one in again.model.clusters.items] == [tight, wide]


def test_a_draft_on_a_sample_stands_for_all_rows(workspace, monkeypatch):
    monkeypatch.setattr(engine, "DRAFT_ROWS", 3000)
    workspace.start(two_blobs(rows=10_000), field={"bandwidth": 0.4}, cut={"threshold": 100})
    workspace.preview(step := edits.with_field(workspace.step, bandwidth=0.6))
    draft = workspace.wait()
    workspace.commit(step, "the bandwidth")
    exact = workspace.wait()
    assert (len(draft.order), len(exact.order)) == (3000, 20_000)
    assert draft.enclosed == pytest.approx(exact.enclosed, abs=0.03)
    assert {one.colour for one in draft.clusters.items} == {one.colour for one in exact.clusters.items}


def test_when_a_drill_down_loses_its_rows_the_step_above_is_shown(workspace):
    result = workspace.start(two_blobs()).result
    workspace.commit(edits.drilled(workspace.step, result, [1]), "drilling down", (0,))
    assert workspace.wait().result.model.rows == result.model.clusters[1].rows
    workspace.commit_recipe(workspace.recipe.replace(root=edits.with_threshold(workspace.recipe.root, 1e9)), "all gone")
    workspace.wait()
    assert (workspace.path, workspace.problems) == ((), [])

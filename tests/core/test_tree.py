import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tests.core.reference import components, field_tree_of
from tests.shapes import blobs
from vic3d.core.cut import Cut
from vic3d.core.tree import Tree


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("kernel", ["gaussian", "square"])
def test_cuts_against_connected_components_of_the_whole_grid(kernel, dimensions):
    field_tree = field_tree_of(blobs(rows=1500, dimensions=dimensions, noise=0.3), 0.25 * dimensions, kernel)
    field, tree = field_tree.field, field_tree.tree
    values, basins = field.heights[:-1].ravel().astype(float) * field.scale, field_tree.basins.of_node[:-1].ravel()
    nodes = field.bricks.node_positions(np.arange(len(values)))
    nodes = tuple((nodes - nodes.min(axis=0)).T)
    grid = np.zeros(np.max(nodes, axis=1) + 1)
    grid[nodes] = values
    # Levels of the tree are the hardest thresholds: each equals the value of a node.
    for threshold in [*np.random.default_rng(0).choice(tree.level, 8), field.floor]:
        expected, count = components(grid, threshold)
        found = Cut.at(tree, threshold).solids_of(values, basins)
        assert len(tree.branches_at(threshold)) == count
        assert np.array_equal(found >= 0, values >= threshold)
        assert same_partition(found.tolist(), expected[nodes].tolist())


@pytest.mark.parametrize("seed", range(5))
def test_any_graph_against_its_connected_components(seed):
    random = np.random.default_rng(seed)
    peaks, pairs = random.integers(1, 20, 40).astype(float), random.integers(40, size=(70, 2))
    saddles = np.ceil(peaks[pairs].min(axis=1) * random.random(70))
    tree = Tree.of(peaks, pairs, saddles, floor=0.5)
    for threshold in range(1, 20):
        kept, high = pairs[saddles >= threshold], peaks >= threshold
        expected = connected_components(coo_array((np.ones(len(kept)), kept.T), shape=(40, 40)), directed=False)[1]
        assert same_partition(Cut.at(tree, threshold).owner[:-1][high].tolist(), expected[high].tolist())


def chain():
    """Peaks 9, 3, 8 and 7 in a row, with saddles 2, 1 and 5 between them."""
    return Tree.of(np.array([9.0, 3, 8, 7]), np.array([[0, 1], [1, 2], [2, 3]]), np.array([2.0, 1, 5]), floor=0.5)


def test_a_basin_drains_over_its_highest_saddle():
    assert Cut.at(chain(), 7.5).drains_to.tolist() == [0, 0, 1, 1, -1]


def test_a_level_raised_parts_a_solid_and_lowered_swallows_others():
    cut = Cut.at(chain(), 4)
    raised = cut.with_level(basin=2, threshold=6)
    assert raised.thresholds[raised.owner[[0, 2, 3]]].tolist() == [4, 6, 6]
    assert len(raised) == 3
    assert cut.with_level(basin=2, threshold=1).owner.tolist() == [0, 0, 0, 0, -1]


def test_a_split_takes_the_worthiest_join_within_its_solid():
    assert sorted(Cut.at(chain(), 1).with_split(0, np.array([9, 1, 2])).branches) == [2, 3]
    cut = Cut.at(chain(), 1.5)
    assert sorted(cut.with_split(cut.owner[0], np.array([9, 1, 2])).branches) == [0, 1, 4]
    assert cut.with_split(cut.owner[0], np.array([9, 0, 2])) is cut

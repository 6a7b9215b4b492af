"""The top of a dendrogram, laid out for drawing."""

from dataclasses import dataclass

import numpy as np

from vic3d.methods.result import Linkage


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """An entry for each branch. Those at the bottom may stand for many rows, and are one apart from 0."""

    linkage: Linkage
    nodes: np.ndarray
    """As the linkage numbers them."""
    x: np.ndarray
    bottom: np.ndarray
    """The distance at which its two parts merge; 0 for one whose parts are not shown."""
    parent: np.ndarray
    """The branch that it merges into. The root, which comes first, is its own."""
    sizes: np.ndarray
    """How many of the method's points are under it."""
    points: np.ndarray
    """One of those."""

    @classmethod
    def of(cls, linkage: Linkage, tips: int) -> "Dendrogram":
        leaves = len(linkage.rows)
        pairs = linkage.merges[:, :2].astype(int).tolist()
        sizes, points = np.bincount(linkage.leaves, minlength=leaves).tolist(), linkage.rows.tolist()
        for first, second in pairs:
            sizes.append(sizes[first] + sizes[second])
            points.append(points[first])
        lowest_opened = 2 * leaves - min(tips, leaves)
        nodes, parents, waiting = list[int](), list[int](), [(2 * leaves - 2, 0)]
        while waiting:
            node, parent = waiting.pop()
            if node >= lowest_opened:
                waiting += [(part, len(nodes)) for part in sorted(pairs[node - leaves], key=sizes.__getitem__)]
            nodes.append(node)
            parents.append(parent)
        shown = np.array(nodes)
        is_tip = shown < lowest_opened
        x = np.where(is_tip, np.cumsum(is_tip) - 1.0, 0)
        for branch in range(len(nodes) - 1, 0, -1):
            x[parents[branch]] += x[branch] / 2
        bottom = np.where(is_tip, 0, linkage.merges[np.maximum(shown - leaves, 0), 2])
        return cls(linkage, shown, x, bottom, np.array(parents), np.take(sizes, shown), np.take(points, shown))

    @property
    def top(self) -> np.ndarray:
        return self.bottom[self.parent]

    def first_members(self, branch: int, most: int) -> list[int]:
        """A few of the points under a branch, found without a pass over them all."""
        leaves, found, waiting = len(self.linkage.rows), list[int](), [int(self.nodes[branch])]
        while waiting and len(found) < most:
            if (node := waiting.pop()) < leaves:
                found.append(int(self.linkage.rows[node]))
            else:
                waiting += self.linkage.merges[node - leaves, :2].astype(int).tolist()
        return sorted(found)

    def distance_for(self, clusters: int) -> float:
        """Halfway between the last merge that is made for so many clusters, and the next."""
        heights = self.linkage.merges[:, 2]
        around = np.concatenate([[0], heights, [heights[-1] * 1.08]])
        made = len(self.linkage.rows) - clusters
        return float(around[made : made + 2].mean())

    def clusters_at(self, distance: float) -> int:
        return len(self.linkage.rows) - int(np.searchsorted(self.linkage.merges[:, 2], distance, side="right"))

"""What the table of clusters shows that takes a while to work out."""

from dataclasses import dataclass

from vic3d.analysis.sizes import sizes_of
from vic3d.core.evidence import Evidence
from vic3d.workspace.frame import Frame


@dataclass(frozen=True)
class Measures:
    rows: list[int]
    """With each cluster's label; only those inside its solid if the table is too large to hold."""
    volumes: list[float]
    evidence: list[float]
    """Each cluster's prominence, as in clusters.csv."""
    drilled: set[int]
    """The clusters that a drill-down takes further."""

    @classmethod
    def of(cls, frame: Frame) -> "Measures":
        model, clusters = frame.result.model, frame.clusters
        evidence = Evidence(model.field_tree)
        prominence = evidence.prominence[evidence.widest[clusters.cut.branches]]
        rows = [cluster.rows for cluster in clusters.items]
        if model.step.cut.assign == "all" and not frame.result.table.sampled_from:
            labels = frame.result.step_labels
            rows = sizes_of(labels, len(clusters)).tolist()
        return cls(
            rows,
            [clusters.solid(number).volume for number in range(len(clusters))],
            [float(prominence[list(cluster.members)].min()) for cluster in clusters.items],
            {number for taken in model.drilled for number in taken.tolist()},
        )

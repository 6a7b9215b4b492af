"""What the table of clusters shows that takes a while to work out."""

from dataclasses import dataclass

from vic3d.core.evidence import Evidence
from vic3d.workspace.frame import Frame


@dataclass(frozen=True)
class Measures:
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
        return cls(
            [clusters.solid(number).volume for number in range(len(clusters))],
            [float(prominence[list(cluster.members)].min()) for cluster in clusters.items],
            {number for taken in model.drilled for number in taken.tolist()},
        )

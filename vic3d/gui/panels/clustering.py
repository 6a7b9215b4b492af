"""The controls that decide the clusters."""

from vic3d.gui.panel import Panel


class ClusteringPanel(Panel):
    pass

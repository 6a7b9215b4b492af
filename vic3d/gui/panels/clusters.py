"""The table of clusters."""

from vic3d.gui.panel import Panel


class ClustersPanel(Panel):
    pass

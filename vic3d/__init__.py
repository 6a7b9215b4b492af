"""Visual, interactive 3-D clustering."""

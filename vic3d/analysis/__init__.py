"""What can be said about clusters: scores, summaries, shapes and tracks."""

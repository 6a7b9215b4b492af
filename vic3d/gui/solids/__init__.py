"""The pages that treat clusters as functions: queries, shapes, gates and time."""

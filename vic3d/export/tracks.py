"""Tracks as files: their table, their events, every row's track, and each window's solids."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vic3d.export.csv_text import write_columns
from vic3d.export.labels import with_columns
from vic3d.export.mesh_formats import MESH_WRITERS
from vic3d.export.parts import Part, Space
from vic3d.export.tables import TABLE_WRITERS
from vic3d.pipeline import LEFT_OUT
from vic3d.pipeline.windows import Tracks
from vic3d.readers.arrays import from_numpy

TRACKS, EVENTS, WINDOWS = "tracks.csv", "events.csv", "windows"


def write_tracks(tracks: Tracks, draft: Path, labels: Sequence[str] = ("csv",), mesh: Sequence[str] = ()) -> list[str]:
    """Write into a draft folder. Returns notes."""
    notes = write_columns(tracks.table(), draft / TRACKS) + write_columns(tracks.event_table(), draft / EVENTS)
    for form in labels:
        window, track = (from_numpy(column.astype(np.int32), column == LEFT_OUT) for column in tracks.labels_by_window)
        table = with_columns(tracks.windows.result.table, {"window": window, "track": track})
        notes += TABLE_WRITERS[form]([table], draft / f"tracked.{form}")
    for number, frame in enumerate(tracks.frames if mesh else ()):
        leaves = frame.model.leaves if frame.model else []
        parts = [
            Part(leaf.cluster.name, leaf.cluster.colour, leaf.solid.mesh, track)
            for leaf, track in zip(leaves, frame.tracks, strict=True)
        ]
        space = Space((), "", frame.model or tracks.windows.result.model, parts)
        (draft / WINDOWS).mkdir(exist_ok=True)
        for form in mesh:
            MESH_WRITERS[form](space, parts, draft / WINDOWS / f"window-{number:04}.{form}")
        if "stl" in mesh and space.offset(parts).any():
            notes.append("STL cannot hold such large coordinates: each file's header has the offset to add.")
    return list(dict.fromkeys(notes))

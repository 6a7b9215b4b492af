"""The container of a model: a .npz file of plain arrays, one of which is a JSON header. Nothing in it is pickled."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from vic3d.errors import UserError
from vic3d.storage.files import whole_file
from vic3d.storage.formats import current, labelled

_MOST_BYTES = 16 << 30


def save_archive(header: dict[str, Any], arrays: dict[str, np.ndarray], path: Path) -> None:
    text = np.frombuffer(json.dumps(labelled(header, "model")).encode(), np.uint8)
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, header=text, **arrays)


def load_archive(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > _MOST_BYTES:
                raise ValueError(f"it unpacks to more than {_MOST_BYTES >> 30} GB")
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes()) if "header" in arrays else None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, ValueError, EOFError, MemoryError, RuntimeError, AttributeError, zlib.error) as error:
        raise UserError(f"{path} is not a vic3d model, or is damaged: {error}.") from None
    return current(header, "model", path), arrays

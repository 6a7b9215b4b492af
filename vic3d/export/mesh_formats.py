"""Mesh files. Libraries write most of these as float32 or to fixed decimals, which moves survey coordinates."""

import json
import re
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from vic3d.core.mesh import Mesh
from vic3d.export.parts import Part, Space
from vic3d.palette import rgb
from vic3d.readers.arrays import from_numpy, from_texts

_FLOAT, _UNSIGNED = 5126, 5125
_VERTICES, _INDICES = 34962, 34963


def write_glb(space: Space, parts: Sequence[Part], path: Path) -> None:
    """A node for each part. Where float32 is too coarse for its vertices, the node's translation holds the rest."""
    content: dict[str, list[Any]] = {key: [] for key in ("nodes", "meshes", "materials", "accessors", "bufferViews")}
    data = bytearray()

    def accessor(values: np.ndarray, target: int, **description: Any) -> int:
        index = len(content["accessors"])
        view = {"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes, "target": target}
        content["bufferViews"].append(view)
        content["accessors"].append({"bufferView": index, "count": len(values), **description})
        data.extend(values.tobytes())
        return index

    for index, part in enumerate(parts):
        offset = space.offset([part])
        vertices = (part.mesh.vertices - offset).astype("<f4")
        bounds = {"min": vertices.min(axis=0).tolist(), "max": vertices.max(axis=0).tolist()}
        attributes = {
            "POSITION": accessor(vertices, _VERTICES, componentType=_FLOAT, type="VEC3", **bounds),
            "NORMAL": accessor(part.mesh.vertex_normals().astype("<f4"), _VERTICES, componentType=_FLOAT, type="VEC3"),
        }
        faces = accessor(part.mesh.faces.astype("<u4").ravel(), _INDICES, componentType=_UNSIGNED, type="SCALAR")
        surface = {"baseColorFactor": [*_linear(part.colour), 1], "metallicFactor": 0, "roughnessFactor": 0.6}
        primitive = {"attributes": attributes, "indices": faces, "material": index}
        content["materials"].append({"name": part.name, "pbrMetallicRoughness": surface})
        content["meshes"].append({"name": part.name, "primitives": [primitive]})
        content["nodes"].append(
            {"name": part.name, "mesh": index, "translation": offset.tolist(), "extras": {"cluster": part.number}}
        )

    scene = {"extras": {"axes": space.model.projection.axes}} | ({"nodes": list(range(len(parts)))} if parts else {})
    header = {"asset": {"version": "2.0", "generator": "vic3d"}, "scene": 0, "scenes": [scene]}
    # glTF allows no empty list and no empty buffer.
    text = json.dumps(header | (content | {"buffers": [{"byteLength": len(data)}]} if parts else {})).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    if parts:
        chunks += struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_obj(space: Space, parts: Sequence[Part], path: Path) -> None:
    """An object for each part, with its colour on every vertex, which needs no second file."""
    first = 1
    with path.open("wb") as file:
        file.write(b"# vic3d\n")
        for part in parts:
            file.write(f"o {slug(part.name)}\n".encode())
            _write_lines(file, "v", part.mesh.vertices, [f"{channel / 255:.4f}" for channel in rgb(part.colour)])
            _write_lines(file, "f", part.mesh.faces + first)
            first += len(part.mesh.vertices)


def write_ply(space: Space, parts: Sequence[Part], path: Path) -> None:
    """One mesh of double vertices, each with its cluster's colour and number."""
    mesh, owner = _joined(parts)
    vertices = np.empty(len(owner), [("at", "<f8", 3), ("colour", "u1", 3), ("cluster", "<i4")])
    vertices["at"], vertices["colour"], vertices["cluster"] = (
        mesh.vertices,
        _colours(parts)[owner],
        _numbers(parts)[owner],
    )
    faces = np.empty(len(mesh.faces), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property double {axis}" for axis in "xyz"),
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        "property int cluster",
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    path.write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())


def write_stl(space: Space, parts: Sequence[Part], path: Path) -> None:
    """STL holds only float32, so the offset of the whole space is taken off, and stated in the header."""
    mesh, offset = _joined(parts)[0], space.offset(space.parts)
    triangles = np.zeros(len(mesh.faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    triangles["normal"], triangles["corners"] = mesh.face_normals(), (mesh.vertices - offset)[mesh.faces]
    header = "vic3d offset " + " ".join(f"{value:.15g}" for value in offset)
    path.write_bytes(struct.pack("<80sI", header.encode(), len(triangles)) + triangles.tobytes())


def write_vtp(space: Space, parts: Sequence[Part], path: Path) -> None:
    """One mesh whose faces have their cluster's number and colour. The clusters' names are field data."""
    from vic3d.export.vtk_files import save_surface

    mesh, owner = _joined(parts)
    owner = owner[mesh.faces[:, 0]]
    faces = {"cluster": _numbers(parts)[owner], "colour": _colours(parts)[owner]}
    save_surface(mesh, faces, [f"{part.number}: {part.name}" for part in parts], path)


MESH_WRITERS: dict[str, Callable[[Space, Sequence[Part], Path], None]] = {
    "glb": write_glb,
    "obj": write_obj,
    "ply": write_ply,
    "stl": write_stl,
    "vtp": write_vtp,
}


def slug(name: str) -> str:
    """A name as one word that is safe in a file's name."""
    return re.sub(r"\W+", "_", name).strip("_")[:60] or "cluster"


def _write_lines(file: BinaryIO, word: str, numbers: np.ndarray, last: Sequence[str] = ()) -> None:
    """A line for each row: a word, its numbers to the digits that give them back exactly, and any last words."""
    first, *rest = (pa.repeat(text, len(numbers)) for text in from_texts([word, *last]))
    columns = [first, *map(from_numpy, numbers.T), *rest]
    options = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    csv.write_csv(pa.Table.from_arrays(columns, [""] * len(columns)), file, options)


def _joined(parts: Sequence[Part]) -> tuple[Mesh, np.ndarray]:
    """One mesh, and the part of each of its vertices."""
    meshes = [part.mesh for part in parts]
    mesh = Mesh.join(meshes)
    return mesh, np.repeat(np.arange(len(parts)), [len(one.vertices) for one in meshes])


def _colours(parts: Sequence[Part]) -> np.ndarray:
    return np.array([rgb(part.colour) for part in parts], np.uint8).reshape(-1, 3)


def _numbers(parts: Sequence[Part]) -> np.ndarray:
    return np.array([part.number for part in parts], np.int32)


def _linear(colour: str) -> list[float]:
    """glTF takes colours as amounts of light, not as sRGB."""
    shares = np.array(rgb(colour)) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4).tolist()

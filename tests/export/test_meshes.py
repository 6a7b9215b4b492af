import re

import numpy as np
import pandas as pd
import pytest
import pyvista
import trimesh
from scipy.spatial import KDTree

from tests.export.results import run_drilled, run_points
from tests.shapes import two_blobs
from vic3d.export import vtk_files
from vic3d.export.mesh_formats import MESH_WRITERS
from vic3d.export.meshes import write_meshes
from vic3d.export.vtk_files import write_field
from vic3d.palette import rgb

SURVEY = np.array([615850.37, 5846925.37, 758])


def read_back(path):
    if path.suffix == ".vtp":
        surface = pyvista.read(path)
        return trimesh.Trimesh(surface.points, surface.regular_faces, process=False)
    scene = trimesh.load_scene(path, process=path.suffix == ".stl")
    return scene.to_mesh()


@pytest.mark.parametrize("form", MESH_WRITERS)
@pytest.mark.parametrize(("shift", "unit"), [(0, 1), (SURVEY, 1), (0, 1e-4)])
def test_meshes_come_back_closed_and_in_place(tmp_path, form, shift, unit):
    model = run_points(two_blobs() * unit + shift, field={"bandwidth": 0.7 * unit})[0].model
    notes = write_meshes(model, tmp_path, [form], per_cluster=True)
    offset = np.zeros(3)
    if form == "stl" and shift is SURVEY:
        offset = np.array(re.search(r"add \((.*)\)", notes.pop())[1].split(", "), float)
        assert (tmp_path / "solids.stl").read_bytes()[:80].rstrip(b"\0").split()[2:] == [b"%.15g" % at for at in offset]
    assert not notes
    files = {"solids": model.leaves, "solids/0-cluster_0": model.leaves[:1], "solids/1-cluster_1": model.leaves[1:]}
    for stem, leaves in files.items():
        mesh, vertices = (
            read_back(tmp_path / f"{stem}.{form}"),
            np.concatenate([leaf.solid.vertices for leaf in leaves]),
        )
        assert mesh.is_watertight
        assert KDTree(vertices).query(mesh.vertices + offset)[0].max() < 0.01 * model.field_tree.grid.cell.min()
        mesh.vertices -= mesh.vertices[0].copy()
        assert mesh.volume == pytest.approx(sum(leaf.solid.volume for leaf in leaves), rel=1e-3)


def test_names_and_colours(tmp_path):
    style = {"kind": "style", "place": dict.fromkeys("xyz", 0.0), "name": "../γδ T\nv 1", "colour": "#ff8000"}
    model = run_points(two_blobs(), edits=[style])[0].model
    write_meshes(model, tmp_path, list(MESH_WRITERS), per_cluster=True)
    number = [leaf.cluster.name for leaf in model.leaves].index(style["name"])
    assert (tmp_path / f"solids/{number}-γδ_T_v_1.stl").exists()

    material = trimesh.load(tmp_path / "solids.glb").geometry[style["name"]].visual.material
    assert material.baseColorFactor.tolist() == [255, 55, 0, 255]
    assert "\no γδ_T_v_1\n" in (tmp_path / "solids.obj").read_text("utf-8")
    colours = {rgb(leaf.cluster.colour) for leaf in model.leaves}
    for form in ("obj", "ply"):
        assert set(map(tuple, trimesh.load_mesh(tmp_path / f"solids.{form}").visual.vertex_colors[:, :3])) == colours
    surface = pyvista.read(tmp_path / "solids.vtp")
    assert (surface["colour"][surface["cluster"] == number] == (255, 128, 0)).all()
    assert surface.GetFieldData().GetAbstractArray("names").GetValue(number) == f"{number}: {style['name']}"


def test_a_drill_down_has_files_of_its_own(tmp_path):
    write_meshes(run_drilled()[0].model, tmp_path, ["glb"], per_cluster=False)
    assert "T cells" in trimesh.load(tmp_path / "solids.glb").geometry
    assert pd.read_csv(tmp_path / "solids/index.csv")[["file", "name", "axes"]].values.tolist() == [
        ["drill-down-1.glb", "T cells", "x, extra"]
    ]
    assert set(trimesh.load(tmp_path / "solids/drill-down-1.glb").geometry) == {
        f"T cells / cluster {n}" for n in (0, 1)
    }


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_field_is_the_density_at_the_rows(tmp_path, dimensions):
    points = np.vstack([two_blobs(), [1e6, 0, 0]])[:, :dimensions] * [1, 2, 3][:dimensions] + SURVEY[:dimensions]
    result = run_points(points, field={"bandwidth": (0.7, 1.4, 2.1)[:dimensions]})[0]
    assert write_field(result, tmp_path / "field.vti") == []
    image, inside = pyvista.read(tmp_path / "field.vti"), result.labels >= 0
    probed = pyvista.PolyData(np.pad(points[inside], ((0, 0), (0, 3 - dimensions)))).sample(image)
    np.testing.assert_allclose(probed["density"], result.density[inside], rtol=0.02)
    assert set(image["cluster"]) == {-1, 0, 1}


def test_a_wide_field_is_thinned_with_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr(vtk_files, "MOST_NODES", 5000)
    assert "one node in" in write_field(run_points(two_blobs())[0], tmp_path / "field.vti")[0]
    assert 1000 < pyvista.read(tmp_path / "field.vti").n_points <= 5000

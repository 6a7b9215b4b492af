import h5py
import laspy
import numpy as np
import pytest

from tests.export.results import run_file
from tests.shapes import two_blobs
from vic3d.errors import UserError
from vic3d.export.copies import write_copy
from vic3d.readers import read_table
from vic3d.readers.chunked import slices


def las_file(path, version, point_format, rows=600):
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.offsets, header.scales = [615850, 5846925, 700], [0.001] * 3
    header.add_extra_dim(laspy.ExtraBytesParams("cluster", np.uint8, no_data=[255]))
    header.vlrs.append(laspy.VLR("survey", 7, record_data=b"kept"))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = (two_blobs()[:rows] + header.offsets).T
    cloud.classification, cloud.cluster = np.arange(rows) % 5, np.arange(rows) % 256
    if version == "1.4":
        cloud.evlrs = laspy.vlrs.vlrlist.VLRList([laspy.VLR("survey", 8, record_data=b"also")])
    cloud.write(path)
    return path


@pytest.mark.parametrize(("version", "point_format", "suffix"), [("1.2", 3, "las"), ("1.4", 6, "laz")])
def test_a_point_cloud_is_copied_whole_with_its_labels(tmp_path, version, point_format, suffix):
    original, path = las_file(tmp_path / "in.las", version, point_format), tmp_path / f"out.{suffix}"
    result, _ = run_file(original, selection={"where": "classification != 4"})
    write_copy(map(result.model.apply, slices(result.table, 250)), original, path)
    before, after = laspy.read(original), laspy.read(path)
    assert all(
        (before.points.array[name] == after.points.array[name]).all() for name in before.points.array.dtype.names
    )
    assert (after.xyz == before.xyz).all()
    assert (after["cluster_2"] == result.labels).all()
    assert set(result.labels) == {-2, -1, 0, 1}
    assert after.header.are_points_compressed == (suffix == "laz")
    assert after.vlrs.get_by_id("survey")[0].record_data == b"kept"
    assert [record.record_data for record in after.evlrs or ()] == [b"also"] * (version == "1.4")
    assert read_table(path)["cluster"].isna().sum() == 2


@pytest.mark.parametrize("rows", [500, 600])
def test_an_input_that_has_changed_is_refused(tmp_path, rows):
    result, _ = run_file(las_file(tmp_path / "in.las", "1.2", 3, rows))
    with pytest.raises(UserError, match="has changed"):
        write_copy([result], las_file(tmp_path / "in.las", "1.2", 3, 1100 - rows), tmp_path / "out.las")


@pytest.mark.parametrize("layout", ["0.2.0", "0.1.0", "records"])
def test_cells_get_categories_in_the_layout_of_their_file(tmp_path, layout):
    points, names = two_blobs(), np.array([f"cell{number}" for number in range(600)], "S")
    points[5] = np.nan
    with h5py.File(tmp_path / "in.h5ad", "w") as file:
        file["obsm/X_pca"] = points
        if layout == "records":
            file["obs"] = np.rec.fromarrays([names, np.arange(600)], names=["index", "density"])
        else:
            file["obs/_index"], file["obs/density"] = names, np.arange(600)
            file["obs"].attrs.update({"_index": "_index", "column-order": ["density"], "encoding-version": layout})
    result, _ = run_file(tmp_path / "in.h5ad")
    write_copy(map(result.model.apply, slices(result.table, 250)), tmp_path / "in.h5ad", tmp_path / "out.h5ad")

    back = read_table(tmp_path / "out.h5ad")
    assert (back["cluster"].fillna("-2").astype(int) == result.labels).all()
    assert back["density"].tolist() == list(range(600))
    np.testing.assert_array_equal(back["density_2"], result.density)
    with h5py.File(tmp_path / "out.h5ad") as file:
        assert file["uns/cluster_colors"].asstr()[1:].tolist() == [leaf.cluster.colour for leaf in result.model.leaves]
        if layout == "0.2.0":
            assert file["obs/cluster"].attrs["encoding-type"] == "categorical"
            assert file["obs/cluster/categories"].asstr()[:].tolist() == ["-1", "0", "1"]
            assert file["obs/cluster/codes"][5] == -1

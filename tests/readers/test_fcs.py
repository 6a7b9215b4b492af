import io

import flowio
import numpy as np
import pytest

from vic3d.errors import UserError

CHANNELS = ["Time", "FSC-A", "FL1-A", "FL1-H", "FL2-A", "FL3-A", "FL4-A"]
MARKERS = ["", "", "CD4", "CD4", "CD8", "Live/Dead", ""]
RAW = np.random.default_rng(0).uniform(-100, 50_000, (50, 7)).astype(np.float32)


def written(events, channels=CHANNELS, markers=MARKERS, **keywords):
    file = io.BytesIO()
    flowio.create_fcs(file, events.ravel().tolist(), channels, markers, keywords)
    return file.getvalue()


def integers(rows, bits, order, **changes):
    data = b"".join(value.to_bytes(width // 8, order) for row in rows for value, width in zip(row, bits, strict=True))
    keywords = {"BYTEORD": "1,2,3,4" if order == "little" else "4,3,2,1", "DATATYPE": "I", "MODE": "L"}
    keywords |= {"PAR": len(bits), "TOT": len(rows)}
    for number, width in enumerate(bits, 1):
        keywords |= {f"P{number}N": f"FL{number}", f"P{number}B": width, f"P{number}R": 2**width, f"P{number}E": "4,1"}
    text = "/" + "".join(f"${key}/{value}/" for key, value in (keywords | changes).items())
    offsets = [58, 57 + len(text), 58 + len(text), 57 + len(text) + len(data), 0, 0]
    return ("FCS2.0    " + "".join(f"{offset:8}" for offset in offsets) + text).encode() + data


def test_raw_fluorescence_is_named_by_marker_and_gets_asinh(load):
    table = load(written(RAW), "a.fcs")
    assert table.columns == ["Time", "FSC-A", "CD4 (FL1-A)", "CD4 (FL1-H)", "CD8", "Live/Dead", "FL4-A"]
    np.testing.assert_array_equal(np.column_stack([table.numbers(name) for name in table.columns]), RAW)
    assert table.preferred == ("CD4 (FL1-A)", "CD8")
    assert {name: (to.kind, to.cofactor) for name, to in table.transforms.items()} == dict.fromkeys(
        table.columns[2:], ("asinh", 150)
    )


def test_transformed_data_is_left_alone(load):
    events = np.column_stack([RAW[:, :2], np.arcsinh(RAW[:, 2:] / 150)])
    assert load(written(events), "a.fcs").transforms == {}


def test_mass_cytometry_has_its_own_cofactor(load):
    table = load(written(RAW[:, :3], ["Event_length", "Nd142Di", "Sm147Di"], ["", "CD19", "CD20"]), "a.fcs")
    assert {name: to.cofactor for name, to in table.transforms.items()} == {"CD19": 5, "CD20": 5}


def test_compensation_is_on_request_and_undoes_the_spillover(load):
    mixed = RAW.copy()
    mixed[:, [2, 4]] = RAW[:, [2, 4]] @ [[1, 0.3], [0.05, 1]]
    content = written(mixed, spillover="2,FL1-A,FL2-A,1,0.3,0.05,1")
    np.testing.assert_array_equal(load(content, "a.fcs").numbers("CD8"), mixed[:, 4])
    np.testing.assert_allclose(load(content, "a.fcs", compensate=True).numbers("CD8"), RAW[:, 4], atol=0.02)
    with pytest.raises(UserError, match="no spillover"):
        load(written(RAW), "a.fcs", compensate=True)


@pytest.mark.parametrize("order", ["little", "big"])
def test_integers_of_any_whole_number_of_bytes(load, order):
    rows = [[1, 258, 0x010203, 0xFFFFFFFE], [255, 65535, 0xFFFFFF, 7]]
    table = load(integers(rows, [8, 16, 24, 32], order), "a.fcs")
    assert [list(row.values()) for row in table.values.to_pylist()] == rows
    assert table.transforms == {}  # these channels are logarithmic already


def test_bits_above_the_range_are_dropped(load):
    assert load(integers([[0x8005]], [16], "big", P1R=1024), "a.fcs").values["FL1"].to_pylist() == [5]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"P1B": 10}, "10 bits"), ({"BYTEORD": "3,4,1,2"}, "3,4,1,2"), ({"DATATYPE": "A"}, "ASCII"), ({"TOT": 9}, "cut")],
)
def test_forms_that_are_not_decoded_are_refused_by_name(load, change, cause):
    with pytest.raises(UserError, match=cause):
        load(integers([[1, 2]], [16, 16], "big", **change), "a.fcs")

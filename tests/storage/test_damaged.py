"""A damaged or newer file is refused with a message that names it, and loading one runs no code."""

import json
import pickle
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest

import vic3d
from tests.storage.stored.make import FOLDER
from vic3d.errors import UserError
from vic3d.storage.formats import FORMAT
from vic3d.storage.recipes import load_recipe

STORED = FOLDER / f"format-{FORMAT}"
ODD_VALUES = None, "text", -1, 0, 10**30, 1e-320, [], {}


def unpacked():
    with np.load(STORED / "model.npz") as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("header").tobytes()), arrays


def packed(path, header, arrays):
    np.savez(path, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


def trails(content, trail=()):
    """The way to every value, but to only the first of each list."""
    keys = content if isinstance(content, dict) else range(len(content[:1])) if isinstance(content, list) else ()
    for key in keys:
        yield (*trail, key)
        yield from trails(content[key], (*trail, key))


def changed(content, trail, value):
    copy = json.loads(json.dumps(content))
    reduce(getitem, trail[:-1], copy)[trail[-1]] = value
    return copy


def refusal_of(load, path):
    """None if the file loads. Any other exception than a `UserError` fails the test."""
    try:
        load(path)
    except UserError as error:
        return str(error)
    return None


def test_newer_files_are_refused_even_with_settings_that_are_unknown(tmp_path):
    (header, arrays), newer = unpacked(), {"format": FORMAT + 1, "novelty": 1}
    with pytest.raises(UserError, match=r"model\.npz was saved by a newer vic3d.*Upgrade"):
        vic3d.load(packed(tmp_path / "model.npz", header | newer, arrays))
    (tmp_path / "recipe.json").write_text(json.dumps(json.loads((STORED / "recipe.json").read_text()) | newer))
    with pytest.raises(UserError, match=r"recipe\.json was saved by a newer vic3d.*Upgrade"):
        load_recipe(tmp_path / "recipe.json")


@pytest.mark.parametrize(("name", "load"), [("model.npz", vic3d.load), ("recipe.json", load_recipe)])
def test_a_file_that_is_cut_short_missing_or_of_another_kind_is_refused(name, load, tmp_path):
    content, path = (STORED / name).read_bytes(), tmp_path / name
    assert name in refusal_of(load, path)
    others = [file.read_bytes() for file in STORED.iterdir() if file.name != name]
    for damaged in [
        *(content[:size] for size in range(0, len(content) - 2, len(content) // 20)),
        *others,
        b"[" * 10**5,
    ]:
        path.write_bytes(damaged)
        assert name in refusal_of(load, path)


def test_a_changed_byte_is_noticed_or_changes_nothing(tmp_path):
    content, path, rows = (
        (STORED / "model.npz").read_bytes(),
        tmp_path / "model.npz",
        vic3d.read_table(STORED / "rows.csv"),
    )
    expected = vic3d.load(STORED / "model.npz").predict(rows)
    for place in [*range(0, len(content), len(content) // 60), *range(len(content) - 160, len(content))]:
        for flipped in 1, 255:
            path.write_bytes(content[:place] + bytes([content[place] ^ flipped]) + content[place + 1 :])
            if refusal_of(vic3d.load, path) is None:
                assert np.array_equal(vic3d.load(path).predict(rows), expected)


def test_arrays_that_do_not_fit_together_are_refused(tmp_path):
    header, arrays = unpacked()
    for name, array in arrays.items():
        for damaged in array[:-1], array.astype(float), array[None], np.full_like(array, np.iinfo(array.dtype).max):
            assert "damaged" in refusal_of(vic3d.load, packed(tmp_path / "m.npz", header, arrays | {name: damaged}))
        rest = {key: arrays[key] for key in arrays if key != name}
        assert "damaged" in refusal_of(vic3d.load, packed(tmp_path / "m.npz", header, rest))


def test_no_odd_value_in_a_model_gives_a_traceback(tmp_path):
    (header, arrays), rows, refused = unpacked(), vic3d.read_table(STORED / "rows.csv")[::40], 0
    for trail in (trail for trail in trails(header) if "children" not in trail[:-2] and trail[0] != "step"):
        for value in ODD_VALUES:
            path = packed(tmp_path / "model.npz", changed(header, trail, value), arrays)
            refused += refusal_of(lambda path: vic3d.load(path).predict(rows), path) is not None
    assert refused > 150


def test_no_odd_value_in_a_recipe_gives_a_traceback(tmp_path):
    content, path = json.loads((STORED / "recipe.json").read_text()), tmp_path / "recipe.json"
    refusals = []
    for trail in trails(content):
        for value in ODD_VALUES:
            path.write_text(json.dumps(changed(content, trail, value)))
            refusals.append(refusal_of(load_recipe, path))
    assert all("recipe.json" in refusal for refusal in refusals if refusal)
    assert sum(map(bool, refusals)) > len(refusals) / 2


class LeavesAMark:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_runs_no_code(tmp_path):
    (header, arrays), mark = unpacked(), tmp_path / "mark"
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(LeavesAMark(mark)))
    packed(tmp_path / "objects.npz", header, arrays | {"root.codes": np.array([LeavesAMark(mark)], object)})
    for name in "pickle.npz", "objects.npz":
        assert "not a vic3d model" in refusal_of(vic3d.load, tmp_path / name)

    code, rows = f"open({str(mark)!r}, 'w')", vic3d.read_table(STORED / "rows.csv")
    with pytest.raises(UserError):
        vic3d.load(packed(tmp_path / "m.npz", changed(header, ("step", "selection", "where"), code), arrays)).predict(
            rows
        )
    with pytest.raises(UserError):
        vic3d.run(changed(json.loads((STORED / "recipe.json").read_text()), ("root", "selection", "where"), code), rows)
    assert not mark.exists()
    pickle.loads((tmp_path / "pickle.npz").read_bytes())
    assert mark.exists()

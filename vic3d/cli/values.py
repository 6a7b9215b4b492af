"""The values of options, from the way that they are typed."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from vic3d.errors import UserError
from vic3d.recipe import Transform
from vic3d.recipe.steps import ProjectionName


def names(typed: Iterable[str]) -> tuple[str, ...]:
    """The names in lists such as `a,b,"width, cm"`."""
    rows = csv.reader((" ".join(one.splitlines()) for one in typed), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())


def formats(typed: Sequence[str]) -> tuple[str, ...] | None:
    """None if the option was not given, and no formats for "none"."""
    given = dict.fromkeys(name.lower().removeprefix(".") for name in names(typed))
    return tuple(name for name in given if name != "none") if given else None


def number(typed: str | None, option: str, word: str | None = None) -> float | str | None:
    """A number, or the one word that the option takes in its place."""
    if typed is None or typed == word:
        return typed
    try:
        return float(typed)
    except ValueError:
        raise UserError(f"{option} takes a number{f' or {word}' if word else ''}, not {typed!r}.") from None


def bandwidth(typed: str | None) -> object:
    if typed is None:
        return None
    parts = [number(part.strip(), "--bandwidth", "auto") for part in typed.split(",")]
    return parts[0] if len(parts) == 1 else tuple(parts)


def projection(typed: str | None) -> object:
    if typed is None or typed in get_args(ProjectionName):
        return typed
    try:
        return tuple(tuple(map(float, row.split(","))) for row in typed.strip("; ").split(";"))
    except ValueError:
        methods = ", ".join(get_args(ProjectionName))
        raise UserError(
            f"--projection takes one of {methods}, or a matrix such as 1,0;0,1;1,1, not {typed!r}."
        ) from None


def transforms(typed: Iterable[str]) -> dict[str, Transform]:
    """Each column's transform, from options such as `asinh:150=CD4,CD8`."""
    found: dict[str, Transform] = {}
    for one in typed:
        how, _, listed = one.partition("=")
        kind, _, cofactor = how.strip().partition(":")
        if not names([listed]) or (cofactor and kind != "asinh"):
            raise UserError(f"--transform takes a kind and columns, as in log=mass or asinh:150=CD4,CD8, not {one!r}.")
        try:
            transform = Transform.of(kind=kind, **({"cofactor": cofactor} if cofactor else {}))
        except UserError as error:
            raise UserError(f"--transform {one}: {error}") from None
        found |= dict.fromkeys(names([listed]), transform)
    return found


def path(typed: str) -> Path:
    """Shells leave the ~ of `--out=~/results` as it is."""
    if not typed:
        raise UserError("A path is empty. For the present folder, give a full stop.")
    return Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's own raises on a name such as "~$book.xlsx")

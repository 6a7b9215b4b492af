"""The format number that recipes and models carry."""

from pathlib import Path
from typing import Any

from vic3d.errors import UserError

FORMAT = 1
"""Raise it with any change to what is stored, bring older content up to it in `current`, and add a stored file of the
new format to tests/storage/stored/."""


def current(content: Any, kind: str, path: Path) -> dict[str, Any]:
    """A stored recipe's or model's content in today's format, without its labels."""
    if not isinstance(content, dict) or content.get("vic3d") != kind or not isinstance(content.get("format"), int):
        raise UserError(f"{path} is not a vic3d {kind}.")
    if content["format"] > FORMAT:
        raise UserError(
            f"{path} was saved by a newer vic3d (format {content['format']}; this one reads up to {FORMAT}). "
            "Upgrade vic3d to open it."
        )
    return {key: value for key, value in content.items() if key not in ("vic3d", "format")}


def labelled(content: dict[str, Any], kind: str) -> dict[str, Any]:
    return {"vic3d": kind, "format": FORMAT, **content}

"""The tables and recipes that were opened last. A source's JSON has no password."""

import json
from contextlib import suppress
from pathlib import Path

from vic3d.gui.preferences import preferences
from vic3d.recipe import Source

_MOST = 12


def recent() -> list[Source]:
    """The latest first; none if the setting is damaged."""
    with suppress(ValueError, TypeError):
        return [Source.of(**one) for one in json.loads(str(preferences().value("recent", "[]")))]
    return []


def remember(source: Source) -> None:
    if not source.is_url:
        source = source.replace(location=str(Path(source.location).expanduser().absolute()))
    source = source.without_secrets()
    others = [one for one in recent() if _identity(one) != _identity(source)]
    kept = [one.model_dump(mode="json", exclude_defaults=True) for one in [source, *others][:_MOST]]
    preferences().setValue("recent", json.dumps(kept))


def forget_all() -> None:
    preferences().remove("recent")


def title_of(source: Source) -> str:
    path, part = Path(source.location), " ".join((source.sheet or source.table or source.sql or "").split())
    name = source.location if source.is_url else f"{path.name}  —  {path.parent.name or path.parent}"
    return name + (f"  ({part if len(part) <= 40 else part[:39] + '…'})" if part else "")


def _identity(source: Source) -> tuple[str | None, ...]:
    return source.location, source.sheet, source.table, source.sql

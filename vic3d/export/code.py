"""A recipe as Python, and as a command line, for the user to keep beside their other scripts."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vic3d.errors import UserError
from vic3d.readers.database import PASSWORD_VARIABLE
from vic3d.recipe import Recipe, Source, Step
from vic3d.recipe.base import Settings

_WIDTH = 120


def as_python(recipe: Recipe) -> str:
    """A script that leaves the recipe's labels in `labels`. Without a source, it runs on a variable `table`."""
    source = recipe.source and _portable(recipe.source)
    lines = ["import vic3d", ""]
    if source and source.is_url:
        lines.append(f"# If the database needs a password, set the environment variable {PASSWORD_VARIABLE}.")
    other = recipe.comparison if recipe.exports_other_method else None
    kept = Recipe(source=source, root=recipe.root, comparison=other)
    run, labels = f"model = vic3d.run(recipe{'' if source else ', table'})", "model.labels_"
    if other:
        run, labels = (
            f"compared = vic3d.compare({'' if source else 'table, '}recipe=recipe)",
            f"compared[{other.exported!r}].labels",
        )
    lines += [
        f"recipe = {_literal(_changed(kept), 0, len('recipe = '))}",
        run + ("" if source else "  # your data frame or array"),
        f"labels = {labels}  # -1 is noise, -2 a row left out",
    ]
    return "\n".join(lines) + "\n"


def needs_file(recipe: Recipe) -> bool:
    """Whether the recipe says more than options can."""
    return bool(
        recipe.root.edits or recipe.root.children or recipe.root.selection.interval or recipe.exports_other_method
    )


def as_command(recipe: Recipe, saved_at: Path | None = None) -> str:
    """For this system's shell. A recipe that `needs_file` must be given the file that it is saved in."""
    if recipe.source is None or recipe.source.location == "-":
        raise UserError("This table came from no file, so no command can read it. Copy as Python instead.")
    if needs_file(recipe):
        assert saved_at
        words = [str(saved_at.absolute())]
    else:
        source = _portable(recipe.source)
        words = [source.location, *_source_options(source), *_step_options(recipe.root)]
    verb = "compare" if recipe.exports_other_method else "cluster"
    return " ".join(map(_quoted, ["vic3d", verb, *words, "--out", "vic3d-results"]))


def _portable(source: Source) -> Source:
    if source.is_url or source.location == "-":
        return source.without_secrets()
    return source.replace(location=str(Path(source.location).expanduser().absolute()))


def _changed(value: Any) -> Any:
    """Settings as plain values, less those that are as by default. An edit is known by its `kind`, which stays."""
    if isinstance(value, Settings):
        usual = {name: field.get_default(call_default_factory=True) for name, field in type(value).model_fields.items()}
        return {name: _changed(part) for name, part in value if name == "kind" or part != usual[name]}
    if isinstance(value, dict):
        return {name: _changed(part) for name, part in value.items()}
    return list(map(_changed, value)) if isinstance(value, tuple) else value


def _literal(value: Any, indent: int, taken: int) -> str:
    """On one line if that fits, and else an item a line."""
    if not isinstance(value, dict | list) or indent + taken + len(repr(value)) < _WIDTH:
        return repr(value)
    items = [(f"{key!r}: ", part) for key, part in value.items()] if isinstance(value, dict) else []
    items = items or [("", part) for part in value]
    inner = "".join(f"{' ' * (indent + 4)}{key}{_literal(part, indent + 4, len(key))},\n" for key, part in items)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}{' ' * indent}{closing}"


def _source_options(source: Source) -> Iterator[str]:
    for name, value in _changed(source).items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{option}" if value else f"--no-{option}"
        elif name != "location":
            yield from _option(option, value)


def _step_options(step: Step) -> Iterator[str]:
    projection = _changed(step.projection)
    for name in ("columns", "exclude"):
        if name in projection:
            yield from _option(name, _listed(projection.pop(name)))
    kinds: dict[str, list[str]] = {}
    for column, transform in step.projection.transforms.items():
        cofactor = f":{_typed(transform.cofactor)}" if transform.kind == "asinh" else ""
        kinds.setdefault(transform.kind + cofactor, []).append(column)
    for kind, columns in kinds.items():
        yield from _option("transform", f"{kind}={_listed(columns)}")
    projection.pop("transforms", None)
    for name, value in (_changed(step.selection) | projection | _changed(step.field) | _changed(step.cut)).items():
        yield from _option("projection" if name == "method" else name.replace("_", "-"), _typed(value))


def _option(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]


def _listed(names: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return (";" if isinstance(value[0], list) else ",").join(map(_typed, value))
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _quoted(word: str) -> str:
    """Windows has no one way; this is PowerShell's, in which nothing between single quotes is expanded."""
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w-]+", word) else "'{}'".format(re.sub("['‘’‚‛]", r"\g<0>\g<0>", word))

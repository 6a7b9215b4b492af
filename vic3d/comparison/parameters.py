"""A method's parameters, described for whatever lists them or makes a form of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from vic3d.comparison.catalogue import Method


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    default: Any
    """None if it is proposed."""
    choices: tuple[str, ...]
    """The words that it takes."""
    kind: type | None
    """What else it takes: int, float, bool, or tuple for a table of numbers."""


def parameters_taken(method: Method) -> list[Parameter]:
    """Those that can make a difference to it, with only the choices that it allows."""
    narrowed: dict[str, tuple[str, ...]] = {"distance": method.distances, "choose_by": method.criteria}
    found = []
    for name, field in method.parameters.model_fields.items():
        forms = list(_forms(field.annotation))
        words = narrowed.get(name) or tuple(form for form in forms if isinstance(form, str))
        kind = next((form for form in forms if form in (int, float, bool, tuple)), None)
        if name != "p" or "minkowski" in method.distances:
            found.append(Parameter(name, field.description or "", field.default, words, kind))
    return found


def _forms(annotation: Any) -> Iterator[Any]:
    """Each word and each type that an annotation allows."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        for part in get_args(annotation):
            yield from _forms(part)
    elif origin is Literal:
        yield from get_args(annotation)
    else:
        yield origin or annotation

"""What every part of a recipe has in common: it is frozen, checked, and changed only by copying."""

from itertools import takewhile
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from vic3d.errors import UserError

_MOST_SHOWN = 200
_TYPES = ("bool", "int", "float", "str", "list", "dict")


class Settings(BaseModel):
    """A frozen group of settings."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, hide_input_in_errors=True
    )

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make settings from a user's values, raising `UserError` for one that is not allowed."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise UserError(_describe(error)) from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some values changed."""
        return self.of(**{**dict(self), **changes})


def _describe(error: ValidationError) -> str:
    """One sentence on the first setting that is wrong, with everything that it may be."""
    problems = error.errors()
    first = problems[0]
    if not first["loc"]:
        return first["msg"].removeprefix("Value error, ")
    name = _name_of(first["loc"])
    if unknown := [problem for problem in problems if problem["type"] == "extra_forbidden"]:
        return f"There is no setting {_name_of(unknown[0]['loc'])}."
    if first["type"] == "missing":
        return f"{name} must be given."
    # A setting of several forms fails once for each; a complaint about the mere type says least.
    own = [problem for problem in problems if _name_of(problem["loc"]) == name]
    telling = [problem for problem in own if not problem["type"].endswith(("_type", "_parsing"))] or own
    demands = dict.fromkeys(
        problem["msg"].removeprefix("Value error, ").replace("Input should", "it should") for problem in telling
    )
    # An address may hold a password.
    given, address, _ = repr(first["input"]).partition("://")
    shown = given[:_MOST_SHOWN] + address + "..." * bool(address or len(given) > _MOST_SHOWN)
    return f"{name} cannot be {shown}: {', or '.join(demands)}."


def _name_of(place: tuple[int | str, ...]) -> str:
    """Such as "root.cut.threshold". pydantic's place also has positions in lists, and the type that it tried."""
    first, *rest = place
    names = (part for part in rest if isinstance(part, str))
    return ".".join([str(first), *takewhile(lambda part: part.isidentifier() and part not in _TYPES, names)])

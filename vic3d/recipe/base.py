"""What every part of a recipe has in common: it is frozen, checked, and changed only by copying."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from vic3d.errors import UserError


class Settings(BaseModel):
    """A frozen group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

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
    name = first["loc"][0]
    # A setting of several forms fails once for each; a complaint about the mere type says least.
    own = [problem for problem in problems if problem["loc"][0] == name]
    telling = [problem for problem in own if not problem["type"].endswith(("_type", "_parsing"))] or own
    demands = dict.fromkeys(
        problem["msg"].removeprefix("Value error, ").replace("Input should", "it should") for problem in telling
    )
    return f"{name} cannot be {first['input']!r}: {', or '.join(demands)}."

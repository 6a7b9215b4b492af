"""What all query solids have in common.

Each is a frozen value whose `repr` is its query, so `shape.replace(centre=...)` is all that a drag has to do.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from vic3d.core.solids import JUST_OUTSIDE, Sides, Solid
from vic3d.errors import UserError

Point = tuple[float, ...]

_FARTHEST = 1e100


@dataclass(frozen=True, eq=False, repr=False)
class Primitive(Solid):
    """Its first setting is a point."""

    form: ClassVar[str]
    """Its name in a query and in Python."""
    exact: ClassVar[bool] = True
    """Whether the function is the distance to the surface. None changes faster than the distance."""

    @classmethod
    def settings(cls) -> list[str]:
        return [one.name for one in fields(cls) if not one.kw_only]

    def replace(self, **changes: Any) -> Self:
        return replace(self, **changes)

    @property
    def dimensions(self) -> int:
        return len(getattr(self, self.settings()[0]))

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        values, slack = self.values(centres), self._slack(half)
        return values >= -slack, values <= slack

    def _slack(self, half: np.ndarray) -> float:
        """The most that the function changes from a box's centre to its corners."""
        return float(np.linalg.norm(half))

    def __repr__(self) -> str:
        given = [(one, getattr(self, one.name)) for one in fields(self) if not one.kw_only]
        parts = [f"{one.name}=" * (one.default is None) + _written(value) for one, value in given if value is not None]
        return f"{self.form}({', '.join(parts)})"

    def _take(self, name: str, wanted: str, *shapes: tuple[int, ...], endless: bool = False) -> np.ndarray:
        """Check that a setting is numbers in one of some shapes, where -1 is any length, and freeze it."""
        given = getattr(self, name)
        try:
            array = np.asarray(given, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            array = np.array(np.nan)
        if array.ndim == 0 and (1,) in shapes:
            array = array.reshape(1)
        fits = array.shape in shapes or (-1, *array.shape[1:]) in shapes
        self._demand(fits and ((np.abs(array) < _FARTHEST) | (endless & np.isinf(array))).all(), name, wanted)
        object.__setattr__(self, name, _frozen(array.tolist()))
        return array

    def _point(self, name: str, endless: bool = False) -> np.ndarray:
        if name == self.settings()[0]:
            return self._take(name, "a point, such as (0, 0, 0)", (1,), (2,), (3,), endless=endless)
        return self._take(name, f"{self.dimensions} numbers", (self.dimensions,), endless=endless)

    def _length(self, name: str) -> None:
        self._demand(self._take(name, "a number", ()) > 0, name, "above 0")

    def _demand(self, condition: Any, name: str, wanted: str) -> None:
        if not condition:
            raise UserError(f"The {self.form}'s {name} must be {wanted}, not {getattr(self, name)!r:.80}.")


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def signed(distances: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Distances to a surface as a solid's function, which is below zero even at no distance outside."""
    return np.where(inside, distances, np.minimum(-distances, JUST_OUTSIDE))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _written(value: Any) -> str:
    """With every digit that is needed to read the same number back."""
    return f"({', '.join(map(_written, value))})" if isinstance(value, tuple) else repr(value).removesuffix(".0")

"""A query as a list that reads from the top down: a solid, and then what is done to all that came before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from vic3d.core.algebra import Complement, Grown, Intersection, Union, shapes_in, with_shape
from vic3d.core.query_solid import Primitive
from vic3d.core.solids import Solid

Join = Literal["or", "and", "without"]
Action = Literal["start", "complement", "grow"] | Join


@dataclass(frozen=True, eq=False)
class Term:
    action: Action
    solid: Solid | None = None
    """None for a complement and for growing."""
    distance: float = 0.0

    @property
    def shapes(self) -> list[Primitive]:
        """Several if the term is a query in brackets."""
        return shapes_in(self.solid) if self.solid else []

    def with_shape(self, index: int, shape: Primitive) -> "Term":
        assert self.solid
        return replace(self, solid=with_shape(self.solid, index, shape))


def terms_of(solid: Solid) -> list[Term]:
    match solid:
        case Union(parts=(first, *others)):
            return [*terms_of(first), *(Term("or", other) for other in others)]
        case Intersection(parts=(first, *others)):
            later = (Term("without", ~one) if isinstance(one, Complement) else Term("and", one) for one in others)
            return [*terms_of(first), *later]
        case Complement(parts=(part,)):
            return [*terms_of(part), Term("complement")]
        case Grown(parts=(part,), distance=distance):
            return [*terms_of(part), Term("grow", distance=distance)]
    return [Term("start", solid)]


def solid_of(terms: Sequence[Term]) -> Solid | None:
    """Terms before the first solid have nothing to act on, and are passed over."""
    whole: Solid | None = None
    for term in terms:
        if whole is None:
            whole = term.solid
        elif term.solid is None:
            whole = ~whole if term.action == "complement" else whole.grow(term.distance)
        elif term.action == "or":
            whole |= term.solid
        else:
            whole &= ~term.solid if term.action == "without" else term.solid
    return whole

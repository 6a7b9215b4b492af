"""Building the recipe's queries. Every finished change is one entry in the history."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

from vic3d.core.query_solid import Primitive
from vic3d.core.solids import Solid
from vic3d.errors import UserError
from vic3d.pipeline.queries import Selector, step_asked
from vic3d.recipe import Query
from vic3d.workspace.terms import Join, Term, solid_of, terms_of
from vic3d.workspace.workspace import Workspace


class Querying:
    """The queries of the step shown, of which one is in hand. A change that cannot be made raises `UserError`."""

    def __init__(self, workspace: Workspace, changed: Callable[[], None]) -> None:
        self._workspace, self._changed = workspace, changed
        self._name: str | None = None
        self._starting = False
        self.selector: Selector | None = None
        self.terms: list[Term] = []
        """Of the query in hand. During a drag they are ahead of the recipe."""
        self.part = 0, 0
        """The chosen term, and which of its shapes."""
        self.dragging = False
        self.problem: UserError | None = None
        """Why the query in hand has no meaning just now."""

    @property
    def queries(self) -> list[Query]:
        return [query for query in self._workspace.recipe.queries if query.step == self._workspace.path]

    @property
    def query(self) -> Query | None:
        """None until a new one has its first solid."""
        queries = [] if self._starting else self.queries
        return next((query for query in queries if query.name == self._name), queries[-1] if queries else None)

    @property
    def term(self) -> Term | None:
        return self.terms[self.part[0]] if self.terms else None

    @property
    def shape(self) -> Primitive | None:
        shapes = self.term.shapes if self.term else []
        return shapes[self.part[1]] if self.part[1] < len(shapes) else None

    def refresh(self) -> None:
        """Catch up with the workspace."""
        outcome, query = self._workspace.outcome, self.query
        if outcome is None:
            self.selector, self._starting = None, False
        elif self.selector is None or self.selector.result is not outcome.frame.result:
            self.selector = Selector(outcome.frame.result)
        if not (self.dragging and query and outcome):
            self.terms, self.problem, self.dragging = [], None, False
            try:
                if query and outcome and self.selector:
                    step_asked(query, outcome.result)
                    self.terms = terms_of(self.selector.gates.solid(query.expression))
            except UserError as error:
                self.problem = error
        if self.terms and self.part[0] >= len(self.terms):
            self.part = len(self.terms) - 1, 0
        self._changed()

    def take(self, name: str | None) -> None:
        """Take a query in hand, or with None start another."""
        self._name, self._starting, self.part = name, name is None, (0, 0)
        self.refresh()

    def choose(self, term: int, shape: int = 0) -> None:
        self.part = term, shape
        self._changed()

    def add(self, solid: Solid) -> None:
        self._append(Term("or", solid), "add to query" if self.terms else "new query")

    def complement(self) -> None:
        self._append(Term("complement"), "complement")

    def grow(self, distance: float) -> None:
        self._append(Term("grow", distance=distance), "grow")

    def join_by(self, join: Join) -> None:
        self._commit_terms(self._with_term(action=join), "combine solids")

    def set_distance(self, distance: float) -> None:
        self._commit_terms(self._with_term(distance=distance), "grow")

    def remove_term(self) -> None:
        self._commit_terms(self.terms[: self.part[0]] + self.terms[self.part[0] + 1 :], "remove from query")

    def drag(self, shape: Primitive) -> None:
        """Show the chosen shape changed, until `drop` or `let_go`."""
        assert self.term
        self.terms, self.dragging = self._with_term(solid=self.term.with_shape(self.part[1], shape).solid), True
        self._changed()

    def drop(self) -> None:
        if self.dragging and self.shape:
            self.dragging = False
            self._commit_terms(self.terms, f"change {self.shape.form.replace('_', '-')}")

    def let_go(self) -> None:
        self.dragging = False
        self.refresh()

    def write(self, expression: str, label: str = "type query") -> None:
        """The query in hand, or a new one, becomes an expression in the axes that are shown."""
        assert self.selector
        self.selector.check(expression)
        axes = self.selector.result.model.projection.axes
        if self.query:
            self.change(label, expression=expression.strip(), axes=axes)
            return
        queries = self._workspace.recipe.queries
        names = (f"query {number}" for number in count(1))
        name = next(name for name in names if name not in {query.name for query in queries})
        self._name, self._starting = name, False
        self._commit(
            [*queries, Query(name=name, expression=expression.strip(), step=self._workspace.path, axes=axes)], label
        )

    def change(self, label: str, **changes: Any) -> None:
        query = self.query
        assert query
        queries = [one.replace(**changes) if one is query else one for one in self._workspace.recipe.queries]
        if changes.get("name") in {one.name for one in self._workspace.recipe.queries if one is not query}:
            raise UserError(f"There is already a query called {changes['name']!r}.")
        self._name = changes.get("name", query.name)
        self._commit(queries, label)

    def delete(self) -> None:
        self._commit([one for one in self._workspace.recipe.queries if one is not self.query], "delete query")

    def _append(self, term: Term, label: str) -> None:
        self._commit_terms([*self.terms, term], label)
        self.choose(max(len(self.terms) - 1, 0))

    def _with_term(self, **changes: Any) -> list[Term]:
        return [replace(term, **changes) if term is self.term else term for term in self.terms]

    def _commit_terms(self, terms: list[Term], label: str) -> None:
        solid = solid_of(terms)
        self.write(repr(solid), label) if solid else self.delete()

    def _commit(self, queries: list[Query], label: str) -> None:
        self._workspace.commit_recipe(self._workspace.recipe.replace(queries=queries), label)
        self.refresh()

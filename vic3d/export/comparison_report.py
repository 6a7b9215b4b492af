"""The report's sections on a comparison."""

from collections.abc import Iterator

import numpy as np

from vic3d.analysis.agreement import Agreement
from vic3d.comparison import tables
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.compared import Comparison
from vic3d.comparison.outcome import Outcome
from vic3d.export.comparison_charts import count_chart, heat_map
from vic3d.export.report import Section
from vic3d.export.wording import figure, percent, some
from vic3d.pipeline.summary import Summary
from vic3d.recipe.comparison import SOLIDS

_MOST_SHOWN = 30
_MOST_PAIRS = 45


def sections_of(comparison: Comparison, picture: bytes | None) -> Iterator[Section]:
    """`picture` is the side-by-side one, if it could be drawn."""
    caption = (
        "Each cluster is drawn by the field of its own rows, all at the density "
        f"{figure(comparison.threshold)}. Ringed rows are in another cluster than in the first panel."
    )
    scores = _worded(tables.scores(comparison), without=("notes", "error"))
    yield Section("Comparison of methods", list(_about(comparison)), scores, [(caption, picture)] if picture else [])
    if 0 < len((pairs := tables.pairs(comparison)).get("first", ())) <= _MOST_PAIRS:
        yield Section("Agreement between the methods", table=_worded(pairs))
    for name, agreement in comparison.against_truth.items():
        yield _against_truth(name, str(comparison.settings.truth), agreement)
    if comparison.curves:
        charts = [(comparison[name].title, count_chart(curves)) for name, curves in comparison.curves.items()]
        yield Section("The number of clusters", ["The ring on each curve is its choice."], pictures=charts)
    for outcome in comparison.outcomes.values():
        if outcome.fit.column_labels is not None:
            about = "Rows and columns are ordered by their clusters. Each column's colours are about its own median."
            yield Section(f"Blocks found by {outcome.name}", pictures=[(about, heat_map(outcome))])
    yield Section("The methods' parameters", ["Those not listed have their defaults."], _parameters(comparison))


def _about(comparison: Comparison) -> Iterator[str]:
    settings, rows = comparison.settings, int(np.count_nonzero(comparison.result.used))
    yield (
        f"The scores are measured in {'all chosen columns' if settings.on == 'columns' else 'the projection'}. Higher "
        "is better, but for Davies-Bouldin and the variation of information. Of the scores that need no truth, only "
        "DBCV does not favour round clusters."
    )
    if len(comparison.outcomes) > 1:
        disputed = int(np.count_nonzero(comparison.disputed()))
        yield f"The methods disagree on {disputed:,} of {rows:,} rows ({percent(disputed, rows)})."
    if settings.exported != SOLIDS:
        yield f"The exported labels are those of {settings.exported}. The rest of this report is of the solids."
    yield from comparison.all_notes


def _against_truth(name: str, truth: str, agreement: Agreement) -> Section:
    """The contingency table of the largest classes and clusters, with each class's F1."""
    rows, columns = (np.sort(np.argsort(-agreement.table.sum(axis), kind="stable")[:_MOST_SHOWN]) for axis in (1, 0))
    f1 = list(agreement.f1.values())
    table: Summary = {
        "class": [str(tables.class_name(value)) for value in agreement.classes[rows]],
        "F1": [round(f1[row], 3) for row in rows],
    }
    for column, cluster in zip(columns, agreement.clusters[columns], strict=True):
        table["noise" if cluster < 0 else f"cluster {cluster}"] = agreement.table[rows, column].tolist()
    cut = ["Only the largest are shown; contingency.csv has all."] if max(agreement.table.shape) > _MOST_SHOWN else []
    return Section(f"{name} against {truth}", cut, table)


def _parameters(comparison: Comparison) -> Summary:
    outcomes = [outcome for outcome in comparison.outcomes.values() if outcome.entry.method != SOLIDS]
    return {
        "method": [outcome.title for outcome in outcomes],
        "on": [some(outcome.space.projection.axes) for outcome in outcomes],
        "parameters": [_given(outcome, comparison.settings.clusters) for outcome in outcomes],
    }


def _given(outcome: Outcome, clusters: int | None) -> str:
    known = METHODS[outcome.entry.method].parameters.model_fields
    values = {name: value for name, value in outcome.entry.parameters.items() if value != known[name].default}
    values = ({"clusters": clusters} if clusters and "clusters" in known else {}) | values
    return ", ".join(f"{name}={'given' if isinstance(value, list) else value}" for name, value in values.items())


def _worded(table: Summary, without: tuple[str, ...] = ()) -> Summary:
    return {name.replace("_", " "): column for name, column in table.items() if name not in without}

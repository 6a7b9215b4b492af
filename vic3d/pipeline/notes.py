"""What the user should know about a step, a sentence each."""

from collections.abc import Iterator, Mapping, Sequence

from vic3d.core.survey import Sample
from vic3d.pipeline.clusters import Clusters
from vic3d.pipeline.column_names import not_a_measurement
from vic3d.pipeline.inputs import Input

NO_CLUSTERS = "No separate clusters: nothing in these axes stands apart by more than chance would give."


def on_rows(filtered: int, incomplete: int, inputs: Sequence[Input]) -> Iterator[str]:
    if filtered:
        yield f"{_rows(filtered)} left out by the filter."
    if incomplete:
        logged = any(one.transform and one.transform.kind == "log" for one in inputs)
        yield f"{_rows(incomplete)} left out for missing or infinite values{', or ones with no log' if logged else ''}."


def on_inputs(sample: Sample, inputs: Sequence[Input]) -> Iterator[str]:
    if transformed := [one.title for one in inputs if one.transform]:
        more = f" and {len(transformed) - 12} more" * (len(transformed) > 12)
        yield f"Transformed: {', '.join(transformed[:12])}{more}."
    for index, one in enumerate(inputs[:64]):
        if pile := sample.pile(index):
            yield f"{pile[1]:.0%} of {one.title} is piled at exactly {pile[0]:g}."


def on_constants(reasons: Mapping[str, str], dimensions: int) -> Iterator[str]:
    constants = [name for name, reason in reasons.items() if reason == "constant" and not not_a_measurement(name)]
    if constants and dimensions < 3:
        yield f"The clusters are in {dimensions}-D, since the rows do not vary in {', '.join(constants[:12])}."


def on_clusters(clusters: Clusters, edited: bool) -> Iterator[str]:
    if len(clusters) == 1 and clusters.threshold is None and not edited:
        yield NO_CLUSTERS
    elif not clusters.items and clusters.threshold is None and not edited:
        yield "0 clusters: no solid holds enough rows. Widen the bandwidth, or leave it to be chosen automatically."
    elif not clusters.items:
        yield "0 clusters: no solid holds enough rows. Lower the threshold or widen the bandwidth."


def _rows(count: int) -> str:
    return "1 row is" if count == 1 else f"{count:,} rows are"

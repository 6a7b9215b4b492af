"""The settings as the methods section of a paper would give them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from vic3d.export.parts import Space
from vic3d.export.tally import Tally
from vic3d.export.wording import figure, percent, some
from vic3d.pipeline import Model
from vic3d.readers.names import counted

_EDITS = {"level": "change of threshold", "split": "split", "merge": "merge", "discard": "removal"}


def methods_paragraphs(spaces: Sequence[Space], tally: Tally) -> list[str]:
    """One for each step, and one on the outcome."""
    steps = [" ".join([*_on_rows(space), *_on_axes(space.model), *_on_clusters(space.model)]) for space in spaces]
    clustered = sum(tally.sizes)
    outcome = (
        f"This gave {counted(len(tally.sizes), 'cluster')} holding {clustered:,} of {counted(tally.rows, 'row')} "
        f"({percent(clustered, tally.rows)}), with {tally.noise:,} as noise and {tally.left_out:,} left out."
    )
    return [*steps, outcome]


def _on_rows(space: Space) -> Iterator[str]:
    model, selection = space.model, space.model.step.selection
    columns = some([one.title for one in model.inputs], 60)
    if space.path:
        yield f"The {counted(model.rows, 'row')} of {space.title} were clustered again, on {columns}."
    else:
        yield f"We clustered {counted(model.rows, 'row')} on {columns} with vic3d, as solids in a density field."
    if selection.where:
        yield f"Only rows with {selection.where} were used."
    if interval := selection.interval:
        yield f"Only rows with {interval.column} from {interval.start:.15g} up to {interval.stop:.15g} were used."
    if weight := model.step.field.weight:
        yield f"Each row was weighted by {weight}."


def _on_axes(model: Model) -> Iterator[str]:
    settings, axes = model.step.projection, model.projection.axes
    scaled = "automatic" if settings.scale == "auto" else f"'{settings.scale}'"
    if settings.method == "search":
        yield f"A search for the most clustered view, with {scaled} scaling, chose the axes {'; '.join(axes)}."
    elif isinstance(settings.method, tuple):
        yield f"A given linear map projected the rows onto the axes {'; '.join(axes)}."
    elif model.projection.columns is None:
        yield f"After {scaled} scaling, the rows were projected onto {counted(len(axes), 'principal component')}."
    field = model.step.field
    widths = zip(model.field_tree.grid.bandwidth, axes, strict=True)
    yield (
        f"Their density was estimated with the {field.kernel.replace('gaussian', 'Gaussian')} kernel and "
        f"{'an automatically chosen' if field.bandwidth == 'auto' else 'a'} bandwidth (its standard deviation) "
        f"of {', '.join(f'{figure(width)} in {axis}' for width, axis in widths)}."
    )


def _on_clusters(model: Model) -> Iterator[str]:
    cut, threshold = model.step.cut, model.clusters.threshold
    unit = ("length", "area", "volume")[model.projection.dimensions - 1]
    if threshold is None:
        yield "Clusters were the regions around peaks that stand out from sampling noise, each at its own threshold."
    else:
        chosen = f", the level that encloses {percent(cut.enclose)} of the rows" if cut.enclose else ""
        yield f"Clusters were the connected regions with at least {figure(threshold)} rows per unit {unit}{chosen}."
    if cut.min_cluster_size == "auto":
        yield "The least size of a cluster was chosen automatically."
    else:
        yield f"Regions of fewer than {figure(cut.min_cluster_size)} rows were dropped."
    if edits := Counter(_EDITS[edit.kind] for edit in model.step.edits if edit.kind in _EDITS):
        listed = ", ".join(f"{kind}: {times}" for kind, times in edits.items())
        yield f"The clusters were then edited by hand ({listed})."
    yield "Rows outside them were " + (
        "given to their nearest cluster." if cut.assign == "all" else "counted as noise."
    )

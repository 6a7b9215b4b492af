"""`vic3d compare`: other methods on the same rows, without a window."""

import json as json_text
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, get_args

from cyclopts import Group, Parameter

from vic3d.cli import values
from vic3d.cli.cluster import print_settings
from vic3d.cli.large import NO_LARGE_OPTIONS, LargeOptions
from vic3d.cli.options import (
    NO_SOURCE_OPTIONS,
    NO_STEP_OPTIONS,
    OUTPUT,
    Data,
    Json,
    OutputOptions,
    SourceOptions,
    StepOptions,
    flag,
    option,
)
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written
from vic3d.cli.progress import Progress
from vic3d.comparison.catalogue import METHODS, Method
from vic3d.comparison.child import Child
from vic3d.comparison.parameters import parameters_taken
from vic3d.comparison.plan import USUAL_METHODS, planned
from vic3d.errors import UserError
from vic3d.export.wording import notes_of
from vic3d.recipe import Recipe
from vic3d.recipe.comparison import SOLIDS
from vic3d.recipe.methods import DistanceName

if TYPE_CHECKING:
    from vic3d.comparison.compared import Comparison

GROUP = Group("Methods", sort_key=-1)
_HEADINGS = {
    "method": "method",
    "clusters": "clusters",
    "noise": "noise",
    "adjusted_rand": "adjusted Rand",
    "mean_f1": "mean F1",
    "silhouette": "silhouette",
    "dbcv": "DBCV",
    "seconds": "seconds",
    "proposed": "proposed",
}


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class MethodOptions:
    methods: Annotated[
        tuple[str, ...],
        option(
            "A,B",
            GROUP,
            f"all, or any of {SOLIDS}, {', '.join(METHODS)}. NAME=METHOD enters one again under another name.",
            ",".join(USUAL_METHODS),
        ),
    ] = ()
    clusters: Annotated[
        int | None, option("K", GROUP, "The number of clusters, for the methods that take one.", "the field's")
    ] = None
    truth: Annotated[str | None, option("COLUMN", GROUP, "Known classes to score against; never clustered.")] = None
    on: Annotated[
        str | None, option("WHAT", GROUP, "What the methods cluster: all chosen columns, or the projection.", "columns")
    ] = None
    distance: Annotated[str | None, option("NAME", GROUP, f"For all: {', '.join(get_args(DistanceName))}.")] = None
    set: Annotated[
        tuple[str, ...],
        option("NAME=VALUE", GROUP, "A parameter of one method, as in dbscan.radius=2, or of all, as in seed=1."),
    ] = ()
    shared_threshold: Annotated[
        str | None, option("DENSITY", GROUP, "The surface at which all methods' solids are drawn.", "auto")
    ] = None
    export: Annotated[
        str | None, option("METHOD", OUTPUT, "Also write this other method's labels, cluster table and solids.")
    ] = None

    def applied(self, recipe: Recipe) -> Recipe:
        return planned(
            recipe,
            values.names(self.methods) or None,
            _parameters([*([f"distance={self.distance}"] if self.distance else []), *self.set]),
            clusters=self.clusters,
            truth=self.truth,
            on=self.on,
            threshold=values.number(self.shared_threshold, "--shared-threshold", "auto"),
            exported=self.export,
        )


NO_METHOD_OPTIONS = MethodOptions()


def compare(
    file: Annotated[str | None, Parameter(help="A table or a recipe, as for `vic3d cluster`.")] = None,
    /,
    *,
    out: Annotated[str | None, option("DIR", OUTPUT, "The folder to write to. It is made if need be.")] = None,
    chosen: MethodOptions = NO_METHOD_OPTIONS,
    listing: Annotated[bool, flag(GROUP, "List the methods' parameters, and stop.", name="--list")] = False,
    step: StepOptions = NO_STEP_OPTIONS,
    curves: Annotated[
        bool | None,
        flag(OUTPUT, "Write counts.csv, the curves that choose K. Done unless K is given.", negative="--no-curves"),
    ] = None,
    image: Annotated[bool, flag(OUTPUT, "Draw the methods side by side, in comparison.png.")] = False,
    report: Annotated[bool, flag(OUTPUT, "Write report.html, with the comparison.")] = False,
    labels: Annotated[tuple[str, ...], option("FORMAT", OUTPUT, "With --export: csv, parquet or xlsx.")] = (),
    mesh: Annotated[tuple[str, ...], option("FORMAT", OUTPUT, "With --export: as for `vic3d cluster`.")] = (),
    json: Json = False,
    data: Data = None,
    source: SourceOptions = NO_SOURCE_OPTIONS,
    large: LargeOptions = NO_LARGE_OPTIONS,
) -> None:
    if listing:
        _print_methods(planned(Recipe(), values.names(chosen.methods) or "all"), json)
        return
    if file is None or out is None:
        raise UserError("Give a file and a folder: vic3d compare FILE --out DIR. See `vic3d compare --help`.")
    folder, options = values.path(out), OutputOptions(labels=labels, mesh=mesh, image=image, report=report).checked()
    with Progress() as progress, Child() as child:
        # The child's libraries take as long to load as this process's, so both load at once.
        child.start("vic3d.comparison.run", "sklearn.metrics")
        from vic3d.cli.job import open_job
        from vic3d.comparison.comparer import Comparer
        from vic3d.export.comparison import check_comparison, export_comparison
        from vic3d.export.destination import Destination

        Destination(folder).check([])
        job = open_job(file, source, step, large, progress, data)
        recipe = chosen.applied(job.recipe)
        check_comparison(job.table, recipe, folder, options, job.recipe_file)
        comparer = Comparer(job.runner, child)
        comparison = comparer.run(recipe)
        if not comparison.outcomes:
            raise UserError(" ".join(comparison.all_notes))
        if curves or (curves is None and comparison.settings.clusters is None):
            comparison = comparer.with_curves(comparison)
        whole = comparer.runner.run(recipe)
        more: dict[str, Any] = {
            "chunks": lambda: job.runner.results(whole),
            "recipe_file": job.recipe_file,
            "report": progress,
        }
        written = export_comparison(comparison, recipe, folder, options, **more)
    notes = [*job.notes, *notes_of(comparison.result.model), *comparison.all_notes, *written.notes]
    print_notes(notes)
    _print_scores(comparison, {"files": written.files, "notes": notes} if json else None)
    if not json:
        print_written(folder, written.files)


def _parameters(typed: Iterable[str]) -> dict[str, Any]:
    """Values are JSON if they can be, so that centres can be given as [[0,0],[1,1]]."""
    found: dict[str, Any] = {}
    for one in typed:
        key, _, text = (part.strip() for part in one.partition("="))
        name, _, parameter = key.rpartition(".")
        if not parameter or not text:
            raise UserError(f"--set takes a name and a value, as in dbscan.radius=2, not {one!r}.")
        try:
            value = json_text.loads(text)
        except ValueError:
            value = text
        own = found.setdefault(name, {}) if name else found
        if not isinstance(own, dict):
            raise UserError(f"--set {one}: {name} is not one of the methods.")
        own[parameter.replace("-", "_")] = value
    return found


def _print_scores(comparison: "Comparison", as_json: dict[str, Any] | None) -> None:
    from vic3d.comparison.tables import scores

    table, model = scores(comparison), comparison.result.model
    if as_json is not None:
        methods = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        about = {"rows": model.rows, "columns": model.columns, "threshold": comparison.threshold}
        print_json(about | {"methods": methods} | as_json)
        return
    print_settings(model)
    print_line("")
    print_table({heading: table[name] for name, heading in _HEADINGS.items() if name in table}, kept=5)
    print_line("")
    if len(comparison.outcomes) > 1:
        print_line(f"The methods disagree on {comparison.disputed().sum():,} rows.", "bold")


def _print_methods(recipe: Recipe, json: bool) -> None:
    assert recipe.comparison
    methods = [METHODS[entry.method] for entry in recipe.comparison.entries if entry.method != SOLIDS]
    if json:
        print_json({method.name: _described(method) for method in methods})
        return
    for method in methods:
        sample = f", on at most {method.limit:,} rows" if method.limit else ""
        print_line(f"{method.name}: {method.title}{sample}", "bold")
        for name, about in _described(method).items():
            choices = f" One of {', '.join(about['choices'])}." if about["choices"] else ""
            default = "proposed" if about["default"] is None else json_text.dumps(about["default"]).strip('"')
            print_line(f"  {name:<18}{default:<11}{about['description']}{choices}")
        print_line("")
    print_line("Set one with --set METHOD.NAME=VALUE; METHOD.on=projection gives one method the axes alone.")


def _described(method: Method) -> dict[str, dict[str, Any]]:
    return {
        one.name: {"default": one.default, "description": one.description, "choices": () if one.kind else one.choices}
        for one in parameters_taken(method)
    }

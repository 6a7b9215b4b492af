"""The groups of options that commands share.

A command takes a group as one parameter, such as `source: SourceOptions = NO_SOURCE_OPTIONS`. Values stay as they
were typed until the recipe checks them, and one that is not given leaves the recipe's own as it is.
"""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, get_args

from cyclopts import Group, Parameter

from vic3d.cli import values
from vic3d.errors import UserError
from vic3d.export.options import ExportOptions, LabelFormat, MeshFormat
from vic3d.recipe import CutSettings, FieldSettings, ProjectionSettings, ReadAs, Source, Step
from vic3d.recipe.base import Settings
from vic3d.recipe.steps import Assign, KernelName, ProjectionName, Scale

COLUMNS, CLUSTERS, OUTPUT, READING, LARGE = (
    Group(name, sort_key=order)
    for order, name in enumerate(("Rows and columns", "Clusters", "Output", "Reading", "Large tables"))
)


def option(metavar: str, group: Group, text: str, default: str = "", **more: Any) -> Parameter:
    return Parameter(metavar=metavar, group=group, help=text + (f" Default: {default}." if default else ""), **more)


def flag(group: Group, text: str, **more: Any) -> Parameter:
    return Parameter(group=group, help=text, **more)


def _default(settings: type[Settings], name: str) -> str:
    value = settings.model_fields[name].default
    return ",".join(value) if isinstance(value, tuple) else str(value)


def _either(choices: Any) -> str:
    return ", ".join(get_args(choices))


File = Annotated[
    str,
    Parameter(help="A table: a file, a CSV or Parquet folder, a database URL, sample:NAME, or - for standard input."),
]
FileOrRecipe = Annotated[
    str, Parameter(help="A table (a file, a folder, a database URL, sample:NAME, or - for standard input) or a recipe.")
]
Out = Annotated[str, option("DIR", OUTPUT, "The folder to write to. It is made if need be.")]
Json = Annotated[bool, flag(OUTPUT, "Print one JSON object instead of text.")]
Data = Annotated[str | None, option("FILE", READING, "Run the recipe on this table instead of its own.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    sheet: Annotated[str | None, option("NAME", READING, "A workbook's sheet.")] = None
    table: Annotated[str | None, option("NAME", READING, "A database's table, a .npz array or an h5ad embedding.")] = (
        None
    )
    sql: Annotated[str | None, option("QUERY", READING, "A query, which is run read-only.")] = None
    separator: Annotated[str | None, option("CHAR", READING, "What parts the cells of a text file.")] = None
    decimal: Annotated[str | None, option("CHAR", READING, "The decimal mark: a point or a comma.")] = None
    header: Annotated[bool | None, flag(READING, "Whether the first row holds names.", negative="--no-header")] = None
    encoding: Annotated[str | None, option("NAME", READING, "A text file's encoding, such as cp1252.")] = None
    day_first: Annotated[
        bool | None, flag(READING, "Whether 01/02/2024 is in February.", negative="--no-day-first")
    ] = None
    compensate: Annotated[
        bool | None, flag(READING, "Whether to apply an FCS file's spillover matrix.", negative="--no-compensate")
    ] = None

    def applied(self, source: Source) -> Source:
        return source.replace(**_given(**asdict(self)))

    def source(self, location: str, like: ReadAs | Source | None = None) -> Source:
        """`like` is how a model's or a recipe's own table was read, which holds for the options that are not given."""
        from vic3d.readers import read_alike

        return self.applied(read_alike(Source.of(location=location), like))


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class StepOptions:
    columns: Annotated[
        tuple[str, ...], option("A,B,C", COLUMNS, "The columns to cluster.", "those that look like measurements")
    ] = ()
    exclude: Annotated[tuple[str, ...], option("A,B", COLUMNS, "Columns to leave out.")] = ()
    transform: Annotated[
        tuple[str, ...],
        option(
            "KIND=A,B", COLUMNS, "log, asinh:COFACTOR or none for some columns, as in asinh:150=CD4,CD8. Repeatable."
        ),
    ] = ()
    where: Annotated[
        str | None,
        option(
            "CONDITION",
            COLUMNS,
            'Cluster only some rows, as in "subject == 5 and age > 18".',
            allow_leading_hyphen=True,
        ),
    ] = None
    weight: Annotated[str | None, option("COLUMN", COLUMNS, "How many rows each row counts as.")] = None
    projection: Annotated[
        str | None,
        option(
            "METHOD",
            COLUMNS,
            f"How columns become axes: {_either(ProjectionName)}, or a matrix with a row a column, as in 1,0;0,1;1,1.",
            _default(ProjectionSettings, "method"),
            allow_leading_hyphen=True,
        ),
    ] = None
    scale: Annotated[
        str | None,
        option(
            "HOW", COLUMNS, f"How columns are made comparable: {_either(Scale)}.", _default(ProjectionSettings, "scale")
        ),
    ] = None
    kernel: Annotated[
        str | None,
        option(
            "NAME",
            CLUSTERS,
            f"The shape of a row's influence: {_either(KernelName)}.",
            _default(FieldSettings, "kernel"),
        ),
    ] = None
    bandwidth: Annotated[
        str | None,
        option(
            "H",
            CLUSTERS,
            "How far a row's influence reaches, in the axes' units: one number, or one an axis, as in 0.08,0.08,0.05.",
            _default(FieldSettings, "bandwidth"),
        ),
    ] = None
    threshold: Annotated[
        str | None,
        option(
            "DENSITY",
            CLUSTERS,
            "The solids' surface in rows per unit volume, or auto for one a cluster.",
            _default(CutSettings, "threshold"),
        ),
    ] = None
    enclose: Annotated[
        str | None, option("SHARE", CLUSTERS, "Instead of a threshold, the share of rows to enclose, as in 0.8.")
    ] = None
    min_cluster_size: Annotated[
        str | None, option("ROWS", CLUSTERS, "Smaller clusters are noise.", _default(CutSettings, "min_cluster_size"))
    ] = None
    assign: Annotated[
        str | None,
        option(
            "WHICH",
            CLUSTERS,
            f"{_either(Assign)}: label the rows inside solids, or give the others their nearest cluster too.",
            _default(CutSettings, "assign"),
        ),
    ] = None

    def applied(self, step: Step) -> Step:
        """The step with every option that was given in place of its own setting."""
        if self.columns and not values.names(self.columns):
            raise UserError("--columns names no column. Give them as in --columns a,b,c.")
        projection = _given(
            columns=values.names(self.columns) or None,
            exclude=values.names(self.exclude) or None,
            transforms=step.projection.transforms | values.transforms(self.transform),
            method=values.projection(self.projection),
            scale=self.scale,
        )
        field = _given(kernel=self.kernel, bandwidth=values.bandwidth(self.bandwidth), weight=self.weight)
        cut = _given(
            threshold=values.number(self.threshold, "--threshold", "auto"),
            enclose=values.number(self.enclose, "--enclose"),
            min_cluster_size=values.number(self.min_cluster_size, "--min-cluster-size", "auto"),
            assign=self.assign,
        )
        return step.replace(
            selection=step.selection.replace(**_given(where=self.where)),
            projection=step.projection.replace(**projection),
            field=step.field.replace(**field),
            cut=step.cut.replace(**cut),
        )


Labels = Annotated[
    tuple[str, ...],
    option(
        "FORMAT",
        OUTPUT,
        f"One or more of {_either(LabelFormat)}, or none. The last three are copies of such an input.",
        _default(ExportOptions, "labels"),
    ),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    labels: Labels = ()
    mesh: Annotated[
        tuple[str, ...],
        option("FORMAT", OUTPUT, f"One or more of {_either(MeshFormat)}, or none.", _default(ExportOptions, "mesh")),
    ] = ()
    mesh_per_cluster: Annotated[bool, flag(OUTPUT, "Also write a mesh file for each cluster, in solids/.")] = False
    field: Annotated[bool, flag(OUTPUT, "Write the density as field.vti, for ParaView.")] = False
    image: Annotated[bool, flag(OUTPUT, "Draw picture.png. No display is needed.")] = False
    report: Annotated[bool, flag(OUTPUT, "Write report.html, which opens offline in any browser.")] = False
    stability: Annotated[
        int | None, option("N", OUTPUT, "Score each cluster by how well it is found in N resamples of the rows.")
    ] = None

    def checked(self) -> ExportOptions:
        formats = {"labels": values.formats(self.labels), "mesh": values.formats(self.mesh)}
        return ExportOptions.of(**_given(**asdict(self) | formats))


NO_SOURCE_OPTIONS, NO_STEP_OPTIONS, NO_OUTPUT_OPTIONS = SourceOptions(), StepOptions(), OutputOptions()


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}

"""The tables that come with vic3d. "sample:penguins" stands for one wherever a file is asked for."""

from importlib.resources import files
from pathlib import Path

PREFIX = "sample:"


def samples() -> dict[str, Path]:
    """Each sample's file, by its name."""
    return {path.stem: path for path in sorted(Path(str(files("vic3d.data"))).glob("*.csv"))}


def sample_at(location: str) -> Path | None:
    """The file that a location such as "sample:iris" or "sample:iris.csv" stands for."""
    if not location.startswith(PREFIX):
        return None
    return samples().get(location.removeprefix(PREFIX).lower().removesuffix(".csv"))


def why_missing(location: str) -> str:
    """What to say of a location where there is nothing."""
    if location.startswith(PREFIX):
        return f"There is no such sample. The samples are: {', '.join(samples())}."
    name = Path(location).stem.lower()
    return "There is no such file or folder." + f" vic3d's own sample is {PREFIX}{name}." * (name in samples())

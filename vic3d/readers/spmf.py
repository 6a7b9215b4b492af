"""SPMF's files of instances, and the files of clusters that it writes from them."""

import re
from pathlib import Path

from vic3d.errors import UserError
from vic3d.readers.arrays import text_table
from vic3d.readers.names import counted, listed
from vic3d.readers.parser import parse
from vic3d.readers.text import whole_text
from vic3d.recipe.source import Source
from vic3d.table import Table


def recognises(start: bytes) -> bool:
    """SPMF's files are named .txt, so only their first lines tell."""
    return re.search(rb"(?m)^(\xef\xbb\xbf)?@(ATTRIBUTEDEF|NAME)=", start) is not None


def read(path: Path, source: Source) -> Table:
    """The attributes, then the instances' names and clusters if the file has them."""
    notes: list[str] = []
    attributes: list[str] = []
    instances: list[tuple[list[str], str, str]] = []
    name, clusters = "", 0
    for line in map(str.strip, whole_text(path, source.encoding, notes).splitlines()):
        if line.startswith("@ATTRIBUTEDEF="):
            attributes.append(line.partition("=")[2])
        elif line.startswith("@NAME="):
            name = line.partition("=")[2]
        elif line.startswith("["):
            for member in map(str.split, re.findall(r"\[(.*?)\]", line)):
                named = len(member) - len(attributes) if attributes else 1
                instances.append((member[named:], " ".join(member[:named]), str(clusters)))
            clusters += 1
        elif line and line[0] not in "#%@":
            instances.append((re.split(r"[\s,;]+", line), name, ""))
            name = ""

    attributes = attributes or [""] * (len(instances[0][0]) if instances else 0)
    for values, _, _ in instances:
        if len(values) != len(attributes):
            raise UserError(
                f"The instance {listed([' '.join(values)])} should have {counted(len(attributes), 'value')}."
            )
    # The parser drops a column that has neither a name nor any content.
    extras = ["name" if any(name for _, name, _ in instances) else "", "spmf_cluster" if clusters else ""]
    cells = text_table([[*values, name, cluster] for values, name, cluster in instances], attributes + extras)
    return parse(cells, source.replace(decimal="."), notes)

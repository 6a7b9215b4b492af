"""SPMF's files of instances, and the files of clusters that it writes from them."""

import re
from pathlib import Path

from vic3d.errors import UserError
from vic3d.readers.arrays import from_texts, split_at_spaces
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
    instances: list[str] = []
    names: list[str] = []
    memberships: list[str] = []
    name, clusters = "", 0
    for line in filter(None, map(str.strip, whole_text(path, source.encoding, notes).splitlines())):
        if line[0] not in "#%@[":
            instances.append(line.replace(",", " ").replace(";", " "))
            names.append(name)
            memberships.append("")
            name = ""
        elif line.startswith("@ATTRIBUTEDEF="):
            attributes.append(line.partition("=")[2])
        elif line.startswith("@NAME="):
            name = line.partition("=")[2]
        elif line.startswith("["):
            for member in map(str.split, re.findall(r"\[(.*?)\]", line)):
                named = len(member) - len(attributes) if attributes else 1
                instances.append(" ".join(member[named:]))
                names.append(" ".join(member[:named]))
                memberships.append(str(clusters))
            clusters += 1

    attributes = attributes or [""] * (len(instances[0].split()) if instances else 0)
    if (cells := split_at_spaces(from_texts(instances), attributes)) is None:
        odd = next((line for line in instances if len(line.split()) != len(attributes)), instances[0])
        raise UserError(f"The instance {listed([odd])} should have {counted(len(attributes), 'value')}.")
    for title, texts in {"name": names, "spmf_cluster": memberships}.items():
        cells = cells.append_column(title, from_texts(texts)) if any(texts) else cells
    return parse(cells, source.replace(decimal="."), notes)

"""Flow and mass cytometry's FCS files. FlowIO reads the keywords; the events are a plain array of records."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vic3d.errors import UserError
from vic3d.readers.limits import check_size
from vic3d.readers.stored import numpy_table
from vic3d.recipe.source import ReadAs, Source
from vic3d.recipe.steps import Transform
from vic3d.table import Table

_NOT_FLUORESCENCE = re.compile(
    r"(?i)(?:[vb]?[fs]sc|[fs]s\b|forward|side|time|hdr|event|cell.?length|center|offset|width|residual|pulse|"
    r"trigger|sort|sample|file|cluster|index|ev\b|umap|t-?sne).*|.*-(?:w|width)"
)
_HOUSEKEEPING = re.compile(r"(?i).*\b(?:l/?d|live|dead|viability|zombie|dna\d?|beads?|barcode|cisplatin|dump)\b.*")
_METAL = re.compile(r"\(?[A-Z][a-z]?\d{2,3}\)?D[id]")
_LARGEST_TRANSFORMED = 30
"""asinh, logicle and log values stay below this; raw intensities do not."""

Keywords = Mapping[str, str]


def read(path: Path, source: Source) -> Table:
    """The stored values, without gain or log decoding. Columns are named by marker where there is one."""
    from flowio import FlowData

    with path.open("rb") as file:
        # The offset of the last byte, which instruments often get wrong by one, is not used.
        data = FlowData(file, only_text=True, nextdata_offset=0, ignore_offset_discrepancy=True)
    keywords = {key: value.strip() for key, value in data.text.items()}
    channels = [keywords.get(f"p{number}n", "") for number in range(1, data.channel_count + 1)]
    markers = [keywords.get(f"p{number}s", "") for number in range(1, data.channel_count + 1)]
    columns = _events(path, data, keywords)

    notes = [f"FCS {data.version}" + (f" from {keywords['cyt']}." if keywords.get("cyt") else ".")]
    if int(keywords.get("nextdata") or 0):
        notes.append("The file has several data sets; this is the first.")
    fluorescent = [index for index, channel in enumerate(channels) if not _NOT_FLUORESCENCE.fullmatch(channel)]
    cofactor = _cofactor(keywords, channels, columns, fluorescent)
    if source.compensate:
        _compensate(keywords, channels, columns, raw=cofactor is not None)
        notes.append("Compensated with the file's spillover matrix.")
    elif cofactor and _spillover(keywords):
        notes.append("Not compensated. The option to compensate applies the file's spillover matrix.")

    names = [
        f"{marker} ({channel})" if marker and markers.count(marker) > 1 else marker or channel
        for marker, channel in zip(markers, channels, strict=True)
    ]
    table = numpy_table(zip(names, columns, strict=True))
    names = table.columns
    linear = [index for index in fluorescent if cofactor and _is_linear(keywords, index)]
    if linear:
        notes.append(f"Fluorescence is raw, so by default it is clustered as asinh(x / {cofactor:g}).")
    elif fluorescent:
        notes.append("Fluorescence is already on a logarithmic or transformed scale, and is used as it is.")
    return replace(
        table,
        notes=tuple(notes),
        preferred=tuple(names[index] for index in _preferred(channels, markers, fluorescent)),
        transforms={names[index]: Transform(kind="asinh", cofactor=cofactor or 1) for index in linear},
        read_as=ReadAs(compensate=source.compensate, raw=bool(linear)),
    )


def _events(path: Path, data: Any, keywords: Keywords) -> list[np.ndarray]:
    kind, order = keywords["datatype"].upper(), [int(place) for place in keywords["byteord"].split(",")]
    numbers = range(1, data.channel_count + 1)
    if keywords.get("mode", "L").upper() != "L" or kind not in ("I", "F", "D"):
        raise UserError(f"FCS histograms and ASCII events ($DATATYPE {kind}) are not read. Export list-mode events.")
    bits = [int(keywords[f"p{number}b"]) for number in numbers]
    if any(width % 8 or width > 64 for width in bits) or order not in (sorted(order), sorted(order, reverse=True)):
        raise UserError(f"FCS events of {bits[0]} bits in byte order {keywords['byteord']} are not read. Export anew.")

    start = data.header["data_start"] or int(keywords["begindata"])
    stop = max(data.header["data_stop"], int(keywords.get("enddata") or 0))
    if int(keywords.get("begindata") or 0) not in (0, start):
        raise ValueError("its header and its keywords disagree on where the events start")
    size = data.event_count * sum(bits) // 8
    if start + size > min(data.file_size, stop + 2):
        raise EOFError(f"it should hold {data.event_count:,} events")
    check_size(data.event_count, len(bits), size)
    events = np.fromfile(path, np.uint8, size, offset=start).reshape(data.event_count, sum(bits) // 8)

    columns = []
    for number, field in zip(numbers, np.split(events, np.cumsum(bits[:-1], dtype=int) // 8, axis=1), strict=True):
        little = field if order[0] == 1 else field[:, ::-1]
        if keywords.get(f"p{number}datatype", kind).upper() == "I":
            integers = np.pad(little, ((0, 0), (0, 8 - little.shape[1]))).view("<i8")[:, 0]
            # Bits above a channel's range are the instrument's flags.
            used = (int(float(keywords[f"p{number}r"])) - 1).bit_length()
            columns.append(integers & ((1 << min(used, 63)) - 1))
        else:
            columns.append(little.copy().view(f"<f{little.shape[1]}")[:, 0])
    return columns


def _is_linear(keywords: Keywords, index: int) -> bool:
    return float(keywords.get(f"p{index + 1}e", "0").split(",")[0] or 0) == 0


def _cofactor(
    keywords: Keywords, channels: list[str], columns: list[np.ndarray], fluorescent: list[int]
) -> float | None:
    """The usual asinh cofactor for the instrument, or None if the fluorescence is not raw."""
    linear = [index for index in fluorescent if _is_linear(keywords, index)]
    samples = {index: columns[index][:100_000] for index in linear}
    bright = [index for index, sample in samples.items() if 1000 * np.sum(sample > _LARGEST_TRANSFORMED) > len(sample)]
    # A few added columns, such as cluster numbers, may be large in a file that is transformed.
    if 4 * len(bright) < max(1, len(linear)):
        return None
    if any(_METAL.fullmatch(channel) for channel in channels) or re.search("(?i)cytof|dvs", keywords.get("cyt", "")):
        return 5
    full_scale = max(max(float(keywords[f"p{index + 1}r"]), np.nanmax(columns[index])) for index in bright)
    return 150 if full_scale > 4096 else 1


def _preferred(channels: list[str], markers: list[str], fluorescent: list[int]) -> list[int]:
    """The named markers, else all fluorescence; of a channel's area and height, the area."""
    chosen = [
        index
        for index in fluorescent
        if not (channels[index].endswith("-H") and f"{channels[index][:-2]}-A" in channels)
        and not _HOUSEKEEPING.fullmatch(markers[index].replace("_", " "))
    ]
    named = [index for index in chosen if markers[index] not in ("", channels[index])]
    return named if len(named) > 1 else chosen


def _spillover(keywords: Keywords) -> list[str]:
    text = keywords.get("spillover") or keywords.get("spill")
    return [part.strip() for part in text.split(",")] if text else []


def _compensate(keywords: Keywords, channels: list[str], columns: list[np.ndarray], raw: bool) -> None:
    """Replace the columns that the spillover matrix covers by their unmixed values."""
    if not (parts := _spillover(keywords)):
        raise UserError("The file has no spillover matrix ($SPILLOVER), so it cannot be compensated.")
    size = int(parts[0])
    covered = [channels.index(name) if name in channels else int(name) - 1 for name in parts[1 : size + 1]]
    if not raw or not all(_is_linear(keywords, index) for index in covered):
        raise UserError("Only raw, linear fluorescence can be compensated, and this file's is not. Drop --compensate.")
    spillover = np.array(parts[size + 1 :], float).reshape(size, size)
    unmixed = np.linalg.solve(spillover.T, np.array([columns[index] for index in covered], float))
    for index, values in zip(covered, unmixed, strict=True):
        columns[index] = values

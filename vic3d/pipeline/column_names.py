"""What a column's name says about it."""

import re
from collections.abc import Sequence

_UNIT = r"(?:nm|um|µm|μm|mm|cm|m|km|px|pixels?|pc|kpc|mpc)"
_AXIS_WORD = r"(?:pos|position|coord|coordinate|centroid|center|centre|point|location)"
_XYZ = re.compile(rf"({_AXIS_WORD}?[ _.-]?)([xyz])([ _.-]?{_AXIS_WORD}?[ _.-]?(?:[\[(].*[\])]|{_UNIT})?)")
_EMBEDDING = re.compile(r"(?:x_)?(pca?|umap|t-?sne|mds|dim|diffmap)[ _.-]?(\d+)")
_LATITUDE = re.compile(r"(?:decimal)?lat(?:itude)?(?:\W.*|_.*)?")
_LONGITUDE = re.compile(r"(?:decimal)?(?:lon|long|lng|longitude)(?:\W.*|_deg.*)?")
_DEPTH = re.compile(r"depth(?:[ _.]?[\[(]?km[\])]?)?")

# Tried in order on a name in lower case, with its words parted by single spaces.
_NOT_MEASUREMENTS = {
    "an identifier": r".*\b(id|uid|uuid|index|idx|key|objectid|zip|zipcode|postcode)|id\b.*|.*name|row|no|unnamed.*",
    "a time": r"(.* )?(timestamp|date|datetime)( .*)?|(gps )?time( (s|ms|sec))?|(frame|year|month|day|hour)( birth)?|t",
    "an error estimate": r"(e|err|error|se|sd) .+|.+ (err|error|se|sd|sem|stderr)|uncertainty.*|locprec.*|chi2|error",
    "a class code": r"(.* )?(class|label|labels|cluster|group|category|type|code|flag|classification)"
    r"|region|target|channel|subject|sample|batch|species|truth",
}


def not_a_measurement(name: str) -> str | None:
    """What a column is, if its name says that it is something else than a measurement."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    return next((kind for kind, pattern in _NOT_MEASUREMENTS.items() if re.fullmatch(pattern, words)), None)


def coordinates(names: Sequence[str]) -> list[str]:
    """The two or three columns that are named as the coordinates of one space, if there are such."""
    families: dict[tuple[str, ...], dict[str | int, str]] = {}
    for name in names:
        if found := _XYZ.fullmatch(name.lower()):
            families.setdefault(("1", found[1], found[3]), {})[found[2]] = name
        elif found := _EMBEDDING.fullmatch(name.lower()):
            families.setdefault(("2", found[1]), {})[int(found[2])] = name
    spaces = [[axes[axis] for axis in sorted(axes)[:3]] for _, axes in sorted(families.items()) if len(axes) > 1]
    return max(spaces, key=len) if spaces else geographic(names)


def share_a_unit(names: Sequence[str]) -> bool:
    """Whether all are named as the coordinates of one space, in which a distance means the same along each."""
    return len(coordinates(names)) == len(names) and not geographic(names)


def geographic(names: Sequence[str]) -> list[str]:
    """Longitude and latitude, and a depth in km if there is one; nothing unless there are both."""
    found = [
        [name for name in names if pattern.fullmatch(name.lower())][:1] for pattern in (_LONGITUDE, _LATITUDE, _DEPTH)
    ]
    return [*found[0], *found[1], *found[2]] if found[0] and found[1] else []

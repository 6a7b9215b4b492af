"""Where a table comes from, and how to read it."""

import re
from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import field_serializer, field_validator

from vic3d.recipe.base import Settings
from vic3d.recipe.samples import sample_at

_URL = re.compile(r"[A-Za-z][\w+]+://")
# Up to the last "@", since people do not escape the one in a password.
_PASSWORD = re.compile(r"(?s)(?<=://)([^:/]*):(.*)@")
_PASSWORD_OR_PARAMETER = re.compile(r"(?s)://[^:/]*:.*[?&;].*=.*@")
_SECRET_PARAMETER = re.compile(
    r"(?i)(?<=[?&;])[\w.-]*(?:pass|pwd|secret|token|credential|odbc_connect)[\w.-]*=([^&]*)&?"
)


class Source(Settings):
    """A file, a folder of files, a database URL, or "-" for standard input. Options left as None are worked out."""

    location: str
    sheet: str | None = None
    table: str | None = None
    """A database's table, an array of a .npz file, or an h5ad file's embedding."""
    sql: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    encoding: str | None = None
    day_first: bool | None = None
    """Whether 01/02/2024 is the first of February."""
    compensate: bool = False

    @field_validator("location")
    @classmethod
    def _file_of_sample(cls, location: str) -> str:
        return str(sample_at(location) or location)

    @field_validator("location")
    @classmethod
    def _clear_where_password_ends(cls, location: str) -> str:
        if _URL.match(location) and _PASSWORD_OR_PARAMETER.search(location):
            raise ValueError(
                'it is not clear where the password ends. Write "=" in a password as %3D, and "@" in a parameter as %40'
            )
        return location

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("it should be the name of an encoding, such as utf-8, utf-16 or cp1252") from None
        return encoding

    @property
    def is_url(self) -> bool:
        return _URL.match(self.location) is not None

    def secrets(self) -> list[str]:
        """The passwords and tokens in a database URL."""
        if not self.is_url:
            return []
        found = [password for _, password in _PASSWORD.findall(self.location)] + _SECRET_PARAMETER.findall(
            self.location
        )
        return [secret for secret in found if secret]

    def without_secrets(self) -> Self:
        """The source as it may be saved or shown. VIC3D_DATABASE_PASSWORD gives the password back when it is read."""
        if not self.is_url:
            return self
        location = _PASSWORD.sub(r"\1@", _SECRET_PARAMETER.sub("", self.location)).rstrip("?&;")
        return self.model_copy(update={"location": location})

    @field_serializer("location", when_used="json")
    def _saved_location(self, _: str) -> str:
        return self.without_secrets().location

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        return iter(dict(self.without_secrets()).items())


class ReadAs(Settings):
    """What made a table's values of its cells. A model keeps it, so that other tables are read alike."""

    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    compensate: bool | None = None
    """None unless the values are from an FCS file, as is `raw`."""
    raw: bool | None = None
    """Whether the fluorescence is as it was measured, and not yet transformed."""

    def differences(self, other: "ReadAs") -> list[str]:
        """Why a model of values that were read in this way may not suit those read in another."""
        words = {"compensate": ("uncompensated", "compensated"), "raw": ("transformed", "raw")}
        return [
            f"The model was fitted on {names[own]} fluorescence and this table's is {names[theirs]}, "
            "so its labels may be wrong."
            for name, names in words.items()
            if {own := getattr(self, name), theirs := getattr(other, name)} == {True, False}
        ]

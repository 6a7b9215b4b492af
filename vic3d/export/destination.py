"""An output folder, whose files change all together or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from vic3d.errors import UserError
from vic3d.recipe import Source


def files_read(source: Source | None) -> list[Path]:
    """The file or folder behind a source, if there is one."""
    if source is None or source.location == "-":
        return []
    scheme, _, rest = source.location.partition(":///")
    if source.is_url:
        return [Path(rest.partition("?")[0])] if scheme.startswith("sqlite") else []
    return [Path(os.path.expanduser(source.location))]  # noqa: PTH111 (Path's own raises on "~$book.xlsx")


@dataclass(frozen=True)
class Destination:
    folder: Path
    inputs: Sequence[Path] = ()
    """Files and folders that are being read, and so are never written to."""

    def check(self, names: Iterable[str]) -> None:
        """Refuse, before any work is done and leaving no trace, a folder that cannot take these files."""
        for name in names:
            self._check_file(self.folder / name)
        nearest = next(place for place in (self.folder, *self.folder.absolute().parents) if os.path.lexists(place))
        with self._writing():
            if not nearest.is_dir():
                raise UserError(f"Cannot write to {self.folder}: {nearest} is a file, not a folder.")
            tempfile.TemporaryFile(dir=nearest).close()

    @contextmanager
    def drafts(self) -> Iterator[Path]:
        """A hidden folder to write to. If the block ends well, its files take their places in the real one."""
        missing = [place for place in (self.folder, *self.folder.parents) if not os.path.lexists(place)]
        draft = None
        try:
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
                draft = Path(tempfile.mkdtemp(prefix=".vic3d-", dir=self.folder))
                yield draft
                moves = {file: self.folder / file.relative_to(draft) for file in files_in(draft)}
                for path in moves.values():
                    self._check_file(path)
                    path.parent.mkdir(exist_ok=True)
                for file, path in moves.items():
                    file.replace(path)
        finally:
            if draft:
                shutil.rmtree(draft, ignore_errors=True)
            for place in missing:
                with suppress(OSError):
                    place.rmdir()

    def remove(self, paths: Iterable[Path]) -> None:
        """Remove files that are not inputs, and the inner folders that this empties."""
        with self._writing():
            for path in paths:
                if not self.is_input(path):
                    path.unlink(missing_ok=True)
                if path.parent != self.folder and not any(path.parent.iterdir()):
                    path.parent.rmdir()

    def is_input(self, path: Path) -> bool:
        """By the files themselves, so that neither a link nor another spelling hides one."""
        return path.exists() and any(given.exists() and path.samefile(given) for given in self.inputs)

    def _check_file(self, path: Path) -> None:
        with self._writing():
            if self.is_input(path):
                raise UserError(f"{path} is an input, and would be overwritten. Write to another folder or file.")
            if inside := next(
                filter(self.is_input, (place for place in path.resolve().parents if place.is_dir())), None
            ):
                raise UserError(f"{inside} is read as one table, so results cannot go in it. Write to another folder.")
            if path.is_dir():
                raise UserError(f"Cannot write {path}: there is a folder of that name.")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            place = error.filename2 or self.folder
            raise UserError(f"Cannot write to {place}: {error.strerror or error}.") from None


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())

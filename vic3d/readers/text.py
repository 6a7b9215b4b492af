"""The bytes of a text file, perhaps compressed, as blocks of whole lines in UTF-8."""

import bz2
import codecs
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from vic3d.errors import UserError
from vic3d.readers import limits

BLOCK_BYTES = 8 << 20
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}

Origin = Path | IO[bytes]


@contextmanager
def opened(origin: Origin) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """A file's content, and the file itself, whose position tells how much of it has been used."""
    with origin.open("rb") if isinstance(origin, Path) else origin as file:
        start = file.read(8)
        file.seek(0)
        unpack = next((unpack for magic, unpack in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        with unpack(file) if unpack else file as content:
            yield content, file


def line_blocks(origin: Origin, encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    """Blocks that each end with a line end. A note says so if the encoding is not UTF-8."""
    held = b""
    for block in _decoded(origin, encoding, notes):
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
        if end:
            yield b"".join([held, memoryview(block)[:end]])
            held = block[end:]
        elif len(held := held + block) > limits.MAX_LINE_BYTES:
            raise UserError(f"A line is longer than the limit of {limits.MAX_LINE_BYTES >> 20} MB; this is no table.")
    if held:
        yield held + b"\n"


def whole_text(origin: Origin, encoding: str | None, notes: list[str]) -> str:
    blocks = []
    for block in line_blocks(origin, encoding, notes):
        blocks.append(block)
        limits.check_size(size=len(blocks) * BLOCK_BYTES)
    return b"".join(blocks).decode()


def _decoded(origin: Origin, encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    decoder = None
    with opened(origin) as (content, file):
        while block := content.read(BLOCK_BYTES):
            if content.tell() > max(8 * BLOCK_BYTES, limits.MAX_EXPANSION * file.tell()):
                raise UserError(
                    f"The file grows more than {limits.MAX_EXPANSION} times when decompressed, which is the limit. "
                    "If it really is a table, decompress it first."
                )
            if decoder is None and (encoding or not block.isascii()):
                encoding = encoding or _encoding_of(block)
                decoder = codecs.getincrementaldecoder(encoding)()
                if codecs.lookup(encoding).name != "utf-8":
                    notes.append(f"The text is read as {codecs.lookup(encoding).name}; --encoding says otherwise.")
            last = len(block) < BLOCK_BYTES
            try:
                block = decoder.decode(block, last).removeprefix("\ufeff").encode() if decoder else block
            except UnicodeError:
                raise UserError(f"The text is not all {encoding}. Name its encoding with --encoding.") from None
            yield block + b"\n" if last and not block.endswith(b"\n") else block


def _encoding_of(block: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(block) == BLOCK_BYTES:  # it may end within a character
        end = block.rfind(b"\n") + 1
        block = block[: end + block.startswith(b"\0", end)] or block
    match = from_bytes(block, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False)
    encodings = [encoding for found in match for encoding in found.could_be_from_charset]
    if not encodings:
        raise UserError("This is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give --encoding.")
    # Text that is valid in one of the stricter encodings is hardly ever so by chance.
    return max(encodings, key=["cp1252", "utf_8", "utf_16"].index)

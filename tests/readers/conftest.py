import pytest

from vic3d.readers import read
from vic3d.recipe import Source


@pytest.fixture
def load(tmp_path):
    """Save text or bytes as a file, and read it."""

    def load(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(Source(location=str(path), **options))

    return load

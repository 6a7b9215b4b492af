"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.cli.running import vic3d

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh|json)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A folder with the samples, and with tables under the names that the examples give to a user's files."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data", "data")
    table = pd.read_csv("data/mixed-densities.csv")
    for name in ("cells.csv", "tue.csv"):
        table.to_csv(name, index=False)
    table.to_excel("results.xlsx", sheet_name="run 2", index=False)
    Path("stars").mkdir()
    table.to_parquet("stars/all.parquet")


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, desk):
    names = {}
    exec("import vic3d", names)
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "json":
            Path("example.json").write_text(text)
            assert vic3d("cluster", "example.json", "--out", "example", "--json").json["clusters"]
        else:
            for line in text.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "vic3d"
                assert (run := vic3d(*arguments)).code == 0, f"{line}\n{run.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from tests.cli.running import blobs_file
from tests.export.results import run_drilled, run_file, run_points
from tests.shapes import two_blobs
from vic3d.export.parts import spaces_of
from vic3d.export.report import Section, write_report
from vic3d.export.report_tree import HEIGHT, drawing_of
from vic3d.recipe import Source

MARKUP = "</script><img src=x onerror=window.ran=1><!--"

# Added to the page, to use it as a reader would and leave what it saw in the title.
WATCHER = (
    "<script>window.faults = []; onerror = onsecuritypolicyviolation = (fault) => faults.push(`${fault}`);</script>"
)
READER = """<script>
function pixels() {
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  pen.drawImage(canvas, 0, 0);
  return pen.getImageData(0, 0, canvas.width, canvas.height).data;
}
const count = (data, test) =>
  new Uint32Array(data.buffer).filter((_, at) => test(data.subarray(4 * at, 4 * at + 4))).length;
const hues = (data) => [([r, g, b]) => b > r + 60, ([r, g, b]) => r > b + 60].map((test) => count(data, test));
const changed = (one, other) => one.filter((value, at) => value !== other[at]).length;
const first = pixels(), seen = { hues: hues(first), legend: document.getElementById("legend").textContent };
for (const [type, clientX] of [["pointerdown", 300], ["pointermove", 420], ["pointerup", 420]])
  canvas.dispatchEvent(new PointerEvent(type, { pointerId: 1, clientX, clientY: 300, bubbles: true }));
seen.turned = changed(first, pixels());
document.querySelector("#legend button").click();
seen.hidden = hues(pixels());
Object.assign(document.getElementById("step"), { selectedIndex: 1 }).dispatchEvent(new Event("change"));
seen.axes = [...document.querySelectorAll("#labels .axis")].map((label) => label.textContent);
onload = () => document.title = JSON.stringify({
  ...seen, faults, ran: window.ran ?? 0, images: document.images.length, text: document.body.innerText,
  fetched: performance.getEntriesByType("resource").length,
});
</script>"""


def in_browser(page, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("needs Chromium")
    (tmp_path / "used.html").write_text(page.replace("<body>", "<body>" + WATCHER, 1) + READER, "utf-8")
    flags = "--headless --disable-gpu --enable-unsafe-swiftshader --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update --window-size=900,700 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "used.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, check=True).stdout
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", shown)[1]))


def page_of(result, recipe, tmp_path, **more):
    write_report(result, recipe, tmp_path / "report.html", **more)
    return (tmp_path / "report.html").read_text("utf-8")


def words_of(page):
    return " ".join(html.unescape(re.sub("<.*?>", " ", page[page.index("<main>") : page.index("</main>")])).split())


def test_the_view_draws_turns_and_needs_nothing_else(tmp_path):
    seen = in_browser(page_of(*run_drilled(MARKUP), tmp_path), tmp_path)
    assert (seen["faults"], seen["ran"], seen["images"], seen["fetched"]) == ([], 0, 0, 0)
    assert min(seen["hues"]) > 500
    assert seen["turned"] > 5000
    assert sorted(pixels > 0 for pixels in seen["hidden"]) == [False, True]
    assert seen["axes"] == ["x", "extra"]
    assert MARKUP in seen["legend"]
    assert f"{MARKUP} / cluster 1" in seen["text"]
    assert "needs a browser" not in seen["text"]


def test_it_tells_what_differs_what_was_left_out_and_how(tmp_path):
    x = two_blobs()[:, 0]
    x[[3, 7]] = np.nan, np.inf
    table = blobs_file(tmp_path / "cells.csv", x=x, site=np.repeat(["north", "south"], 300), keep=np.arange(600) != 10)
    words = words_of(page_of(*run_file(table, selection={"where": "keep == true"}), tmp_path))
    for expected in (
        "Clusters in cells.csv",
        "site is south for 100%",
        "x is higher",
        "meets this rule",
        "Not selected by the filter 1 11 No value in x 1 4 No finite value of x 1 8",
        "We clustered 597 rows on x, y, z",
        "Only rows with keep == true",
        "Gaussian kernel and a bandwidth (its standard deviation) of 0.7 in x",
        "encloses 90% of the rows",
    ):
        assert expected in words
    assert tmp_path.name not in words


def test_no_text_of_the_users_becomes_markup_and_no_password_shows(tmp_path):
    x, y, _ = two_blobs().T
    result, recipe = run_points({f"x_{MARKUP}": x, "y": y, "kind": np.repeat([MARKUP, "b"], 300)})
    recipe = recipe.replace(source=Source(location="postgresql://me:hunter2@localhost/db", table=MARKUP))
    page = page_of(
        result, recipe, tmp_path, sections=[Section(MARKUP, [MARKUP], {MARKUP: [MARKUP], "score": [0.12345]})]
    )
    assert ("<img" in page, "hunter2" in page, page.count("</script>")) == (False, False, 3)
    assert f"{MARKUP} {MARKUP} {MARKUP} score {MARKUP} 0.1235" in words_of(page)


def test_the_tree_joins_the_nearer_clusters_higher_up():
    random = np.random.default_rng(0)
    points = np.concatenate([random.normal(centre, 1, rows) for centre, rows in ((0, 4000), (5, 2000), (12, 3000))])
    result, _ = run_points(points[:, None], field={"bandwidth": 0.5}, cut={"threshold": 400})
    drawing = drawing_of(spaces_of(result.model)[0])
    stems = {stem.part.number: stem for stem in drawing.stems}
    assert stems[0].top < stems[1].top < stems[2].top < stems[2].bottom == stems[0].bottom
    first, second = (list(map(float, join)) for join in re.findall(r"M(\S+) \S+?V([\d.]+)H([\d.]+)", drawing.lines))
    assert {first[0], first[2]} == {round(stems[0].x, 1), round(stems[2].x, 1)}
    assert stems[0].bottom < first[1] < second[1] < HEIGHT

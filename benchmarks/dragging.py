"""The window under a drag, against a plain PyVista script; its stalls, its memory, and how soon it starts.

It needs a display: `xvfb-run -a -s "-screen 0 1920x1080x24" python -m benchmarks.dragging`.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.scenes import blobs
from tests.gui.driving import LEFT, PLAIN, load, new_window, settle, spot, wait_until
from vic3d.gui.start import responsive
from vic3d.recipe import Recipe, Step

BANDWIDTH = 0.3
LEAST_RATE, LEAST_OVER_PEER, LONGEST_STALL, MOST_GROWTH, SLOWEST_START = 5, 5, 0.1, 0.05, 3

FIRST_SOLIDS = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from vic3d.cli import main

def look():
    for window in application.topLevelWidgets():
        if hasattr(window, "view") and window.view.drawing and window.view.idle:
            os._exit(0)

application, timer = QApplication([]), QTimer(interval=10)
timer.timeout.connect(look)
timer.start()
main([])
"""


def path_of(window, control):
    """The widget to drag, and where the mouse is at each moment."""
    panel = window.panel("Clustering")
    window.mixer.show(control == "projection")
    settle(window)
    if control == "projection":
        centre = window.mixer.centre.toPoint()
        return window.view, lambda at: centre + QPoint(round(50 * math.cos(at)), round(50 * math.sin(at)))
    widget = panel.threshold.histogram if control == "threshold" else panel.bandwidth.sliders[0].slider
    # To and fro at an even speed, of a pixel or more for each move: a mouse that lingers asks for no new picture.
    return widget, lambda at: spot(widget, (0.52 + 0.2 * abs(2.5 * at % 2 - 1), 0.5))


def drag(window, control, seconds):
    """New pictures a second, and the event loop's longest pause from the press until all is drawn at rest."""
    widget, place = path_of(window, control)
    loop, beats, pictures = QEventLoop(), [], []
    heart, mouse = (QTimer(interval=ms, timerType=Qt.TimerType.PreciseTimer) for ms in (2, 16))

    def move():
        if (at := time.perf_counter() - start) < seconds:
            QTest.mouseMove(widget, place(at))
        else:
            mouse.stop()
            QTest.mouseRelease(widget, LEFT, PLAIN, place(at))

    def beat():
        beats.append(time.perf_counter())
        if not mouse.isActive() and window.idle:
            loop.quit()

    def count():
        if mouse.isActive() and window.view.drawing is not count.last:
            count.last = window.view.drawing
            pictures.append(count.last.load)

    count.last = window.view.drawing
    window.view.rendered.connect(count)
    mouse.timeout.connect(move)
    heart.timeout.connect(beat)
    start = time.perf_counter()
    QTest.mousePress(widget, LEFT, PLAIN, place(0))
    mouse.start()
    heart.start()
    loop.exec()
    heart.stop()
    window.view.rendered.disconnect(count)
    window.workspace.undo()
    settle(window)
    return len(pictures) / seconds, np.diff([start, *beats]).max()


def plain_rates(points, size, threshold, frames=4):
    """Pictures a second of a script that recomputes what each control changes with scipy, and redraws every point."""
    import pyvista
    from scipy import ndimage
    from scipy.spatial.transform import Rotation

    plotter, cell = pyvista.Plotter(off_screen=True, window_size=list(size)), BANDWIDTH / 1.5
    plotter.disable_anti_aliasing()

    def binned(points):
        low = points.min(axis=0)
        cells = ((points - low) / cell).astype(int)
        shape = cells.max(axis=0) + 1
        flat = np.ravel_multi_index(cells.T, shape)
        return low, flat, np.bincount(flat, minlength=shape.prod()).reshape(shape).astype(np.float32)

    def picture(points, low, flat, field, level):
        labels = ndimage.label(field >= level)[0].ravel()[flat]
        grid = pyvista.ImageData(dimensions=field.shape, spacing=(cell,) * 3, origin=low)
        solids = grid.contour([level], field.ravel(order="F"), method="flying_edges")
        plotter.add_points(points, scalars=labels, point_size=1, name="points", show_scalar_bar=False, render=False)
        plotter.add_mesh(solids, color="grey", opacity=0.3, name="solids", render=False)
        plotter.render()
        plotter.render_window.WaitForCompletion()

    def smoothed(counts, times=1.0):
        return ndimage.gaussian_filter(counts, times * BANDWIDTH / cell) / cell**3

    def turned(step):
        moved = Rotation.from_euler("z", 0.02 * step).apply(points)
        low, flat, counts = binned(moved)
        picture(moved, low, flat, smoothed(counts), threshold)

    low, flat, counts = binned(points)
    field, rates = smoothed(counts), {}
    plotter.show(auto_close=False)
    picture(points, low, flat, field, threshold)
    plotter.reset_camera()
    for control, step in {
        "threshold": lambda step: picture(points, low, flat, field, threshold * 1.1**step),
        "bandwidth": lambda step: picture(points, low, flat, smoothed(counts, 1.05**step), threshold),
        "projection": turned,
    }.items():
        start = time.perf_counter()
        for index in range(frames):
            step(index)
        rates[control] = frames / (time.perf_counter() - start)
    plotter.close()
    return rates


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory(window, drags):
    """Megabytes after each of some short drags. Each ends in an exact result, but none waits to be drawn in full."""
    paths, random, held = [path_of(window, one) for one in ("threshold", "bandwidth")], np.random.default_rng(0), []
    for number in range(drags):
        widget, place = paths[number % 2]
        start, end = map(place, random.uniform(0, 7, 2))
        QTest.mousePress(widget, LEFT, PLAIN, start)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, PLAIN, end)
        wait_until(lambda: window.workspace.idle)
        held.append(resident_megabytes())
    return held


def start_seconds(repeats):
    def once(code):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True, timeout=300)
        return time.perf_counter() - start

    rounds = [(once(FIRST_SOLIDS), once("import pyvistaqt")) for _ in range(repeats + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=6, help="of each drag")
    parser.add_argument("--drags", type=int, default=1000, help="for the memory; 0 to skip")
    parser.add_argument("--starts", type=int, default=5, help="0 to skip")
    options, met = parser.parse_args(), []

    if options.starts:
        ours, theirs = start_seconds(options.starts)
        print(f"first solids in {ours:.2f} s, {ours / theirs:.2f} × import pyvistaqt (target: at most {SLOWEST_START})")
        met.append(ours <= SLOWEST_START * theirs)

    points, application = blobs(options.rows)[0], QApplication([])
    with tempfile.TemporaryDirectory() as folder, responsive():
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        recipe = Recipe(root=Step.of(field={"bandwidth": BANDWIDTH}, cut={"enclose": 0.85}))
        window = load(new_window(), pd.DataFrame(points, columns=list("xyz")), recipe)
        size, threshold = window.view.extent, window.workspace.frame.clusters.threshold
        drag(window, "projection", 1)
        dragged = {one: drag(window, one, options.seconds) for one in ("threshold", "bandwidth", "projection")}
        held = memory(window, options.drags)
        window.close_without_asking()
        application.processEvents()

    print(
        f"{options.rows:,} rows at {size[0]} × {size[1]}: pictures a second, the plain script's, ratio, longest stall"
    )
    for control, peer in plain_rates(points, size, threshold).items():
        rate, stall = dragged[control]
        print(f"{control:<11}{rate:7.1f}{peer:7.2f}{rate / peer:7.1f} ×{1000 * stall:6.0f} ms")
        met += [rate >= LEAST_RATE, rate >= LEAST_OVER_PEER * peer, stall <= LONGEST_STALL]
    print(f"targets: {LEAST_RATE} a second, {LEAST_OVER_PEER} ×, {1000 * LONGEST_STALL:.0f} ms")
    if held:
        tenths = [np.median(part) for part in np.array_split(held, min(10, len(held)))]
        print(f"memory in each tenth of {len(held):,} drags: {' '.join(f'{one:.0f}' for one in tenths)} MB")
        met.append(tenths[-1] <= (1 + MOST_GROWTH) * max(tenths[:3]))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())

"""Generated rows. Each function gives points in random order, and their true labels with -1 for noise."""

import numpy as np
from scipy.spatial import KDTree


def _with_noise(random, points, labels, low, high, share=0.05):
    stray = random.random(len(points)) < share
    points[stray], labels[stray] = random.uniform(low, high, (stray.sum(), points.shape[1])), -1
    return points, labels


def blobs(rows, seed=0, part=0):
    """20 Gaussians (sd 0.4 to 1, centres within ±10) and 5% uniform noise. Another `part` has other rows of them."""
    random = np.random.default_rng(seed)
    centres, spreads = random.uniform(-10, 10, (20, 3)), random.uniform(0.4, 1, 20)
    random = np.random.default_rng([seed, part]) if part else random
    labels = random.integers(20, size=rows)
    return _with_noise(random, centres[labels] + spreads[labels, None] * random.normal(size=(rows, 3)), labels, -12, 12)


def specks(rows, seed=0):
    """2,000 Gaussians (sd 25) in 20,000 × 20,000 × 1,000 and 5% uniform noise."""
    random, box = np.random.default_rng(seed), np.array([20_000, 20_000, 1000])
    centres, labels = random.uniform(0, box, (2000, 3)), random.integers(2000, size=rows)
    return _with_noise(random, centres[labels] + random.normal(0, 25, (rows, 3)), labels, 0, box)


def curves(rows, seed=0):
    """Three thin helices wound round each other."""
    random = np.random.default_rng(seed)
    labels, along = random.integers(3, size=rows), random.uniform(0, 4 * np.pi, rows)
    angle = along + labels * 2 * np.pi / 3
    return np.column_stack([np.cos(angle), np.sin(angle), along / 2]) + random.normal(0, 0.02, (rows, 3)), labels


def shells(rows, seed=0):
    """Three spheres, one inside the other."""
    random = np.random.default_rng(seed)
    labels, directions = random.choice(3, rows, p=[1 / 14, 4 / 14, 9 / 14]), random.normal(size=(rows, 3))
    radii = 1 + labels + random.normal(0, 0.03, rows)
    return directions * (radii / np.linalg.norm(directions, axis=1))[:, None], labels


def heavy_tails(rows, seed=0):
    """Five clusters from Student's t with two degrees of freedom."""
    random = np.random.default_rng(seed)
    labels = random.integers(5, size=rows)
    tails = random.normal(size=(rows, 3)) / np.sqrt(random.chisquare(2, (rows, 1)) / 2)
    return random.uniform(-30, 30, (5, 3))[labels] + tails, labels


def wide(rows, seed=0):
    """Six Gaussians in 50 columns."""
    random = np.random.default_rng(seed)
    labels = random.integers(6, size=rows)
    return random.normal(0, 2, (6, 50))[labels] + random.normal(size=(rows, 50)), labels


def duplicates(rows, seed=0):
    """Four Gaussians rounded to whole numbers."""
    random = np.random.default_rng(seed)
    labels = random.integers(4, size=rows)
    return (14 * np.eye(4, 3)[labels] + random.normal(0, 2, (rows, 3))).round(), labels


def structureless(seed):
    """One Gaussian, uniform or skewed cloud of 100 to 100,000 rows and 2 to 10 columns."""
    random = np.random.default_rng(seed)
    shape = int(10 ** random.uniform(2, 5)), random.integers(2, 11)
    skewed = random.exponential if seed % 2 else random.lognormal
    return (random.normal, random.uniform, skewed)[seed % 3](size=shape)


def assorted(seed):
    """Two to eight blobs, boxes, rings, arcs and waves, pushed together until they nearly touch; some in noise."""
    random = np.random.default_rng(seed)
    dimensions, rows, gap, parts = 2 + (seed % 4 == 3), 10 ** random.uniform(1.8, 3), random.uniform(0.2, 0.6), []
    for _ in range(random.integers(2, 9)):
        part = _shape(random, int(rows * random.uniform(0.5, 2)), dimensions) * random.uniform(0.6, 1.4)
        away, others = random.normal(size=dimensions), KDTree(np.vstack([np.full((1, dimensions), 1e9), *parts]))
        while np.quantile(others.query(part)[0], 0.01) < gap:
            part += 0.15 * away / np.linalg.norm(away)
        parts.append(part)
    points, labels = np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    share = random.uniform(0.03, 0.2) if seed % 5 < 2 else 0
    return _with_noise(random, points, labels, points.min(axis=0), points.max(axis=0), share)


def _shape(random, rows, dimensions):
    along, scatter, kind = random.random(rows), random.normal(size=(rows, dimensions)), random.integers(6)
    if kind == 0:
        points = 0.45 * scatter * random.uniform(0.5, 1, dimensions)
    elif kind == 1:
        points = 0.3 * scatter / np.sqrt(random.chisquare(4, (rows, 1)) / 4)
    elif kind == 2:
        points = random.uniform(-1, 1, (rows, dimensions)) * random.uniform(0.3, 1, dimensions)
    else:
        angle = along * np.pi * (kind - 2)
        line = [4 * along - 2, np.sin(12 * along) / 2] if kind == 5 else [1.3 * np.cos(angle), 1.3 * np.sin(angle)]
        points = np.pad(np.transpose(line), [(0, 0), (0, dimensions - 2)]) + scatter * random.uniform(0.03, 0.12)
    return points @ np.linalg.qr(random.normal(size=(dimensions, dimensions)))[0]

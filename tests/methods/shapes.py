"""Labelled points for the tests and benchmarks of the methods."""

import itertools

import numpy as np

from vic3d.analysis.agreement import agreement


def rand_index(truth, labels):
    return agreement(truth, labels).adjusted_rand


def blobs(centres, rows, seed=0, sd=1.0):
    truth = np.repeat(np.arange(len(centres)), rows)
    points = np.asarray(centres, float)[truth]
    return points + sd * np.random.default_rng(seed).normal(size=points.shape), truth


def two_blobs(rows=300):
    return blobs([[0, 0, 0], [8, 8, 8]], rows)


def seven_balls(seed=0):
    """A small dense ball amid six of radius 1, 3 away along the axes."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(7), 30)
    directions = random.normal(size=(210, 3))
    radii = random.random(210) ** (1 / 3) * np.where(truth == 0, 0.15, 1)
    centres = np.vstack([np.zeros(3), 3.2 * np.eye(3), -3.2 * np.eye(3)])
    return centres[truth] + directions * (radii / np.linalg.norm(directions, axis=1))[:, None], truth


def linked_rings(rows=400):
    angles = np.linspace(0, 2 * np.pi, rows, endpoint=False)
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros(rows)
    points = np.vstack([np.column_stack([cos, sin, zero]), np.column_stack([1 + cos, zero, sin])])
    return points + np.random.default_rng(0).normal(0, 0.04, points.shape), np.repeat([0, 1], rows)


def hamming_blobs(seed=0):
    """16 unit Gaussians at 4 times the words of the extended Hamming code, which no 3-D view keeps apart."""
    generator = np.array([[1] * 8, [0, 1] * 4, [0, 0, 1, 1] * 2, [0] * 4 + [1] * 4])
    return blobs(4 * (np.array(list(itertools.product([0, 1], repeat=4))) @ generator % 2), 100, seed)


def four_in_noise(dimensions=3, seed=0):
    """Four blobs, and 30% of the rows uniform round them, labelled -1."""
    points, truth = blobs(np.array([[0, 0, 0], [10, 0, 10], [0, 10, 10], [10, 10, 0]])[:, :dimensions], 140, seed)
    background = np.random.default_rng(seed + 1).uniform(-5, 15, (240, dimensions))
    return np.vstack([points, background]), np.append(truth, np.full(240, -1))

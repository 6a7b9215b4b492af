"""Runs a recipe on a table."""

from vic3d.pipeline.model import LEFT_OUT, NOISE, Leaf, Model, Result
from vic3d.pipeline.runner import Runner

__all__ = ["LEFT_OUT", "NOISE", "Leaf", "Model", "Result", "Runner"]

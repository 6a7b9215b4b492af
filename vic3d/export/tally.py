"""Where a table's rows went."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vic3d.pipeline import LEFT_OUT, Result


@dataclass(frozen=True)
class Tally:
    sizes: list[int]
    """The rows labelled as each cluster."""
    noise: int
    left_out: int

    @classmethod
    def of(cls, result: Result) -> "Tally":
        left_out, noise, *sizes = np.bincount(result.labels - LEFT_OUT, minlength=len(result.model.leaves) + 2).tolist()
        return cls(sizes, noise, left_out)

    @classmethod
    def sum(cls, tallies: Sequence["Tally"]) -> "Tally":
        left_out, noise, *sizes = np.sum([[one.left_out, one.noise, *one.sizes] for one in tallies], axis=0).tolist()
        return cls(sizes, noise, left_out)

    @property
    def rows(self) -> int:
        return sum(self.sizes) + self.noise + self.left_out

"""How much to draw while something moves, found from how long pictures take."""

import math

_TARGET_SECONDS = 0.02
_LEAST, _MOST = 0.25, 256
_LONGEST_STEP = 1.5


class Pace:
    def __init__(self) -> None:
        self._detail = 1.0

    @property
    def detail(self) -> float:
        """A multiple of the layers' usual allowances. It moves in steps, so that rough drawings can be reused."""
        return 2 ** (round(2 * math.log2(self._detail)) / 2)

    def note(self, load: float, seconds: float) -> None:
        """Learn from a picture. A single slow one, such as that which compiles the shaders, changes little."""
        # A picture far within the allowance is mostly overhead, and says nothing of what more would cost.
        if load < 0.5 * self._detail and seconds < 1.5 * _TARGET_SECONDS:
            return
        fitting = load * _TARGET_SECONDS / max(seconds, 1e-4)
        step = min(max(math.sqrt(fitting / self._detail), 1 / _LONGEST_STEP), _LONGEST_STEP)
        self._detail = min(max(self._detail * step, _LEAST), _MOST)

"""What the layers of a scene have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from vtkmodules.vtkRenderingCore import vtkActor, vtkRenderer

from vic3d.pipeline.stages import Memo
from vic3d.scene.box import Box
from vic3d.workspace.frame import Frame, Look

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Subject:
    """All that a layer prepares its arrays from."""

    frame: Frame
    look: Look
    box: Box
    detail: float | None
    """While something moves, a multiple of a layer's usual allowance of points or triangles; None for everything."""
    memo: Memo

    def allowance(self, usual: int) -> int | None:
        return None if self.detail is None else int(usual * self.detail)

    def reuse(self, name: str, made_from: Any, make: Callable[[], T]) -> T:
        """What was made last time, if the box and `made_from` are equal; so a layer knows that it need not upload."""
        return self.memo.get(name if self.detail is None else f"rough {name}", (self.box, made_from), make)


class Layer(ABC):
    """One kind of thing in the scene. To add one, subclass this and give it a row in `scene.LAYERS`."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self.renderer = renderer

    @staticmethod
    @abstractmethod
    def prepare(subject: Subject) -> Any:
        """Plain arrays, or None for nothing. This runs on the worker thread, and what it gives may be pickled."""

    @abstractmethod
    def load(self, prepared: Any) -> None:
        """Put what `prepare` gave into actors; called only when it is a new object."""

    @staticmethod
    def load_of(prepared: Any) -> float:
        """How much there is to draw, in the layer's usual allowances."""
        return 0

    def style(self, look: Look, pixel: float) -> None:  # noqa: B027 (not every layer has a style)
        """Apply the settings that need no new arrays. `pixel` is the device's pixels to one of the layout's."""

    def follow_camera(self) -> None:  # noqa: B027
        """Called before every render."""


class Bulky(Layer):
    """A layer that can be too much to draw at once, and is then drawn a part at a time."""

    actor: vtkActor

    @abstractmethod
    def load_part(self, prepared: Any, part: int, parts: int) -> None:
        """Like `load`, for one of so many equal parts."""


def span(count: int, part: int, parts: int) -> slice:
    return slice(count * part // parts, count * (part + 1) // parts)

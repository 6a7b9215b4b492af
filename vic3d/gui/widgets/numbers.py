"""Numbers that are typed or dragged."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QToolTip, QWidget

from vic3d.gui.widgets.basic import Line, row, tip
from vic3d.gui.widgets.entry import Entry

_STEPS = 1000


def number_text(value: float, digits: int = 3) -> str:
    """Short, with an exponent only where the plain form would be long."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:.{digits}g}"


class NumberEdit(Entry):
    """A number in a range. Anything else is refused with a hint, and the last value comes back."""

    entered = Signal(float)
    cleared = Signal()
    """Only if there is a placeholder, which says what an empty box means."""

    def __init__(
        self, low: float = -math.inf, high: float = math.inf, hint: str = "", width: int = 68, digits: int = 3
    ) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.low, self.high, self._digits = low, high, digits
        self.setFixedWidth(width)
        self.setToolTip(tip(hint))
        self.editingFinished.connect(self._finish)

    def set_value(self, value: float | None) -> None:
        """What the user is typing is left alone."""
        self._shown = "" if value is None else number_text(value, self._digits)
        if not self.isModified():
            self.setText(self._shown)

    def _finish(self) -> None:
        if not self.isModified():
            return
        text = self.text().strip().rstrip("% ").replace("−", "-")
        self.setText(self._shown)
        if self.placeholderText() and text.lower() in ("", "auto"):
            self.cleared.emit()
        elif math.isfinite(value := parsed_number(text)) and self.low <= value <= self.high:
            self.set_value(value)
            self.entered.emit(value)
        else:
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), self._wanted(), self)

    def _wanted(self) -> str:
        low = "above 0" if 0 < self.low < 1e-9 else f"from {self.low:g}" if math.isfinite(self.low) else ""
        high = f"up to {self.high:g}" if math.isfinite(self.high) else ""
        return " ".join(filter(None, ["Type a number", low, high])) + "."


class Slider(QSlider):
    """It jumps to where it is clicked, and leaves the wheel to the panel around it."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along, span = round(event.position().x()) - 7, self.width() - 14
            self.setSliderPosition(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ValueSlider(QWidget):
    """A title, a slider and a typed value. `moved` comes all through a drag, and `committed` once at its end.

    On a log scale, any positive number may be typed, however far outside the slider's range.
    """

    moved = Signal(float)
    committed = Signal(float)

    def __init__(self, title: str, low: float, high: float, log: bool = False, hint: str = "") -> None:
        super().__init__()
        self.title, self.slider, self.edit = Line("muted"), Slider(), NumberEdit(1e-300, width=80)
        self._log, self._value, self._dragged = log, low, False
        self.title.setText(title)
        self.title.setFixedWidth(64 if title else 0)
        self.slider.setRange(0, _STEPS)
        self.slider.setSingleStep(_STEPS // 100)
        self.slider.setPageStep(_STEPS // 10)
        self.slider.setAccessibleName(title)
        self.setToolTip(tip(hint))
        self.setLayout(row(self.title, self.slider, self.edit))
        self.set_range(low, high)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(self._released)
        self.edit.entered.connect(self._typed)

    @property
    def value(self) -> float:
        return self._value

    def set_range(self, low: float, high: float) -> None:
        """Ignored during a drag, as is `set_value`, so that a late result cannot move the handle."""
        if not self.slider.isSliderDown():
            self._ends = (math.log(low), math.log(high)) if self._log else (low, high)
            if not self._log:
                self.edit.low, self.edit.high = low, high
            self.set_value(self._value)

    def set_value(self, value: float) -> None:
        if not self.slider.isSliderDown():
            self._value, (low, high) = value, self._ends
            share = ((math.log(value) if self._log else value) - low) / (high - low or 1)
            self.slider.blockSignals(True)
            self.slider.setValue(round(_STEPS * min(max(share, 0), 1)))
            self.slider.blockSignals(False)
            self.edit.set_value(value)

    def _slid(self, position: int) -> None:
        along = self._ends[0] + (self._ends[1] - self._ends[0]) * position / _STEPS
        self._value = float(f"{math.exp(along):.3g}") if self._log else along
        self._dragged = self.slider.isSliderDown()
        self.edit.set_value(self._value)
        (self.moved if self._dragged else self.committed).emit(self._value)

    def _released(self) -> None:
        if self._dragged:
            self._dragged = False
            self.committed.emit(self._value)

    def _typed(self, value: float) -> None:
        self.set_value(value)
        self.committed.emit(value)


def parsed_number(text: str) -> float:
    """A lone comma is a decimal one, unless it stands where a thousands separator would."""
    whole, _, rest = text.partition(",")
    decimal = "." not in text and "," not in rest and (len(rest) != 3 or whole.strip("-") in ("", "0"))
    try:
        return float(text.replace(",", "." if decimal else ""))
    except ValueError:
        return math.nan

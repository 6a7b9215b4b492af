"""The Profile tab: what sets the chosen clusters, or the picked rows, apart from the step's other rows."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from vic3d.analysis.profile import Contrast, Share
from vic3d.analysis.rules import Rule, rule_for
from vic3d.export.wording import percent
from vic3d.gui.data.trait import TraitBar
from vic3d.gui.panel import Panel
from vic3d.gui.theme import current
from vic3d.gui.widgets.basic import Line, column, heading, holding, label, tip, tool_button
from vic3d.pipeline import LEFT_OUT, NOISE, Result
from vic3d.pipeline.where import rows_where
from vic3d.readers.names import counted
from vic3d.scene.colouring import input_for
from vic3d.workspace.frame import Frame

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_MOST_TRAITS, _FEWEST_PICKED = 12, 5
_WORTH_SHOWING = 0.15


@dataclass(frozen=True)
class Description:
    rows: int
    traits: list[Contrast | Share]
    rule: Rule | None
    sampled: bool


def describe(result: Result, chosen: tuple[int, ...], picked: np.ndarray) -> Description:
    """Of some clusters together or, if there are none, of some rows."""
    from vic3d.export.traits import profile_of

    inside = np.isin(result.step_labels, chosen) if chosen else np.isin(np.arange(len(result.table)), picked)
    labels = np.where(result.used, np.where(inside, 0, NOISE), LEFT_OUT)
    profile = profile_of(result, labels)
    traits = [trait for trait in profile.traits(0) if trait.strength >= _WORTH_SHOWING][:_MOST_TRAITS]
    rule = rule_for(profile, 0, result.model.columns) if traits else None
    return Description(int((labels == 0).sum()), traits, rule, profile.sampled)


class ProfilePanel(Panel):
    follows = ("frame", "look")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._asked: tuple | None = None
        self.description: Description | None = None
        self.hint, self.title = label(role="muted", wrap=True), Line("heading")
        self.rule, self.quality = label(wrap=True), label(role="muted", wrap=True)
        self.rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.rule.setMinimumWidth(1)
        self.quality.setToolTip(
            tip(
                "Precision: the share of the rows that meet the rule which belong here.\n"
                "Recall: the share of these rows that meet the rule."
            )
        )
        self.bars = [TraitBar() for _ in range(_MOST_TRAITS)]
        for bar in self.bars:
            bar.clicked.connect(lambda _=False, bar=bar: self._colour_by(bar.column))
        pick = tool_button("", "Pick the rows that meet the rule", self._pick, "Pick")
        copy = tool_button("", "Copy the rule, which works as a filter", self._copy, "Copy")
        self._ruled = holding(column(heading("Rule", pick, copy), self.rule, self.quality, spacing=2))
        self._body = holding(column(self.title, self._ruled, *self.bars))
        self.set_scrolling(column(self._body, self.hint, None))

    def refresh(self) -> None:
        frame, look = self.workspace.frame, self.workspace.look
        if frame and not frame.settled:
            return
        picked = look.picked if len(look.picked) >= _FEWEST_PICKED and not look.chosen else look.picked[:0]
        if frame is None or not (look.chosen or len(picked)):
            self._asked = self.description = None
            self._body.hide()
            self.hint.setText("Choose a cluster, in the picture or in the table above, to see what sets it apart.")
        elif (asked := (frame, look.chosen, picked.tobytes())) != self._asked:
            self._asked = asked
            work = partial(describe, frame.result, look.chosen, picked)
            self.workspace.study("profile", work, partial(self._show, asked, frame, look.chosen))

    def _show(self, asked: tuple, frame: Frame, chosen: tuple[int, ...], description: Description) -> None:
        if asked is not self._asked:
            return
        self.description, rule = description, description.rule
        clusters = [frame.clusters[number] for number in chosen if number < len(frame.clusters)]
        name = " + ".join(cluster.name for cluster in clusters) or "Picked rows"
        self.title.setText(f"{name}  ·  {counted(description.rows, 'row')}")
        self._ruled.setVisible(rule is not None)
        if rule:
            self.rule.setText(rule.text)
            estimate = ", on a sample" * description.sampled
            self.quality.setText(f"Precision {percent(rule.precision)}, recall {percent(rule.recall)}{estimate}")
        colour = clusters[0].colour if len(clusters) == 1 else current().accent
        for bar, trait in zip(self.bars, description.traits, strict=False):
            bar.set_trait(trait, colour, input_for(frame, trait.column))
        for index, bar in enumerate(self.bars):
            bar.setVisible(index < len(description.traits))
        self.hint.setText(
            "Grey is all other rows." if description.traits else "No column sets these apart from other rows."
        )
        self._body.show()

    def _colour_by(self, name: str) -> None:
        self.workspace.set_look(colour_by=None if self.workspace.look.colour_by == name else name)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.rule.text())
        self.main.say("The rule is copied.")

    def _pick(self) -> None:
        if outcome := self.workspace.outcome:
            result, rule = outcome.frame.result, self.rule.text()
            self.workspace.study(
                "rule's rows",
                lambda: np.flatnonzero(rows_where(rule, result.table) & result.used),
                lambda rows: self.workspace.set_look(picked=rows),
            )

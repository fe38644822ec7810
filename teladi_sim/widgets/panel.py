"""Controls beside an answer that is redrawn whenever one of them changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ipywidgets as ui

from teladi_sim.inputs.errors import InputError
from teladi_sim.widgets.fields import Field
from teladi_sim.widgets.views import View

_STYLE = f"<style>{Path(__file__).with_name('panel.css').read_text()}</style>"


class Panel(ui.HBox):  # type: ignore[misc]
    """`answer` reads the fields and yields what to show. Each view appears as soon as it is made.

    If it raises `InputError`, the message goes under the field at fault and the last answer fades.
    """

    def __init__(self, controls: Sequence[Any], answer: Callable[[], Iterable[View]]) -> None:
        self._answer, self._held = answer, False
        self._complaint: tuple[Field, str] | None = None
        self.fields = list(_fields_in(controls))
        self.output = ui.VBox().add_class("teladi-output")
        left = ui.VBox([*controls, ui.HTML(_STYLE).add_class("teladi-style")])
        super().__init__([left.add_class("teladi-controls"), self.output])
        self.add_class("teladi-panel")
        for field in self.fields:
            field.on_change(self.redraw)
        self.redraw(self.fields[0])

    def __getitem__(self, label: str) -> Field:
        return {field.label: field for field in self.fields}[label]

    @contextmanager
    def held(self) -> Iterator[None]:
        """Set several controls without redrawing for each."""
        was_held, self._held = self._held, True
        try:
            yield
        finally:
            self._held = was_held

    def redraw(self, cause: Field) -> None:
        if self._held:
            return
        try:
            self._show(self._answer())
        except InputError as error:
            # The same complaint is still about the field that first caused it.
            if not self._complaint or self._complaint[1] != str(error):
                self._complain((cause, str(error)))
        else:
            self._complain(None)

    def _complain(self, complaint: tuple[Field, str] | None) -> None:
        if self._complaint:
            self._complaint[0].say("")
        self._complaint = complaint
        if complaint:
            complaint[0].say(complaint[1], error=True)
        (self.output.add_class if complaint else self.output.remove_class)("teladi-stale")

    def _show(self, views: Iterable[View]) -> None:
        """Widgets are reused, so that the page neither flickers nor jumps."""
        shown = 0
        for shown, view in enumerate(views, start=1):
            kind = ui.Image if isinstance(view, bytes) else ui.HTML
            slots = self.output.children
            if len(slots) < shown or not isinstance(slots[shown - 1], kind):
                self._keep(shown - 1)
                self.output.children += (kind().add_class("jp-RenderedHTMLCommon"),)
            self.output.children[shown - 1].value = view
        self._keep(shown)

    def _keep(self, count: int) -> None:
        spare, self.output.children = self.output.children[count:], self.output.children[:count]
        for widget in spare:
            widget.close()


def _fields_in(controls: Iterable[Any]) -> Iterator[Field]:
    for control in controls:
        if isinstance(control, Field):
            yield control
        else:
            yield from _fields_in(getattr(control, "children", ()))

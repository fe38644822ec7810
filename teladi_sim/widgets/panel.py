"""Controls beside an answer that is redrawn whenever one of them is used."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as ui

from teladi_sim.inputs.errors import InputError
from teladi_sim.widgets.fields import Field
from teladi_sim.widgets.views import View

_STYLE = f"<style>{Path(__file__).with_name('panel.css').read_text()}</style>"
_STALE = "teladi-stale"


class Panel(ui.HBox):  # type: ignore[misc]
    """`answer` reads the fields and yields what to show. Each view appears as soon as it is made.

    After an `InputError`, its message stands under the field at fault and the last answer fades.
    """

    def __init__(self, controls: Sequence[Any], answer: Callable[[], Iterable[View]]) -> None:
        self._answer, self._busy = answer, False
        self._complaint: tuple[Field, str] | None = None
        self.fields: dict[str, Field] = {}
        self._controls = ui.VBox().add_class("teladi-controls")
        self.output = ui.VBox().add_class("teladi-output")
        super().__init__([self._controls, self.output, ui.HTML(_STYLE).add_class("teladi-style")])
        self.add_class("teladi-panel")
        self.lay_out(controls)
        self._react(None)

    def lay_out(self, controls: Sequence[Any]) -> None:
        fields = list(_fields_in(controls))
        for field in set(fields) - set(self.fields.values()):
            field.on_use(self._react)
        self.fields = {field.label: field for field in fields}
        self._controls.children = controls

    def _react(self, used: Field | None) -> None:
        if self._busy:  # refreshing one field because of another is not a use
            return
        self._busy = True
        self.output.add_class("teladi-busy")
        try:
            message = used.apply() if used else ""
            for field in self.fields.values():
                field.refresh()
            self._show(self._answer())
        except InputError as error:
            # The same complaint is still about the field that first caused it.
            if not self._complaint or self._complaint[1] != str(error):
                self._complaint = used or next(iter(self.fields.values())), str(error)
            self._say(*self._complaint, error=True)
            self.output.add_class(_STALE)
        else:
            self._complaint = None
            self._say(used, message)
            self.output.remove_class(_STALE)
        finally:
            self._busy = False
            self.output.remove_class("teladi-busy")

    def _say(self, under: Field | None, text: str, *, error: bool = False) -> None:
        for field in self.fields.values():
            field.say(text if field is under else "", error=error)

    def _show(self, views: Iterable[View]) -> None:
        """Widgets are reused, so that the page neither flickers nor jumps."""
        shown = 0
        for shown, view in enumerate(views, start=1):
            kind = ui.Image if isinstance(view, bytes) else ui.HTML
            slots = self.output.children
            if len(slots) >= shown and isinstance(slots[shown - 1], kind):
                slots[shown - 1].value = view
            else:
                self._keep(shown - 1)
                self.output.children += (kind(value=view).add_class("jp-RenderedHTMLCommon"),)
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
            yield from _fields_in(control.children)

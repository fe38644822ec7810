"""Single controls, each with a label above it and room for a message below."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, Self

import ipywidgets as ui


class Field(ui.VBox):  # type: ignore[misc]
    """A control that holds its own value, unless it is `bound` to one that is kept elsewhere."""

    def __init__(self, label: str, control: Any) -> None:
        self.label, self.control, self.message = label, control, ui.HTML()
        self._read: Callable[[], Any] | None = None
        self._write: Callable[[Any], str | None] = lambda _: None
        control.layout.width = "auto"
        # A slider's own description would be cut short, and read dollar signs as mathematics.
        caption = [] if control.description else [ui.HTML(escape(label)).add_class("teladi-label")]
        super().__init__([*caption, control, self.message.add_class("teladi-message")])
        self.add_class("teladi-field")

    @property
    def value(self) -> Any:
        return getattr(self.control, "value", None)

    def bound(self, write: Callable[[Any], str | None], read: Callable[[], Any] | None) -> Self:
        """`write` takes each new value, and may return a message. `read` gives the one to show."""
        self._write, self._read = write, read
        return self

    def on_use(self, react: Callable[["Field"], None]) -> None:
        if isinstance(self.control, ui.Button):
            self.control.on_click(lambda _: react(self))
        else:
            self.control.observe(lambda _: react(self), "value")

    def apply(self) -> str:
        return self._write(self.value) or ""

    def refresh(self) -> None:
        if self._read is None:
            return
        value = self._read()
        if isinstance(self.control, ui.FloatSlider):  # it would silently clip the value
            self.control.min = min(self.control.min, value)
            self.control.max = max(self.control.max, value)
        self.control.value = value

    def say(self, text: str, *, error: bool = False) -> None:
        role = "alert" if error else "status"
        self.message.value = f'<div role="{role}">{escape(text)}</div>' if text else ""


def slider(label: str, value: float, low: float, high: float, step: float = 0.1) -> Field:
    """The range widens to take in `value`."""
    kind = ui.IntSlider if isinstance(step, int) else ui.FloatSlider
    ends = {"min": min(low, value), "max": max(high, value)}
    return Field(label, kind(value=value, step=step, readout_format=".12", **ends))


def choice(
    label: str, options: Iterable[Any], value: Any = None, name: Callable[[Any], str] = str
) -> Field:
    """The first option is chosen, unless `value` is among them. `name` says how each shows."""
    options = list(options)
    index = options.index(value) if value in options else 0
    return Field(label, ui.Dropdown(options=[(name(one), one) for one in options], index=index))


def text(label: str, value: str = "") -> Field:
    """Read on Enter or on leaving the box, so that a half-typed value raises no complaint."""
    return Field(label, ui.Text(value, continuous_update=False))


def lines(label: str, entries: Iterable[str]) -> Field:
    return Field(label, ui.Textarea("\n".join(entries), rows=6, continuous_update=False))


def tick(label: str) -> Field:
    return Field(label, ui.Checkbox(description=label, indent=False))


def button(label: str, act: Callable[[], str | None]) -> Field:
    """What `act` returns is shown under the button."""
    return Field(label, ui.Button(description=label)).bound(lambda _: act(), None)


def folded(sections: dict[str, list[Field]]) -> Any:
    """Groups of fields, of which one is open at a time."""
    groups = [ui.VBox(group) for group in sections.values()]
    return ui.Accordion(groups, titles=list(sections), selected_index=0)


def values(named: dict[str, Field]) -> dict[str, Any]:
    return {name: field.value for name, field in named.items()}

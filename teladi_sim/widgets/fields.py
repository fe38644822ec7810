"""Single controls, each with a label above it and room for a message below."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import ipywidgets as ui

from teladi_sim.inputs.errors import InputError


class Field(ui.VBox):  # type: ignore[misc]
    def __init__(self, label: str, control: Any, *, captioned: bool = True) -> None:
        self.label, self.control, self.message = label, control, ui.HTML()
        control.layout.width = "auto"
        # A control's own description is cut short, and reads dollar signs as mathematics.
        caption = [ui.HTML(escape(label)).add_class("teladi-label")] if captioned else []
        super().__init__([*caption, control, self.message.add_class("teladi-message")])
        self.add_class("teladi-field")

    @property
    def value(self) -> Any:
        return self.control.value

    def on_change(self, react: Callable[["Field"], None]) -> None:
        self.control.observe(lambda _: react(self), "value")

    def say(self, text: str, *, error: bool = False) -> None:
        role = "alert" if error else "status"
        self.message.value = f'<div role="{role}">{escape(text)}</div>' if text else ""


def slider(label: str, value: float, low: float, high: float, step: float = 0.1) -> Field:
    """The range widens to take in `value`."""
    kind = ui.IntSlider if isinstance(step, int) else ui.FloatSlider
    ends = {"min": min(low, value), "max": max(high, value)}
    return Field(label, kind(value=value, step=step, readout_format=".12", **ends))


def percentage(label: str, value: float) -> Field:
    """A chance, from 0 to 1."""
    control = ui.FloatSlider(value=value, min=0.05, max=0.95, step=0.05, readout_format=".0%")
    return Field(label, control)


def choice(label: str, options: Iterable[Any], value: Any = None) -> Field:
    """The first option is chosen, unless `value` is among them."""
    options = list(options)
    return Field(
        label, ui.Dropdown(options=options, **{"value": value} if value in options else {})
    )


def text(label: str, value: str = "", *, hint: str = "") -> Field:
    """Read on Enter or on leaving the box, so that a half-typed value raises no complaint."""
    return Field(label, ui.Text(value, placeholder=hint, continuous_update=False))


def lines(label: str, values: Iterable[str], rows: int = 6) -> Field:
    return Field(label, ui.Textarea("\n".join(values), rows=rows, continuous_update=False))


def tick(label: str) -> Field:
    return Field(label, ui.Checkbox(description=label, indent=False), captioned=False)


def button(label: str, act: Callable[[], str]) -> Field:
    """What `act` returns, or its complaint, is shown under the button."""
    field = Field(label, ui.Button(description=label), captioned=False)

    def pressed(_: object) -> None:
        field.say("Working…")
        try:
            field.say(act())
        except InputError as error:
            field.say(str(error), error=True)

    field.control.on_click(pressed)
    return field

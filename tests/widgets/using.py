"""Using a panel as a designer does, without a browser."""

import html
import re

import ipywidgets as ui


def use(panel, label, value=None):
    """Set a control or press a button. Returns the message that then stands under it."""
    field = panel.fields[label]
    if isinstance(field.control, ui.Button):
        field.control.click()
    else:
        field.control.value = value
    return plain(field.message.value)


def nudge(panel, label):
    """Use a control with some other good value."""
    match control := panel.fields[label].control:
        case ui.Dropdown():
            control.index = (control.index + 1) % len(control.options)
        case ui.FloatSlider() | ui.IntSlider():
            control.value += control.step if control.value < control.max else -control.step
        case ui.Checkbox():
            control.value = not control.value
        case ui.Text() | ui.Textarea():
            control.value += " "
        case _:
            control.click()


def use_every_control(panel):
    for label in list(panel.fields):
        nudge(panel, label)
        assert not complaints(panel)


def complaints(panel):
    messages = {label: field.message.value for label, field in panel.fields.items()}
    return {label: plain(text) for label, text in messages.items() if 'role="alert"' in text}


def markup(panel):
    return "".join(view.value for view in panel.output.children if isinstance(view, ui.HTML))


def shown(panel):
    return plain(markup(panel))


def plain(text):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split())

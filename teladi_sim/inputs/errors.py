"""The one exception that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager

_WIDTH = 60


class InputError(ValueError):
    """Bad input. The message says where it is, outermost place first, and what is wrong."""

    def _render_traceback_(self) -> list[str]:
        """Have notebooks show the message alone: the traceback is no help to a designer."""
        return [str(self)]


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name the file, key or argument that any `InputError` raised inside is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def quoted(value: object) -> str:
    """Echo a user's value in a message: escaped, and cut short if it is long."""
    text = repr(str(value))
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 2]}…{text[-1]}"

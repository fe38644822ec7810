"""Finding and reading users' files."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import clean, pick

MAX_FILE_BYTES = 1_000_000
DATA = Path(__file__).parent.parent / "data"

_DEEP_KEY = re.compile(r"""(\.[ \t]*+([\w-]++|"([^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")

Source: TypeAlias = str | os.PathLike[str]
"""A bundled file's name, or a path."""

_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


@cache
def bundled(what: str) -> Mapping[str, Path]:
    """The bundled files of one sort ('ruleset' or 'adventure'), by name."""
    return {path.stem: path for path in sorted((DATA / f"{what}s").glob("*.toml"))}


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(DATA.resolve())


def user_path(source: Source) -> Path:
    """The path, with `~` as the home folder. `~draft.toml` stays as it is."""
    if not isinstance(source, str | os.PathLike) or "\0" in str(source):
        raise InputError(f"{quoted(source)} is not a file name")
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises on `~draft.toml`)


def locate(source: Source, what: str, folder: Path = Path()) -> Path:
    """The bundled file of this name, or else the path as seen from `folder`."""
    text = str(source).strip()
    known = bundled(what)
    with file_errors(clean(text)):
        path = folder / user_path(text)
        is_path = bool(path.suffix) or len(Path(text).parts) > 1
        if is_path or (text.casefold() not in known and path.is_file()):
            return path
    return known[pick(text, known, f"bundled {what} or file")]


def label(path: Path) -> str:
    """How messages name a file."""
    return path.stem if path.parent.parent == DATA else clean(str(path))


@contextmanager
def file_errors(place: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{place}: {(error.strerror or str(error)).lower()}") from None


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """No file that is read inside this block can be replaced inside it, by any name or link."""
    outer = _inputs.get()
    token = _inputs.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _inputs.reset(token)


def was_read(path: Path) -> bool:
    return any(source.exists() and path.samefile(source) for source in _inputs.get() or ())


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Every file of a user's is read through this, so that it is known to be an input."""
    with file_errors(label(path)), path.open("rb") as file:
        content = file.read(limit + 1)
    if (inputs := _inputs.get()) is not None:
        inputs.add(path.resolve())
    if len(content) > limit:
        raise InputError(f"{label(path)}: the file is over the limit of {limit:,} bytes")
    return content


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{label(path)}: the file is not UTF-8 text. Save it again as UTF-8"
        ) from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    with at(label(path)):
        return parse_toml(text)


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):  # tomllib would take quadratic time over it
        raise InputError("not valid TOML: a key is nested too deeply")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("not valid TOML: a value is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}{_likely_cause(text, str(error))}") from None


def _likely_cause(text: str, error: str) -> str:
    """The offending line, and a hint at the slips that TOML's own message hides."""
    position = re.search(r"at line (\d+)", error)
    lines = text.split("\n")
    line = (lines[int(position[1]) - 1] if position else lines[-1]).strip(" \t\r")[:120]
    if not line:
        return ""
    hints = {
        r"[\xa0\u2000-\u200b\u202f\u3000]": "Retype its spaces: one is not a plain space",
        r"=\s*[-+]?\d+,\d": "Write decimals with a point, and thousands without a comma",
        r"[“”‘’]": 'Use straight quotes (")',
        r"=\s*−": "Use a plain hyphen (-) as the minus sign",
        r"^\[[^\"]*[^\w.\[\] -]|^[^\"=]*(\w \w|[^\x00-\x7f])": (
            'A name with spaces, accents or punctuation needs quotes: [table."the name"]'
        ),
        r'"[^"]*\\': "Write a path with forward slashes",
        r"=\s*\d*[^\W\d]": 'Text needs quotes: key = "text"',
    }
    hint = next((f". {hint}" for slip, hint in hints.items() if re.search(slip, line)), "")
    return f" in `{clean(line)}`{hint}"

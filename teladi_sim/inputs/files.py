"""Finding and reading TOML files, and writing any file whole or not at all."""

import os
import re
import secrets
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import clean, pick

MAX_FILE_BYTES = 1_000_000
DATA = Path(__file__).parent.parent / "data"

_DEEP_KEY = re.compile(r"""(\.[ \t]*+([\w-]++|"([^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")

Source: TypeAlias = str | os.PathLike[str]
"""A bundled file's name, or a path."""


def bundled(what: str) -> dict[str, Path]:
    """The bundled files of one sort ('ruleset' or 'adventure'), by name."""
    return {path.stem: path for path in sorted((DATA / f"{what}s").glob("*.toml"))}


def user_path(source: Source) -> Path:
    """The path, with `~` as the home folder. `~draft.toml` stays as it is."""
    if "\0" in str(source):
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


def read_toml(path: Path) -> dict[str, Any]:
    with file_errors(label(path)), path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    with at(label(path)):
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"the file is over the limit of {MAX_FILE_BYTES:,} bytes")
        try:
            return parse_toml(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("the file is not UTF-8 text. Save it again as UTF-8") from None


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


def require_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse a destination before the work for it is done."""
    with file_errors(label(path)):
        if path.exists() and not path.is_file():
            raise InputError(f"{label(path)}: this is a folder or a device, not a file")
        if path.exists() and not overwrite:
            raise InputError(f"{label(path)}: the file exists. Choose another name, or overwrite")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(
                f"{label(path)}: {label(folder)} is not a folder that can be written to"
            )


def write_whole(path: Path, content: bytes | Iterable[bytes], *, overwrite: bool = True) -> None:
    """Write atomically: whatever happens, `path` holds its old content or all of the new."""
    require_writable(path, overwrite=overwrite)
    with file_errors(label(path)):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with draft.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

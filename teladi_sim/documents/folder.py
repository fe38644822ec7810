"""The reports' folder, which may hold anything else too. Only our own files are ever touched.

A PDF or a page carries a digest of itself, so it is known wherever it is copied to, and is the
user's once they change it. A CSV file has no room for one, so those are listed in a record.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.files import file_errors, label
from teladi_sim.inputs.writing import require_writable, write_together
from teladi_sim.registry import extensions

_RECORD = ".written.json"
_LARGEST = 200_000_000  # bytes
_SEAL = re.compile(rb"(?:%|<!-- )teladi-sim report ([0-9a-f]{64})(?: -->)?\r?\n")
_SEALS = {
    ".pdf": (b"startxref", "%teladi-sim report {}\n"),
    ".html": (b"</html>", "<!-- teladi-sim report {} -->\n"),
}
# Version 0.1.0 sealed nothing. Its PDFs are known by their chapters: these, or an extra's.
_UNSEALED_CHAPTERS = (
    (b"The verdict", b"Every finding", b"Method"),
    (b"Before and after", b"What changed", b"What is left"),
)


def figure_file(document: str, number: int, title: str) -> str:
    words = "-".join(re.findall("[a-z0-9]+", title.lower())[:7])[:60]
    return f"{document}/figure-{number:02}-{words}.csv"


def require_replaceable(folder: Path, names: Iterable[str]) -> None:
    """Refuse, before the work is done, to write these PDFs and pages over anyone else's."""
    if folder.is_file():
        raise InputError(f"{label(folder)}: this is a file, and the reports need a folder")
    for path in (folder / name for name in names):
        require_writable(path, overwrite=True)
        if path.exists() and not _is_a_report(_read(path)):
            raise _in_the_way(path)


def write_sets(folder: Path, sets: Mapping[str, Mapping[str, bytes]]) -> None:
    """Write each ruleset's files, and delete what is left of its last set: all of it, or none."""
    files: dict[Path, bytes] = {}
    stale: list[Path] = []
    for name, unsealed in sets.items():
        new = {file: _sealed(file, content) for file, content in unsealed.items()}
        require_replaceable(folder, (file for file in new if Path(file).suffix in _SEALS))
        old = _last_set(folder, name, new)
        for file in (file for file in new if file.endswith(".csv") and file not in old):
            if (folder / file).exists() and _read(folder / file) != new[file]:
                raise _in_the_way(folder / file)
        record = json.dumps({file: _digest(content) for file, content in new.items()}, indent=0)
        files |= {folder / file: content for file, content in new.items()}
        files[folder / name / _RECORD] = record.encode()
        stale += [folder / file for file in old]
    write_together(files, remove=stale)


def _last_set(folder: Path, name: str, new: Mapping[str, bytes]) -> set[str]:
    """The files that were written for this ruleset before, and have not been changed since."""
    record = _record(folder / name / _RECORD)
    found = {
        file
        for file, digest in record.items()
        if re.fullmatch(rf"{re.escape(name)}(-\w+)?(\.\w+|/figure-[\w-]+\.csv)", file)
        and (folder / file).is_file()
        and _digest(_read(folder / file)) == digest
    }
    for pdf in (folder / file for file in new if file.endswith(".pdf")):
        if pdf.exists() and _is_unsealed_report(content := _read(pdf)):
            figures = enumerate(_figure_titles(content), start=1)
            found |= {figure_file(pdf.stem, number, title) for number, title in figures}
    if not record:  # and its PDF may be gone: a figure is then known by its name and its columns
        found |= {
            file
            for file, content in new.items()
            if file.endswith(".csv")
            and (folder / file).is_file()
            and _read(folder / file).splitlines()[:1] == content.splitlines()[:1]
        }
    return found


def _record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(_read(path))) if path.is_file() else {}
    except (ValueError, TypeError):
        return {}


def _sealed(file: str, content: bytes) -> bytes:
    """The content with its digest in a comment, where that moves nothing that a PDF points to."""
    if Path(file).suffix not in _SEALS:
        return content
    last, comment = _SEALS[Path(file).suffix]
    body, _, rest = content.rpartition(last)
    return body + comment.format(_digest(content)).encode() + last + rest


def _is_a_report(content: bytes) -> bool:
    if seal := _SEAL.search(content, max(len(content) - 200, 0)):
        return _digest(content[: seal.start()] + content[seal.end() :]) == seal[1].decode()
    return _is_unsealed_report(content)


def _is_unsealed_report(pdf: bytes) -> bool:
    titles = re.findall(rb"/Title ?\([\d ]*([^)]*)\)", pdf)
    own = [one for extra in extensions("chapters") for one in getattr(extra, "UNSEALED", ())]
    return (
        re.search(rb"/Creator ?\(Typst ", pdf) is not None
        and pdf.count(b"%%EOF") == 1  # a viewer saves a reader's notes after the first
        and any(set(chapters) <= set(titles) for chapters in (*_UNSEALED_CHAPTERS, *own))
    )


def _figure_titles(pdf: bytes) -> list[str]:
    """Each figure's title is its alternative text: in brackets, or else in hexadecimal."""
    texts = re.findall(rb"/Alt ?(?:\((.*?)\)|<([0-9A-F]*)>)\s*/A\b", pdf)
    return [
        plain.decode("latin-1") or bytes.fromhex(coded.decode()).decode("utf-16", "replace")
        for plain, coded in texts
    ]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git may change those


def _read(path: Path) -> bytes:
    with file_errors(label(path)), path.open("rb") as file:
        return file.read(_LARGEST)


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{label(path)}: a report would replace this file, which teladi-sim did not write or which "
        "has been changed since. Move it, or choose another folder"
    )

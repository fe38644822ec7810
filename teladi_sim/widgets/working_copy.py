"""A file as it is being edited: every step can be undone, and none is lost with the kernel."""

import hashlib
import json
from abc import ABC, abstractmethod
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.files import is_bundled, locate
from teladi_sim.inputs.merging import carried
from teladi_sim.inputs.model import Model
from teladi_sim.inputs.names import clean
from teladi_sim.inputs.tables import Table
from teladi_sim.inputs.writing import write_whole

MOST_STEPS = 100
JOURNALS = Path(".ipynb_checkpoints")
"""Jupyter hides this folder, and version control is usually told to ignore it."""

T = TypeVar("T", bound=Model)


class Step(NamedTuple):
    source: str
    """A bundled name, or a file."""
    table: Table
    """All that it says with the edits so far."""


class WorkingCopy(ABC, Generic[T]):
    """The steps are kept in a journal on disk, which every notebook in the folder reads.

    Edits that are typed into the file meanwhile are taken into every step, so undo keeps them.
    """

    KIND: str

    def __init__(self, home: str, *, journalled: bool = True) -> None:
        self.home = home
        """The source that the notebook names."""
        self.revision = 0
        """Goes up with every change, for panels to see that they are behind."""
        name = hashlib.blake2b(home.encode(), digest_size=6).hexdigest()
        self._journal = (JOURNALS / f"{self.KIND}-{name}.json").resolve() if journalled else None
        self._journal_text = ""
        self._gesture: object = None
        self.value = self.saved = self._read(home)
        self._seen = {home: self._table_of(self.saved)}
        self._steps, self._at = [Step(home, self._seen[home])], 0
        self.refresh()

    @abstractmethod
    def _read(self, source: str) -> T: ...

    @abstractmethod
    def _built(self, table: Table, saved: T) -> T:
        """What a step's table stands for. `saved` is what its source holds."""

    @abstractmethod
    def _write(self, path: Path, *, overwrite: bool) -> None: ...

    def _table_of(self, value: T) -> Table:
        return value.as_table()

    @property
    def source(self) -> str:
        return self._steps[self._at].source

    @property
    def table(self) -> Table:
        return self._steps[self._at].table

    @property
    def file(self) -> Path | None:
        """The user's own file that is open, if it is one."""
        path = locate(self.source, self.KIND) if self.source else None
        return path if path and not is_bundled(path) else None

    @property
    def is_edited(self) -> bool:
        return self.table != self._seen[self.source]

    @property
    def caption(self) -> str:
        name, source = self.value.name, clean(self.source)  # type: ignore[attr-defined]
        unsaved = ", with unsaved edits" if self.is_edited else ""
        origin = f" ({source})" if source else ""
        return f"{self.KIND.capitalize()}: {name}{origin}{unsaved}"

    def __repr__(self) -> str:
        return self.caption

    def _repr_html_(self) -> str:
        return f'<p class="tex2jax_ignore mathjax_ignore"><b>{escape(self.caption)}</b></p>'

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at + 1 < len(self._steps)

    def undo(self) -> None:
        self._move(-1)

    def redo(self) -> None:
        self._move(1)

    def become(self, value: T, gesture: object = None) -> None:
        """Changes in a row with the same `gesture`, such as a slider's, are undone as one."""
        before, after = self.table, self._table_of(value)
        self.refresh()
        table = self._table_of(self._built(carried(self.table, before, after), self.saved))
        self._add(Step(self.source, table), gesture)

    def load(self, source: str) -> None:
        """Go on from a file as it is saved. This too can be undone."""
        self._read_journal()
        table = self._table_of(self._take_in(source))
        self._add(Step(source, table))

    def save(self, path: Path, *, overwrite: bool) -> None:
        """The file that is open is edited in place. Any other becomes the one that is open."""
        self.refresh()
        is_open = self.file is not None and path.exists() and path.samefile(self.file)
        self._write(path, overwrite=overwrite or is_open)
        target, table = self.source if is_open else source_name(path, self.KIND), self.table
        self._rename(self.source, target)
        self._seen[target], self._gesture = table, None
        self._settle()

    def refresh(self) -> None:
        """Catch up with other notebooks, and with the file."""
        self._read_journal()
        if self.source != self.home and self.file and not self.file.exists():
            self._rename(self.source, self.home)
        saved = self._take_in(self.source)
        try:
            value = self._built(self.table, saved)
        except InputError:  # the journal is of a game that is no longer here
            value, self._steps[self._at] = saved, Step(self.source, self._seen[self.source])
        if value != self.value or saved != self.saved:
            self.revision += 1
        self.value, self.saved = value, saved

    def _take_in(self, source: str) -> T:
        saved = self._read(source)
        now = self._table_of(saved)
        before, self._seen[source] = self._seen.get(source, now), now
        for number, step in enumerate(self._steps if before != now else ()):
            if step.source == source:
                try:
                    table = self._table_of(self._built(carried(now, before, step.table), saved))
                    self._steps[number] = Step(source, table)
                except InputError:  # the two do not go together, so each gets a step of its own
                    if number == self._at:
                        self._steps[number + 1 :] = [Step(source, now)]
                        self._at += 1
                        break
        return saved

    def _rename(self, old: str, new: str) -> None:
        self._steps = [Step(new, s.table) if s.source == old else s for s in self._steps]

    def _add(self, step: Step, gesture: object = None) -> None:
        if step != self._steps[self._at]:
            goes_on = gesture is not None and gesture == self._gesture
            earlier = self._steps[: self._at + (not goes_on)]
            is_back = goes_on and earlier[-1] == step
            self._steps = (earlier if is_back else [*earlier, step])[-MOST_STEPS:]
            self._at, self._gesture = len(self._steps) - 1, None if is_back else gesture
        self._settle()

    def _move(self, by: int) -> None:
        self._read_journal()
        self._at, self._gesture = min(max(self._at + by, 0), len(self._steps) - 1), None
        self._settle()

    def _settle(self) -> None:
        self.revision += 1
        if self._journal:
            seen = {source: self._seen[source] for source in (self.home, *dict(self._steps))}
            text = json.dumps({"steps": self._steps, "at": self._at, "seen": seen})
            with suppress(InputError):  # in a read-only folder, edits last as long as the kernel
                write_whole(self._journal, text.encode())
                self._journal_text = text
        self.refresh()

    def _read_journal(self) -> None:
        with suppress(OSError, ValueError, LookupError, TypeError):  # there is none, or it is junk
            if self._journal and (text := self._journal.read_text("ascii")) != self._journal_text:
                kept = json.loads(text)
                steps, at, seen = [Step(*step) for step in kept["steps"]], kept["at"], kept["seen"]
                if steps[at].source in seen:
                    self._steps, self._at, self._seen, self._gesture = steps, at, seen, None
                    self._journal_text, self.revision = text, self.revision + 1


def source_name(source: Any, kind: str) -> str:
    """One spelling for each file: a bundled name, or its path from this folder if it is in it."""
    path = locate(source, kind).resolve()
    if is_bundled(path):
        return path.stem
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

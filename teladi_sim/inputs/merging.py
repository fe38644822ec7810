"""Making our changes in a table that its owner may have changed too.

`carried` needs the table as we last saw it. For `merge`, a saved file ends with a record instead: a
fingerprint of each value that we wrote or took out. One that still matches it is ours to change
next time. Any other is the owner's.
"""

import hashlib
import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from teladi_sim.inputs.names import fold
from teladi_sim.inputs.numbers import as_list
from teladi_sim.inputs.tables import Key, Table, found, leaves
from teladi_sim.inputs.toml_editing import reordered

_RECORD_TITLE = "# How teladi-sim tells what it saved from what you typed:"
_RECORD = re.compile(rf"(?:^\r?\n)?^{_RECORD_TITLE}([ 0-9a-f]*)(?:\r?\n|\Z)", re.MULTILINE)
_SETS = ("remove", "sourced")
"""Lists whose entries are merged one by one."""


class _Leaf(NamedTuple):
    key: Key
    value: Any


def carried(theirs: Any, before: Any, after: Any) -> Any:
    """Their table, list or value, with the change from `before` to `after` made in it.

    None stands for a value that is not there.
    """
    if before == after:
        return theirs
    if theirs == before:
        return after
    if all(isinstance(one, Mapping) for one in (theirs, before, after)):
        table = dict(theirs)
        for key in before | after:
            own = _as_spelled(theirs, key)
            table[own] = carried(theirs.get(own), before.get(key), after.get(key))
        return {key: value for key, value in table.items() if value is not None}
    if isinstance(theirs, list) and all(isinstance(one, list | None) for one in (before, after)):
        return _carried_rows(theirs, before or [], after or []) or after
    return after


def _carried_rows(theirs: list[Any], before: list[Any], after: list[Any]) -> list[Any]:
    """Rows go by their names where they have them, as some may have been added or moved."""
    named, old, new = map(_by_name, (theirs, before, after))
    if (len(named), len(old), len(new)) == (len(theirs), len(before), len(after)):
        if len(before) == len(after):  # a row may have been renamed
            new = dict(zip(old, after, strict=True))
        return list(carried(named, old, new).values())
    if len(theirs) == len(before) == len(after):
        return list(map(carried, theirs, before, after))
    return after


def _by_name(rows: list[Any]) -> dict[str, Any]:
    tables = (row for row in rows if isinstance(row, Mapping))
    names = ((found(row, ("id",)) or found(row, ("name",)), row) for row in tables)
    return {fold(str(name)): row for name, row in names if name}


def _fingerprint(key: Key, values: dict[Key, _Leaf]) -> str:
    """Of a key's value, or of its absence."""
    text = repr((key, values[key].value if key in values else None))
    text = re.sub(r"(?<=\d)\.0\b", "", text)  # 6.0 is written as 6
    return hashlib.blake2b(text.encode(), digest_size=3).hexdigest()


def split_record(text: str) -> tuple[str, set[str] | None]:
    """The text without its record, and the record. None if we never saved this file."""
    records = _RECORD.findall(text)
    return _RECORD.sub("", text), set(" ".join(records).split()) if records else None


def with_record(text: str, record: set[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    return f"{text}{newline}{' '.join([_RECORD_TITLE, *sorted(record)])}{newline}"


def merge(
    theirs: Table, old: Table, new: Table, record: set[str], *, whole_tables: bool
) -> tuple[Table, set[str]]:
    """Make the change from `old` to `new` in their table. Returns it, and its new record.

    With `whole_tables`, a table that they lack or have in a short form gets all of our keys.
    """
    typed, before, after = _leaves(theirs), _leaves(old), _leaves(new)
    table = deepcopy(_with_sets_as_tables(theirs))
    changed = {key for key in before | after if before.get(key) != after.get(key)}
    missing = {_first_missing(table, key) for key in changed if whole_tables}
    ours = changed | {key for key in after if _first_missing(table, key) in missing}
    ours |= {key for key in typed | after if _fingerprint(key, typed) in record}
    for key, leaf in typed.items():
        is_gone = found(old, key) is not None and found(new, key) is None  # in a short form too
        if is_gone or (key in ours and key not in after):
            _delete(table, leaf.key, new)
    for key, leaf in after.items():
        if key in ours:
            _set(table, leaf.key, leaf.value)
    _reorder(table, old, new)
    table = {name: list(value) if fold(name) in _SETS else value for name, value in table.items()}
    return table, {_fingerprint(key, after) for key in ours if key in before or key in after}


def _folded(key: Key) -> Key:
    return tuple(map(fold, key))


def _with_sets_as_tables(table: Table) -> Table:
    return {
        name: dict.fromkeys(map(str, as_list(value)), True) if fold(name) in _SETS else value
        for name, value in table.items()
    }


def _leaves(table: Table) -> dict[Key, _Leaf]:
    table = _with_sets_as_tables(table)
    return {_folded(key): _Leaf(key, found(table, key)) for key in leaves(table, ()) if key}


def _first_missing(table: Table, key: Key) -> Key:
    """The shortest start of the key that is not a table there, or else all of it."""
    starts = (key[:depth] for depth in range(1, len(key)))
    return next((start for start in starts if not isinstance(found(table, start), dict)), key)


def _as_spelled(table: Table, name: str) -> str:
    return next((typed for typed in table if fold(typed) == fold(name)), name)


def _set(table: Table, key: Key, value: Any) -> None:
    name = _as_spelled(table, key[0])
    if not key[1:] and value != {}:
        table[name] = value
    elif not isinstance(table.get(name), dict):
        table[name] = {}
    if key[1:]:
        _set(table[name], key[1:], value)


def _delete(table: Table, key: Key, wanted: Table) -> None:
    """Also takes out the tables that this leaves empty, unless they are wanted."""
    del found(table, key[:-1])[key[-1]]
    if key[:-1] and not found(table, key[:-1]) and found(wanted, key[:-1]) is None:
        _delete(table, key[:-1], wanted)


def _reorder(table: Table, old: Table, new: Table) -> None:
    """Where we changed the order of a table's entries, follow it."""
    for name in reordered(old, new):
        entries = found(table, (name,)) or {}
        for entry in (_as_spelled(entries, entry) for entry in new[name]):
            if entry in entries:
                entries[entry] = entries.pop(entry)

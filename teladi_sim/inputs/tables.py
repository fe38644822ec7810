"""Nested tables: merging a variant into its base, and finding what differs between two."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.files import parse_toml
from teladi_sim.inputs.names import clean, fold, pick, require_distinct

MAX_KEY_DEPTH = 12

Table: TypeAlias = dict[str, Any]
Key: TypeAlias = tuple[str, ...]

_KEY_STEP = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^."][^.]*))\s*(?:\.|$)')


def split_key(dotted: str) -> Key:
    """The steps of `factions.Elf.morale`. A name with a dot in it goes in double quotes."""
    found = _KEY_STEP.findall(str(dotted))
    steps = tuple(in_quotes.replace('""', '"') or bare for in_quotes, bare in found)
    if not 0 < len(steps) <= MAX_KEY_DEPTH:
        raise InputError(f"expected a key such as check.ties, not {quoted(dotted)}")
    return steps


def join_key(key: Key) -> str:
    return ".".join(
        '"' + step.replace('"', '""') + '"' if "." in step or '"' in step else step for step in key
    )


def nested(key: Key, value: Any) -> Table:
    return {key[0]: nested(key[1:], value) if key[1:] else value}


def parse_setting(setting: str) -> tuple[str, Any]:
    """Split `KEY=VALUE`. The value is read as TOML, and text needs no quotes."""
    key, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"expected KEY=VALUE, not {quoted(setting)}")
    try:
        return key, parse_toml(f"value = {value}")["value"]
    except InputError:
        return key, value.strip()


def toml_lines(changes: Mapping[str, Any]) -> list[str]:
    """Dotted keys and their values, as lines to paste at the top of a variant."""
    return [f"{_toml_key(split_key(key))} = {_inline(value)}" for key, value in changes.items()]


def _toml_key(key: Key) -> str:
    return ".".join(step if re.fullmatch("[A-Za-z0-9_-]+", step) else _inline(step) for step in key)


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        entries = (f"{_toml_key((name,))} = {_inline(entry)}" for name, entry in value.items())
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def merged(base: Mapping[str, Any], changes: Mapping[str, Any], under: Key = ()) -> Table:
    """Tables merge key by key, in any letter case. Lists replace, as does a table of a new kind."""
    with at(join_key(under) or "top level"):
        require_distinct(map(str, changes))
        if len(under) > MAX_KEY_DEPTH:
            raise InputError("tables are nested too deeply")
    spelling = {fold(key): key for key in base}
    result = dict(base)
    for typed, new in changes.items():
        key = spelling.get(fold(str(typed)), clean(str(typed)))
        old = base.get(key)
        if isinstance(new, Mapping):
            same_kind = isinstance(old, Mapping) and _kind(new) in (None, _kind(old))
            new = merged(old if same_kind else {}, new, (*under, key))  # type: ignore[arg-type]
        result[key] = new
    return result


def _kind(table: Mapping[str, Any]) -> str | None:
    kind = found(table, ("kind",))
    return fold(kind) if isinstance(kind, str) else None  # a faction or a stat may be called Kind


def spelled(table: Any, key: Key) -> Key:
    """The key as the table spells it. One that is not there is refused."""
    if not key:
        return ()
    step = pick(key[0], table if isinstance(table, dict) else (), "key")
    return (step, *spelled(table[step], key[1:]))


def found(table: Any, key: Key) -> Any:
    """The value at a key, in any letter case, or None."""
    for step in key:
        names = table if isinstance(table, Mapping) else {}
        table = next((table[name] for name in names if fold(str(name)) == fold(step)), None)
    return table


def leaves(value: Any, key: Key) -> list[Key]:
    """The key of every value that is no table, at or below this one."""
    if isinstance(value, Mapping) and value:
        return [leaf for name in value for leaf in leaves(value[name], (*key, name))]
    return [] if value is None else [key]


def in_words(key: Key, table: Table) -> str:
    """A key and its value, for a sentence: "Elf's archery to 1"."""
    *owners, last = (step.replace("_", " ") for step in key)
    owner = f"{owners[1]}'s " if len(owners) > 1 else f"the {owners[0]} " if owners else "the "
    value, name = found(table, key), " ".join([*owners[2:], last])
    if isinstance(value, Mapping | list):
        return (
            f"the values of {last}"
            if len(owners) == 1 and isinstance(value, Mapping)
            else owner + name
        )
    return f"{owner}{name} to {format(value, 'g') if isinstance(value, float) else value}"


def without(table: Table, key: Key) -> Table:
    step, *rest = spelled(table, key)
    if rest:
        return {**table, step: without(table[step], tuple(rest))}
    return {name: value for name, value in table.items() if name != step}


class Edit(NamedTuple):
    """One difference between two tables. None stands for a value that is not there."""

    key: Key
    before: Any
    after: Any


def edits(before: Table, after: Table, under: Key = ()) -> Iterator[Edit]:
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if isinstance(old, dict) and isinstance(new, dict) and _kind(old) == _kind(new):
            yield from edits(old, new, (*under, name))
        elif old != new:
            yield Edit((*under, name), old, new)

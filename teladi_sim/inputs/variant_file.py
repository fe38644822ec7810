"""Saving a changed ruleset: as a new variant file, or by editing the file that is there."""

import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import tomlkit

from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import (
    Source,
    is_bundled,
    label,
    locate,
    parse_toml,
    read_text,
    user_path,
)
from teladi_sim.inputs.merging import merge, split_record, with_record
from teladi_sim.inputs.names import clean
from teladi_sim.inputs.ruleset import SET_BY_A_VARIANT, Ruleset, overlaps
from teladi_sim.inputs.tables import Edit, Table, found, join_key, merged, nested, split_key
from teladi_sim.inputs.toml_editing import rewritten
from teladi_sim.inputs.writing import require_writable, write_whole

_OUR_REMARK = re.compile(r'# (new|was (true|false|[-+.\de]+|".*"))')


def save_variant(
    rules: Ruleset,
    file: Source,
    *,
    comment: str = "",
    overwrite: bool = False,
    standalone: bool = False,
) -> Path:
    """Write what differs from the file that `rules` came from, with each old value beside it.

    A `standalone` file depends on no other of yours: it extends a bundled ruleset, or holds the
    whole of your own game. An existing file is refused unless `overwrite` is set. It is then edited
    in place, and keeps its comments and whatever else was typed into it.
    """
    path = user_path(file)
    require_writable(path, overwrite=overwrite, editing=True)
    text, record = split_record(read_text(path) if path.exists() else "")
    with at(label(path)):
        theirs = parse_toml(text)
        origin, base = _lineage(rules, path, theirs, is_ours=record is not None, alone=standalone)
    if not theirs:
        heading = [f"# {clean(line)}\n" for line in comment.splitlines()]
        text = "".join(line for line in heading if line not in text) + text
        if base is None:
            text += _text_of(origin, path)
            theirs = parse_toml(text)
    with at(label(path)):
        table, record = _merged_into(theirs, record or set(), origin, rules, base, path)
        remarks = {edit.key: _remark(edit) for edit in rules.edits_from(base)} if base else {}
        text = rewritten(text, table, remarks.get)
    text += _old_reasons(theirs, table)
    # Our remark on a line that has gone is of no use to anyone.
    lines = (line for line in text.splitlines(True) if not _OUR_REMARK.fullmatch(line.rstrip()))
    content = with_record("".join(lines), record).encode()
    write_whole(path, content, overwrite=overwrite, editing=True)
    return path


def _lineage(
    rules: Ruleset, path: Path, theirs: Table, *, is_ours: bool, alone: bool
) -> tuple[Ruleset, Ruleset | None]:
    """The ruleset that our changes were made to, and the one that the file is to extend."""
    saved = _saved_ancestors(rules)
    if any(_is_file_of(ancestor, path) for ancestor in saved[1:]):
        raise InputError("a variant cannot replace a file that it extends")
    if theirs and _is_file_of(saved[0], path):
        return saved[0], saved[0].base
    root = saved[-1]
    # A file that has gone, or been emptied, takes with it all that extend it.
    saved = list(takewhile(lambda one: _is_whole_beside(one, path), reversed(saved)))[::-1]
    extends = _extends(theirs)
    if theirs and extends is None:
        if not is_ours or _is_bundled(root):
            raise InputError("this file is not a variant, so it is kept. Choose another name")
        return root, None
    if alone or not saved:
        base = next(filter(_is_bundled, saved), None)
        return base or root, base
    extended = None if extends is None else locate(extends, "ruleset", path.resolve().parent)
    base = next((one for one in saved if extended and _is_file_of(one, extended)), saved[0])
    return base, base


def _saved_ancestors(rules: Ruleset | None) -> list[Ruleset]:
    """Those that were loaded from a file, nearest first."""
    saved = []
    while rules is not None:
        saved += [rules] if rules.path else []
        rules = rules.base
    if not saved:
        raise InputError("this ruleset was not loaded from a file, so there is none to extend")
    return saved


def _file_of(rules: Ruleset) -> Path:
    assert rules.path is not None
    return rules.path


def _is_file_of(rules: Ruleset, path: Path) -> bool:
    return path.exists() and _file_of(rules).exists() and path.samefile(_file_of(rules))


def _is_whole_beside(rules: Ruleset, path: Path) -> bool:
    return _file_of(rules).exists() and not _is_file_of(rules, path)


def _text_of(game: Ruleset, destination: Path) -> str:
    """A whole game, with its file's comments if that is still there."""
    if _is_whole_beside(game, destination):
        return split_record(read_text(_file_of(game)))[0]
    return rewritten("", _as_game(game))


def _is_bundled(rules: Ruleset) -> bool:
    return is_bundled(_file_of(rules))


def _extends(table: Table) -> str | None:
    extends = found(table, ("extends",))
    return None if extends is None else str(extends).replace("\\", "/")


def _merged_into(
    theirs: Table,
    record: set[str],
    origin: Ruleset,
    rules: Ruleset,
    base: Ruleset | None,
    path: Path,
) -> tuple[Table, set[str]]:
    """The file's table with our changes in it, once it is known to load as it should."""
    if base is None:
        old, new = _as_game(origin), _as_game(rules)
        if origin.path != path.resolve():
            new["name"] = _name(rules, path)
            old["name"] = path.stem if record else origin.name
    else:
        old, new = _as_variant(origin, base, path), _as_variant(rules, base, path)
        if origin is base:
            old = {"name": path.stem} if theirs else {}
        elif rules.name == origin.name:
            new["name"] = old["name"]
    by_hand = [edit.key for edit in _loaded(theirs, origin, base).edits_from(origin)]
    changed = [edit.key for edit in rules.edits_from(origin)]

    def checked(*, whole_tables: bool) -> tuple[Table, set[str]]:
        table, written = merge(theirs, old, new, record, whole_tables=whole_tables)
        for edit in _loaded(table, origin, base).edits_from(rules):
            if edit.key in changed or not overlaps(edit.key, by_hand):
                raise InputError(
                    f"{join_key(edit.key)}: this cannot be saved into the file as it is written. "
                    "Choose another name"
                )
        return table, written

    with suppress(InputError):  # a default that is written out would pass for the owner's choice
        return checked(whole_tables=False)
    return checked(whole_tables=True)


def _loaded(table: Table, origin: Ruleset, base: Ruleset | None) -> Ruleset:
    table = merged({"name": origin.name, "game": None, "extends": None}, table)
    del table["extends"]
    table["game"] = origin.game
    return base.extended(table) if base else origin.standalone(table)


def _name(rules: Ruleset, path: Path) -> str:
    """A ruleset that has not been given a name of its own takes the file's."""
    inherited = next((one.name for one in _saved_ancestors(rules) if one is not rules), None)
    return path.stem if rules.name == (inherited or rules.name) else rules.name


def _as_game(rules: Ruleset) -> Table:
    table = rules.as_table()
    ours = (SET_BY_A_VARIANT, *rules.supplied().values())
    reasons = {key: reason for key, reason in table.pop("assumed").items() if reason not in ours}
    return table | ({"assumed": reasons} if reasons else {})


def _as_variant(rules: Ruleset, base: Ruleset, path: Path) -> Table:
    edits = _edits(base, rules)
    would_be_assumed = dict.fromkeys([*(join_key(edit.key) for edit in edits), *base.assumed])
    not_assumed = (str(key) for key in would_be_assumed if key not in rules.assumed)
    values = rules.as_table()
    table: Table = {
        "extends": _reference(base, path),
        "name": _name(rules, path),
        "remove": [join_key(edit.key) for edit in edits if edit.after is None],
        "sourced": [key for key in not_assumed if found(values, split_key(key)) is not None],
    }
    table = {key: value for key, value in table.items() if value}
    if rules.errata != base.errata:
        table["errata"] = rules.errata
    # A new table leaves out its defaults, of which some may mean nothing in this game.
    chosen = rules.model_dump(by_alias=True, exclude_none=True, exclude_defaults=True)
    for key, before, after in edits:
        if before is None and isinstance(after, dict):
            after = found(chosen, key) or after
        if after is not None:
            table = merged(table, nested(key, after))
    reasons = {
        str(key): reason
        for key, reason in rules.assumed.items()
        if reason not in (SET_BY_A_VARIANT, base.assumed.get(key))
    }
    return table | ({"assumed": reasons} if reasons else {})


def _edits(base: Ruleset, rules: Ruleset) -> list[Edit]:
    """Order can matter: the first weapon is the default. So a reordered table is written anew."""
    old, edits = base.as_table(), rules.edits_from(base)
    for name, table in rules.as_table().items():
        if not isinstance(getattr(rules, name, None), dict) or name == "assumed" or name not in old:
            continue
        if list(table) != [key for key in old[name] | table if key in table]:
            edits = [edit for edit in edits if edit.key[0] != name]
            edits += [Edit((name,), old[name], None), Edit((name,), None, table)]
    return edits


def _reference(base: Ruleset, variant: Path) -> str:
    if _is_bundled(base):
        return _file_of(base).stem
    try:
        return Path(os.path.relpath(_file_of(base), variant.resolve().parent)).as_posix()
    except ValueError:  # on Windows, they are on different drives
        return _file_of(base).as_posix()


def _old_reasons(before: Table, after: Table) -> str:
    """The reason for a value that has changed no longer holds. Its words are kept as a comment."""
    return "".join(
        f"# {clean(key)} was assumed: {clean(reason)}\n"
        for key, reason in (found(before, ("assumed",)) or {}).items()
        if found(after, ("assumed", key)) is None
    )


def _remark(edit: Edit) -> str | None:
    if isinstance(edit.before, dict | list):
        return None
    if edit.before is None:
        return "new"
    return f"was {tomlkit.item(edit.before).as_string()}".removesuffix(".0")

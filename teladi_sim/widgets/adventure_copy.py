"""An adventure with its unsaved edits, and the adventures that there are to pick from."""

import re
from contextlib import suppress
from pathlib import Path

from teladi_sim.adventure.load import AnyAdventure, from_table, opened
from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.adventures.bundled import FOR_COMPARISONS
from teladi_sim.game.loading import game_rules
from teladi_sim.game.resources import Resource
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import bundled, label, locate, parse_toml, read_text
from teladi_sim.inputs.merging import carried
from teladi_sim.inputs.model import Model
from teladi_sim.inputs.tables import Table, found
from teladi_sim.inputs.toml_editing import rewritten
from teladi_sim.inputs.writing import require_writable, write_whole
from teladi_sim.starter import ADVENTURE
from teladi_sim.widgets.working_copy import WorkingCopy, source_name

_CREW = re.compile(r"""^[ \t]*(\[\[)?[ \t"']*crew[ \t"']*(=|\]\])""", re.IGNORECASE | re.MULTILINE)


class AdventureCopy(WorkingCopy[Adventure]):
    KIND = "adventure"

    def __init__(self, adventure: Adventure | str) -> None:
        self._given = adventure
        home = adventure if isinstance(adventure, str) else ""
        super().__init__(home, journalled=bool(home))

    def _read(self, source: str) -> Adventure:
        return opened(source or self._given)

    def _built(self, table: Table, saved: Adventure) -> Adventure:
        return saved if table == saved.as_table() else from_table(table, saved.origin)

    def _write(self, path: Path, *, overwrite: bool) -> None:
        """The open file's own text is edited, so a copy of it has its comments too."""
        require_writable(path, overwrite=overwrite, editing=True)
        if path.exists() and not _is_an_adventure(path):
            raise InputError(f"{label(path)}: this file is no adventure. Choose another name")
        origin = locate(self.source, self.KIND) if self.source else None
        text = read_text(origin) if origin else ""
        written = parse_toml(text) if origin else _as_given(self.saved)
        table = carried(written, _brief(self.saved), _brief(self.value))
        is_in_place = origin is not None and path.exists() and path.samefile(origin)
        parts = zip(self.saved.adventures, self.value.adventures, strict=True)
        for number, (before, now) in enumerate(parts):
            # A campaign takes in the events of any file that it can no longer just point to.
            if now.file and (now.as_table() != before.as_table() or not is_in_place):
                whole = carried(_as_given(before), before.as_table(), now.as_table())
                kept = {key: part for key, part in whole.items() if key != "file" and part != {}}
                found(table, ("adventures",))[number] = kept
        with at(label(path)):
            text = rewritten(text, table)
        write_whole(path, text.encode(), overwrite=overwrite, editing=True)


_opened: dict[tuple[Path, Adventure | str], AdventureCopy] = {}


def open_adventure(adventure: AnyAdventure) -> AdventureCopy:
    """With the edits that have been made to it in this folder."""
    source = adventure if isinstance(adventure, Adventure) else source_name(adventure, "adventure")
    if (key := (Path.cwd(), source)) not in _opened:
        _opened[key] = AdventureCopy(source)
    _opened[key].refresh()
    return _opened[key]


def adventures_for(rules: Game) -> list[str]:
    """Those in this folder, then the bundled ones if they are for this game."""
    files = sorted(Path().glob("*.toml"), key=lambda path: (path.name != ADVENTURE, path))
    own = [str(path) for path in files if _is_an_adventure(path)]
    if rules.game != game_rules(None).game:
        return own
    return list(dict.fromkeys([*own, *FOR_COMPARISONS, *bundled("adventure")]))


def _as_given(model: Model) -> Table:
    return model.model_dump(by_alias=True, exclude_none=True, exclude_unset=True)


def _brief(adventure: Adventure) -> Table:
    """As a designer would write it: a resource that has only a start is just that number."""
    resources = {
        name: one.start if one == Resource(start=one.start) else one.as_table()
        for name, one in adventure.resources.items()
    }
    return adventure.as_table() | {"resources": resources}


def _is_an_adventure(path: Path) -> bool:
    """By its look, so that one with a slip in it is offered too, and the slip is then named."""
    with suppress(InputError):
        return bool(_CREW.search(read_text(path)))
    return False

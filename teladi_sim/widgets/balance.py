"""Editing a game beside its draft, and saving the result."""

import shlex
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.balance.strength.rebalance import rebalanced
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.files import bundled
from teladi_sim.inputs.names import listed
from teladi_sim.results import units
from teladi_sim.widgets import beside_draft, saving
from teladi_sim.widgets.ability_editor import abilities
from teladi_sim.widgets.editor import Editor
from teladi_sim.widgets.form import Form
from teladi_sim.widgets.game import AnyRules, to_edit
from teladi_sim.widgets.panel import Panel
from teladi_sim.widgets.views import View
from teladi_sim.widgets.working_copy import source_name


class BalancePanel(Panel):
    """`rules` holds the ruleset as it has been edited, for any other analysis."""

    def __init__(self, rules: AnyRules = None) -> None:
        self._game = to_edit(rules)
        super().__init__(self._drawn, self._game)

    @property
    def rules(self) -> Game:
        return self._game.rules

    def _drawn(self, form: Form) -> Iterator[View]:
        game = self._game
        view = form.choice("Show", beside_draft.VIEWS)
        saving.undo_controls(form, game)
        self._sections(Editor(form, game))
        saving.save_controls(form, game, "house-rules.toml", _how_to_report)
        form.button("Load", self._load)
        form.button("Back to the draft", lambda: self._open(game.home))
        return beside_draft.shown(view, game.draft, game.value)

    def _sections(self, editor: Editor) -> None:
        form, rules = editor.form, editor.rules

        def factions() -> None:
            editor.factions()
            if len(rules.factions) > 1:
                form.button("Rebalance the factions", self._rebalance)

        sections = {
            "Factions": factions,
            "Roles": editor.roles,
            "Abilities": lambda: abilities(editor),
            "Checks": editor.checks,
            "Readings": editor.readings,
            "Other numbers": editor.numbers,
        }
        # The first section starts open, so one with nothing in it yet goes last.
        draft = self._game.draft
        empty = {"Factions": not draft.factions, "Roles": not draft.roles}
        for title in sorted(sections, key=lambda title: empty.get(title, False)):
            with form.section(title):
                sections[title]()

    def _rebalance(self) -> str:
        before = self.rules
        self._game.become(rebalanced(before))
        changes = [
            f"{key[1]} {stat_name(key[-1])} to {units.signed(after or 0)}"
            for key, _, after in self.rules.edits_from(before)
        ]
        if not changes:
            return "Nothing changed: they are fair already, or modifiers cannot make them so."
        return f"Set {listed(changes, most=len(changes))}."

    def _load(self) -> str:
        typed = saving.typed_file(self.form)
        source = typed if typed in bundled("ruleset") else saving.toml_path(typed)
        return self._open(source_name(source, "ruleset"))

    def _open(self, source: str) -> str:
        had_edits = self._game.is_edited
        self._game.load(source)
        saving.forget_file(self.form)
        return f"Loaded {self.rules.name}.{' Undo brings your edits back.' if had_edits else ''}"


def _how_to_report(path: Path) -> str:
    """In a checkout, or any environment that is not activated, the command is not on the PATH."""
    program = shutil.which("teladi-sim", path=sysconfig.get_path("scripts")) or "teladi-sim"
    return f"For its PDF, run: {shlex.join([program, 'report', '--rules', str(path.resolve())])}"

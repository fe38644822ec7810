"""The controls that edit a ruleset. Each appears only where the game has that part."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.balance.variations import possible_readings, reading
from teladi_sim.game.check_table import DEFAULT_READINGS
from teladi_sim.game.ruleset import Game, check_key
from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.names import as_name
from teladi_sim.inputs.tables import Key, Table, parse_setting, split_key
from teladi_sim.registry import extension
from teladi_sim.results import units
from teladi_sim.widgets.form import Form
from teladi_sim.widgets.game import RulesCopy

_MODIFIER_RANGE = 3


@dataclass(frozen=True)
class Editor:
    form: Form
    game: RulesCopy[Game]

    @property
    def rules(self) -> Game:
        return self.game.value

    def factions(self) -> None:
        self._options("faction", "modifier")

    def roles(self) -> None:
        self._options("role", "bonus", "bonus")

    def checks(self) -> None:
        name = chosen_check(self.form, self.rules)
        key = check_key(name)
        table = self.game.get(key)
        if isinstance(table["dice"], str):
            self._text("Dice for a check", (*key, "dice"))
        else:
            for roll in table["dice"]:
                self._text(f"Dice for “{roll}”", (*key, "dice", roll))
        for named in table.get("let", ()):
            self._text(f"“{named}” stands for", (*key, "let", named))
        for row, outcome in enumerate(table.get("outcomes", ())):
            write = partial(self.set_in_row, (*key, "outcomes"), row)
            if "when" in outcome:
                label = f"The outcome is “{outcome['name']}” when"
                self.form.text(label, str(outcome["when"]), partial(write, "when"))
            label = f"“{outcome['name']}” is worth"
            self.form.number(label, outcome["worth"], 0, 2, 0.05, partial(write, "worth"))
        if "outcomes" not in table:
            usual = self.game.get(("check", "partial_worth"))
            worth = DEFAULT_READINGS["partial_worth"] if usual is None else usual
            self._number("A partial is worth", (*key, "partial_worth"), 0, 1, 0.05, worth)

    def readings(self, under: str = "") -> None:
        """A control for each thing that the game's text leaves open, whose key starts so."""
        own = extension(self.rules, "readings")
        if own is None:
            return
        for key in own.open_readings(self.rules, under):
            now = reading(self.rules, key)
            options = dict.fromkeys([*possible_readings(self.rules, key), now])
            write = partial(self.game.set, split_key(key))
            self.form.choice(own.READINGS[key], options, now, own.in_words, write)

    def open_numbers(self) -> None:
        """A slider for each number that the game's text leaves open."""
        own = extension(self.rules, "readings")
        for key, (label, *scale) in own.NUMBERS.items() if own else ():
            if self.game.get(key) is not None:
                self._number(label, key, *scale)

    def numbers(self) -> None:
        step = self.rules.creation.step or 0.5
        self._number("Starting experience", ("creation", "experience"), 0, 10, step)
        self._number("Cap on a stat", ("creation", "cap"), 0, 10, step)
        for name in self.rules.resources:
            self._number(f"{stat_name(name)} at the start", ("resources", name, "start"), 0, 10, 1)
        if self.rules.lose_when:
            self._text("The crew loses when", ("lose_when",))
        self._number("Players in a crew", ("strength", "crew_size"), 1, 6, 1)
        self.open_numbers()
        self.form.text("Any other key, as in strength.tolerance = 3%", write=self._set_any)

    def set_in_row(self, key: Key, row: int, name: str, value: Any) -> None:
        """Set a key of one table in a list. None takes it out."""
        rows = list(self.game.get(key))
        rows[row] = with_key(rows[row], name, value)
        self.game.set(key, rows, gesture=(key, row, name) if self.form.is_sliding else None)

    def adder(self, noun: str, add: Callable[[str], None]) -> None:
        label = f"Name of a new {noun}"
        typed = self.form.text(label)

        def added() -> None:
            if not typed.strip():
                raise InputError(f"Type the new {noun}'s name in the box above.")
            add(as_name(typed))
            del self.form.values[label]

        self.form.button(f"Add the {noun}", added)

    def _options(self, noun: str, amount: str, *inner: str) -> None:
        table, label = units.plural(noun), noun.capitalize()
        if names := self.game.get((table,)):
            name = self.form.choice(label, names)
            for stat in self.rules.stats:
                self._modifier(f"{stat_name(stat)} {amount}", (table, name, *inner, stat))
            self.form.button(f"Remove this {noun}", partial(self.game.set, (table, name), None))

        def add(new: str) -> None:
            if self.game.get((table, new)) is not None:
                raise InputError(f"There is a {noun} called {quoted(new)} already.")
            self.game.set((table, new), {})
            self.form.values[label] = new

        self.adder(noun, add)

    def _modifier(self, label: str, key: Key) -> None:
        def write(value: float) -> None:
            is_left_out = not value and self.game.get_saved(key) is None
            self._set(key, None if is_left_out else value)

        creation = self.game.saved.creation
        step = float(creation.search_step)
        reach = step * math.ceil(max(_MODIFIER_RANGE, creation.cap / 2) / step)
        self.form.number(label, self.game.get(key) or 0, -reach, reach, step, write)

    def _number(
        self, label: str, key: Key, low: float, high: float, step: float, usual: float = 0
    ) -> None:
        now, saved = self.game.get(key), self.game.get_saved(key) or 0
        high = 2 * saved if saved > high else high  # as in a game of percentages
        self.form.number(
            label, usual if now is None else now, low, high, step, partial(self._set, key)
        )

    def _text(self, label: str, key: Key) -> None:
        self.form.text(label, str(self.game.get(key)), partial(self._set, key))

    def _set(self, key: Key, value: Any) -> None:
        self.game.set(key, value, gesture=key if self.form.is_sliding else None)

    def _set_any(self, typed: str) -> str:
        key, value = parse_setting(typed)
        self.game.become(self.rules.changed({key: value}))
        return f"Set {key.strip()}."


def chosen_check(form: Form, rules: Game) -> str | None:
    """Asks only in a game that has several kinds."""
    if not rules.checks:
        return None
    return form.choice(
        "Kind of check", rules.every_check, name=lambda name: name or "the usual one"
    )


def with_key(table: Table, name: str, value: Any) -> Table:
    return {key: entry for key, entry in (table | {name: value}).items() if entry is not None}

"""Picking an adventure, changing it, seeing what comes of that, and saving it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from teladi_sim.adventure.load import AnyAdventure, load_adventure, prepared
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.setting import SPECIALIST
from teladi_sim.balance.adventures.tune import tuned
from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.names import fold
from teladi_sim.inputs.numbers import as_amounts, as_chance
from teladi_sim.widgets import adventure_views, saving
from teladi_sim.widgets.adventure_copy import AdventureCopy, adventures_for, open_adventure
from teladi_sim.widgets.adventure_views import SAMPLING, STORY, Playing
from teladi_sim.widgets.difficulties import difficulty_range, wanted_chance
from teladi_sim.widgets.form import Form
from teladi_sim.widgets.game import AnyRules, to_show
from teladi_sim.widgets.panel import Panel
from teladi_sim.widgets.views import View


class AdventurePanel(Panel):
    """`adventure` holds the adventure as it has been changed, for any other analysis.

    Left out, the adventure is the first in this folder, or else a bundled one.
    """

    def __init__(self, adventure: AnyAdventure | None = None, rules: AnyRules = None) -> None:
        if rules is None and isinstance(adventure, Adventure):
            rules = prepared(adventure, None)[1].rules
        self._game = to_show(rules, Game)
        self._first = open_adventure(adventure or _first_for(self._game.value))
        self._seed = 0
        super().__init__(self._drawn, self._game, self._first)

    @property
    def adventure(self) -> Adventure:
        self._copy.refresh()
        return load_adventure(self._copy.value, rules=self._game.rules)

    @property
    def _copy(self) -> AdventureCopy:
        copy = self.copies[-1]
        assert isinstance(copy, AdventureCopy)
        return copy

    def _drawn(self, form: Form) -> Iterator[View]:
        copy, rules = self._copy, self._game.value
        sources = dict.fromkeys([*adventures_for(rules), self._first.home, copy.home])
        form.choice("Adventure", sources, copy.home, lambda s: s or "as given", self._pick)
        playing = Playing(copy.saved, copy.value, rules, self._seed)
        view = form.choice("Show", adventure_views.offered(playing))
        saving.undo_controls(form, copy)
        form.button("Roll a new run", self._roll_again)
        with form.section("Difficulties"):
            self._difficulties(form)
        with form.section("The crew"):
            self._crew(form)
        with form.section("Resources"):
            self._resources(form)
        with form.section("Tune it"):
            self._tuning(form)
        name = f"{copy.home or 'adventure'}-changed.toml"
        saving.save_controls(form, copy, name, self._saved)
        form.button("Undo all changes", lambda: copy.load(copy.home), enabled=copy.is_edited)
        return adventure_views.shown(view, playing)

    def _pick(self, source: str) -> None:
        self.copies[-1] = open_adventure(source) if source else self._first
        saving.forget_file(self.form)

    def _saved(self, _: Path) -> str:
        """A new file is an adventure of its own, and the one that it came from is as it was."""
        old = self._copy
        if (source := old.source) != old.home:
            old.load(old.home)
            self._pick(source)
            self._copy.load(source)
        return ""

    def _change(self, adventure: Adventure, key: object) -> None:
        self._copy.become(adventure, key if self.form.is_sliding else None)

    def _difficulties(self, form: Form) -> None:
        adventure, rules = self._copy.value, self._game.value
        if not (difficulties := adventure.difficulties):
            return
        label = form.choice("Event", difficulties)

        def write(value: Any) -> None:
            self._change(adventure.with_difficulty(label, value), label)

        if isinstance(now := difficulties[label], str):
            form.text("Difficulty", now, write)
        else:
            events = {adventure.label(part, one): one for part, one in adventure.every_event()}
            ends = difficulty_range(rules, getattr(events[label], "check", None))
            form.number("Difficulty", now, *ends, write)

    def _crew(self, form: Form) -> None:
        adventure, rules = self._copy.value, self._game.value
        names = [member.name for member in adventure.crew]
        seat = names.index(form.choice("Crew member", names))
        member = adventure.crew[seat]

        def put(key: str, value: Any) -> None:
            changed = adventure.with_member(member.name, **{key: value})
            if key == "xp":
                changed.crew[seat].character(rules)
            self._copy.become(changed)

        def put_experience(typed: str) -> None:
            with at("xp"):
                spent = SPECIALIST if fold(typed) == SPECIALIST else dict(as_amounts(typed))
            put("xp", spent)

        for key, known in (("faction", rules.factions), ("role", rules.roles)):
            if known:  # one that the game has lost is listed too, so that it can be replaced
                typed = getattr(member, key) or ""
                now = next((name for name in known if fold(name) == fold(typed)), typed)
                options = dict.fromkeys([*known, now])
                form.choice(key.capitalize(), options, now, write=partial(put, key))
        xp = member.xp
        spent = xp if isinstance(xp, str) else ", ".join(f"{s}={n:g}" for s, n in xp.items())
        form.text("Experience", spent, put_experience)

    def _resources(self, form: Form) -> None:
        adventure, rules = self._copy.value, self._game.value
        written = self._copy.saved.resources_under(rules)

        def write(name: str, start: int) -> None:
            self._change(adventure.with_resource(name, start, rules), name)

        for name, resource in adventure.resources_under(rules).items():
            high = max(2 * written.get(name, resource).start, 10)
            label = f"{stat_name(name)} at the start"
            form.number(label, resource.start, resource.min, high, 1, partial(write, name))

    def _tuning(self, form: Form) -> None:
        adventure, rules = self._copy.value, self._game.value
        dials: dict[str, dict[str, str]] = {
            f"{stat_name(name)} at the start": {"vary": name}
            for name in adventure.resources_under(rules)
        }
        if adventure.difficulties:
            events = {f"The difficulty of {one}": {"event": one} for one in adventure.difficulties}
            dials = {"Every difficulty": {}} | dials | events
        if not dials:
            return
        wanted = wanted_chance(form, "Wanted chance to win, %")
        dial: Any = dials[form.choice("By changing", dials)]

        def tune() -> str:
            result, changed = tuned(as_chance(wanted), adventure, rules=rules, **SAMPLING, **dial)
            self._copy.become(changed)
            return result.about.answers["tuned"]

        form.button("Tune", tune)

    def _roll_again(self) -> None:
        self._seed += 1
        self.form.values["Show"] = STORY


def _first_for(rules: Game) -> str:
    if sources := adventures_for(rules):
        return sources[0]
    raise InputError("There is no adventure in this folder. `teladi-sim init` writes one to copy.")

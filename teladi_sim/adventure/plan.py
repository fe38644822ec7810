"""An adventure made ready to play, as one list of steps: plain data that can be sent away."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain, groupby, repeat
from typing import Any, TypeAlias

import numpy as np

from teladi_sim.adventure.events.event import Event
from teladi_sim.adventure.model import Adventure, Episode
from teladi_sim.adventure.money import packed
from teladi_sim.adventure.parts import ANY_CREW, Action, Fixed, Part
from teladi_sim.adventure.playings import begin, enough_events, shared_resources
from teladi_sim.adventure.routes import Ending, loop_ends, routes
from teladi_sim.adventure.scope import Names, Reading
from teladi_sim.adventure.setting import Player, Setting
from teladi_sim.adventure.states import CREDITS, Column, States
from teladi_sim.adventure.steps import Playing, Step
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import identifier
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.character import Build, Character
from teladi_sim.game.resources import Resource, require_identifiers
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import at, quoted

_MOST_PARTS_KEPT = 4_000  # with many more, the garbage collector pauses for a second at a time

Without: TypeAlias = str | tuple[str, str] | None
"""A member who is to play without their role's abilities, or a member and one ability's name."""


@dataclass(frozen=True, eq=False)
class Plan:
    origin: str
    credits: int
    has_money: bool
    """Whether credits play any part."""
    builds: Sequence[Build]
    names: Names
    """The crew, and the resources that every playing has."""
    goal: Reading
    playings: Sequence[Playing]
    steps: Sequence[Step]

    @property
    def crew(self) -> Sequence[str]:
        return self.names.members

    @property
    def resources(self) -> Mapping[str, Resource]:
        return self.names.resources

    @cached_property
    def labels(self) -> list[str]:
        return list(self.places)

    @cached_property
    def places(self) -> dict[str, int]:
        """Of each label, among the labels."""
        labels = dict.fromkeys(step.label for step in self.steps if step.opens)
        return {label: place for place, label in enumerate(labels)}

    @cached_property
    def has_decisions(self) -> bool:
        return any(step.decision for step in self.steps)

    @property
    def widest_state(self) -> int:
        """The most resources and memories that a run carries at once."""
        return max(
            len(step.memories) + sum(len(names.columns(name)) for name in names.resources)
            for step in self.steps
            for names in [step.playing.names]
        )

    @property
    def is_solved(self) -> bool:
        """Whether to list all its states. With only money to carry, it is just played forwards."""
        return self.has_decisions or any(playing.names.resources for playing in self.playings)

    @property
    def plays_to_win(self) -> bool:
        return self.goal.formula.text.casefold() == "won"

    @property
    def odds_are_exact(self) -> bool:
        """Odds that depend on the state are known only once they have been met."""
        return all(step.part.exact for step in self.steps)

    def start(self) -> States:
        return States({CREDITS: packed([self.credits])})

    def goal_of(self, states: States, won: Array | bool) -> Array:
        scope = {**self.names.scope(states), "won": won}
        with at(self.origin), at("goal"):
            return np.broadcast_to(self.goal.formula.evaluate(scope).as_float(), len(states))


class Planner:
    """Makes plans under one ruleset, and keeps what similar plans have in common."""

    def __init__(self, rules: Game) -> None:
        self.rules = rules
        self._last: tuple[Adventure, Plan] | None = None
        self._known: dict[Any, Any] = {}
        self._settings: dict[Any, Setting] = {}
        self._parts: dict[tuple[int, Setting], tuple[Event, Sequence[Part]]] = {}
        self._routes: dict[int, tuple[object, list[list[int]]]] = {}

    def plan(
        self,
        adventure: Adventure,
        without_ability: Without = None,
        characters: Sequence[Character] | None = None,
    ) -> Plan:
        """`characters` take the seats of the file's crew."""
        if len(self._parts) > _MOST_PARTS_KEPT:
            for kept in (self._known, self._settings, self._parts, self._routes):
                kept.clear()
        last = self._last
        is_as_written = not (without_ability or characters)
        if is_as_written and last and last[0] is adventure:
            return last[1]
        plan = self._plan(adventure, without_ability, characters)
        self._last = (adventure, plan) if is_as_written else last
        return plan

    def _plan(
        self, adventure: Adventure, without_ability: Without, characters: Sequence[Character] | None
    ) -> Plan:
        with at(adventure.origin):
            crew = self._crew(adventure, without_ability, characters)
            members = [one.name for one in crew]
            carried = Names(self._resources(self.rules.resources, adventure.resources), members)
            steps: list[Step] = []
            playings: list[Playing] = []
            for part, players in self._episodes(adventure, crew):
                playing = self._playing(adventure, part, carried, playings)
                setting = self._setting(players, playing.names, adventure.capacity)
                previous = playings[-1] if playings else None
                playings.append(playing)
                opening = Action(apply=partial(begin, carried, previous, playing))
                start = Fixed(opening, layout=ANY_CREW)
                first = len(steps)
                steps.append(Step(first, playing, start, below=first + 1, loop_end=first))
                steps += self._steps(adventure, part, setting, playing, first + 1)
            _link(steps)
            names = Names(shared_resources(playings), members)
            goal = names.reading("goal", adventure.goal, "won")
        builds = [one.character.build for one in crew]
        has_money = self._has_money(adventure, crew)
        return Plan(
            adventure.origin, adventure.credits, has_money, builds, names, goal, playings, steps
        )

    def _has_money(self, adventure: Adventure, crew: Sequence[Player]) -> bool:
        checks = self.rules.every_check.values()
        changes = chain(
            (change for check in checks for one in check.outcomes for change in one.effect),
            (cost for one in crew for ability in one.character.abilities for cost in ability.cost),
        )
        return (
            bool(adventure.credits)
            or any(event.has_money for _, event in adventure.every_event())
            or any(target == CREDITS.name for target, _ in changes)
        )

    def _crew(
        self, adventure: Adventure, without: Without, characters: Sequence[Character] | None
    ) -> list[Player]:
        characters = characters or [one.character(self.rules) for one in adventure.crew]
        member, name = without if isinstance(without, tuple) else (without, None)
        crew = []
        for one, character in zip(adventure.crew, characters, strict=True):
            kept = character.abilities
            if one.name == member and name:
                kept = tuple(ability for ability in kept if ability.name != name)
            elif one.name == member:
                kept = self.rules.abilities_of(character.build.faction)
            crew.append(Player(one.name, replace(character, abilities=kept), one.credits))
        return crew

    def _episodes(
        self, adventure: Adventure, crew: list[Player]
    ) -> Iterator[tuple[Episode, list[Player]]]:
        """Each playing's adventure, and the crew as it has grown by then."""
        for part in adventure.episodes:
            award = fraction(part.experience) if part.experience else Fraction(0)
            for _ in range(part.repeat):
                yield part, crew
                if award:
                    crew = [
                        one._replace(character=member.grown(self.rules, one.character, award))
                        for member, one in zip(adventure.crew, crew, strict=True)
                    ]

    def _resources(
        self, inherited: Mapping[str, Resource], own: Mapping[str, Resource]
    ) -> dict[str, Resource]:
        """An entry replaces one of the same name, and takes its spelling."""
        if not own:
            return dict(inherited)
        rolls = (name for check in self.rules.every_check.values() for name in check.readable)
        with at("resources"):
            require_identifiers(own, [*map(identifier, self.rules.stats), *rolls])
        spelled = {identifier(name): name for name in inherited}
        return {**inherited, **{spelled.get(identifier(n), n): one for n, one in own.items()}}

    def _playing(
        self, adventure: Adventure, part: Episode, carried: Names, before: Sequence[Playing]
    ) -> Playing:
        within = f"adventures[{quoted(part.name)}]." if adventure.adventures else ""
        with at(within[:-1]) if within else nullcontext():
            resources = self._resources(carried.resources, part.resources)
        names = Names(resources, carried.members) if part.resources else carried
        own = [names.by_identifier[identifier(name)] for name in part.resources]
        written = {"lose_when": adventure.lose_when, f"{within}lose_when ": part.lose_when}
        tests = {key.strip(): test for key, test in written.items() if test}
        if not tests and self.rules.lose_when:
            tests = {f"{self.rules.origin}: lose_when": self.rules.lose_when}
        return Playing(
            len(before),
            part.name,
            part.max_events or adventure.max_events or enough_events(part, names, self._ways(part)),
            [names.reading(key, test) for key, test in tests.items()],
            names,
            own,
        )

    def _setting(self, crew: Sequence[Player], names: Names, capacity: int | None) -> Setting:
        key = (*crew, *names.resources.items(), capacity)
        return self._settings.setdefault(
            key, Setting(self.rules, crew, names, capacity, self._known)
        )

    def _ways(self, part: Episode) -> list[list[int]]:
        # What has an id is kept with its answer, so that the id is not used again.
        if id(part.events) not in self._routes:
            self._routes[id(part.events)] = part.events, routes(part.events)
        return self._routes[id(part.events)][1]

    def _parts_of(self, event: Event, setting: Setting, place: str) -> Sequence[Part]:
        if (key := (id(event), setting)) not in self._parts:
            with at(place):
                self._parts[key] = event, event.parts(setting)
        return self._parts[key][1]

    def _steps(
        self, adventure: Adventure, part: Episode, setting: Setting, playing: Playing, start: int
    ) -> Iterator[Step]:
        events, ways = part.events, self._ways(part)
        places = [adventure.place(part, event) for event in events]
        parts = [
            self._parts_of(*pair) for pair in zip(events, repeat(setting), places, strict=False)
        ]
        firsts = list(accumulate(map(len, parts), initial=start))
        ends = loop_ends(ways)
        looping = {ends[n] for n, leads in enumerate(ways) if any(0 <= way <= n for way in leads)}
        last_loop = max(looping, default=-1)
        for number, (event, place) in enumerate(zip(events, places, strict=True)):
            with at(place):
                when = playing.names.condition("when", event.when)
            for offset, one in enumerate(parts[number]):
                yield Step(
                    position=firsts[number] + offset,
                    playing=playing,
                    part=one,
                    label=adventure.label(part, event),
                    text=event.text,
                    place=f"{adventure.origin}: {place}",
                    first=firsts[number],
                    when=when,
                    leads=[firsts[way] if way >= 0 else way for way in ways[number]],
                    below=firsts[number + 1] if number + 1 < len(events) else Ending.WON,
                    loop_end=firsts[ends[number] + 1] - 1,
                    in_loop=ends[number] in looping,
                    most_left=len(events) - number if number > last_loop else None,
                )


def _link(steps: Sequence[Step]) -> None:
    """Have each playing that is won lead to the next, and note what each step must remember."""
    won: int = Ending.WON
    memories: dict[Column, int] = {}
    for end, loop in groupby(reversed(steps), key=lambda step: step.loop_end):
        together = list(loop)
        for step in together:
            if step.part.memories.keys() - memories.keys():
                memories = {**memories, **step.part.memories}
        for step in together:
            step.memories = memories
            step.leads = [won if way == Ending.WON else way for way in step.leads]
            step.below = won if step.below == Ending.WON else step.below
        if together[0].begins:
            won, memories = end, {c: most for c, most in memories.items() if c.kind != "used"}
            together[0].memories = memories

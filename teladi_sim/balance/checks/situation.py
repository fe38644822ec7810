"""One check as a user describes it: its kind, stat and tags, who is there, and what they spend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import identifier
from teladi_sim.formulas.rational import Rational
from teladi_sim.game.ability import REPEAT_REPAIR, Ability
from teladi_sim.game.attempt import (
    Aid,
    Attempt,
    aids,
    attempt,
    best_roller,
    owners_scope,
    with_reroll,
)
from teladi_sim.game.character import Build, Character, specialist
from teladi_sim.game.check import Check
from teladi_sim.game.resources import CREDITS
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import as_name, fold, listed, nearest, pick
from teladi_sim.inputs.numbers import as_list

Names: TypeAlias = str | Sequence[str] | None
"""One name, or several."""


class Tries(NamedTuple):
    """A member's roll, and the reroll that they may take after it."""

    first: Attempt
    second: Attempt | None = None

    def chances(self, difficulties: Rational) -> Array:
        first = self.first.chances(difficulties)
        if self.second is None:
            return first
        return with_reroll(self.first.check, first, self.second.chances(difficulties))


@dataclass(frozen=True)
class Situation:
    """Resources are as they start."""

    rules: Game
    check: Check
    stat: str
    tags: frozenset[str]
    crew: Sequence[Character]
    rollers: int
    """So many of the crew may roll. Any others are there only to lend an ability."""
    spent: tuple[Aid, ...] = ()

    @classmethod
    def of(
        cls,
        rules: Game,
        stat: str,
        crew: Sequence[Character],
        *,
        check: str | None = None,
        tag: Names = None,
        use: Names = None,
        repeat_repair: bool = False,
    ) -> Self:
        stat, tags = pick(stat, rules.stats, "stat"), tags_named(rules, tag, repeat_repair)
        situation = cls(rules, rules.check_named(check), stat, tags, crew, len(crew))
        with at("use"):
            for name in _as_names(use):
                situation = situation._spending(name)
        return situation

    @cached_property
    def candidates(self) -> list[Tries]:
        """How each member who may roll would do so."""
        supplies = [self.rules.supplies_at_start] * len(self.crew)

        def made(roller: int, spent: Sequence[Aid]) -> Attempt:
            return attempt(self.check, self.crew, roller, self.stat, self.tags, supplies, spent)

        before = [aid for aid in self.spent if not aid.ability.reroll]
        after = [aid for aid in self.spent if aid.ability.reroll]
        return [
            Tries(made(roller, before), made(roller, after + before) if after else None)
            for roller in self._helped(self.spent)
        ]

    def best(self, difficulties: Rational) -> tuple[Array, Array]:
        """At each difficulty, which of `candidates` rolls, and the chance of each outcome."""
        firsts = np.array([one.first.chances(difficulties) for one in self.candidates])
        who = best_roller(self.check, firsts)
        rerolls = any(one.second for one in self.candidates)
        odds = np.array([c.chances(difficulties) for c in self.candidates]) if rerolls else firsts
        return who, odds[who, np.arange(who.size)]

    def is_exact(self, difficulties: Rational) -> bool:
        made = (one.first for one in self.candidates)
        return all(one.check.is_exact(one.value, difficulties) for one in made)

    @property
    def keys(self) -> list[str]:
        """Of the check, and of the abilities that bear on it."""
        free = (aid for aid in aids(self.crew, self.stat, self.tags) if not aid.ability.is_decision)
        return [*self.check.keys, *(key for a in (*free, *self.spent) for key in a.ability.keys)]

    def _helped(self, spent: Sequence[Aid]) -> list[int]:
        return [n for n in range(self.rollers) if all(aid.helps(n) for aid in spent)]

    def _spending(self, typed: str) -> Self:
        owned = [
            (owner, ability)
            for owner, abilities in self.rules.every_ability.items()
            for ability in abilities
            if ability.is_decision
        ]
        name = pick(typed, [ability.name for _, ability in owned], "ability with uses or a cost")
        copies = [
            Aid(owner, ability)
            for owner, member in enumerate(self.crew)
            for ability in member.abilities
            if ability.name == name and ability.is_decision
        ]
        present, (owner, ability) = self, next(pair for pair in owned if pair[1].name == name)
        is_everybodys = owner == ("abilities",)
        if not copies or (is_everybodys and ability.helps == "others" and len(self.crew) == 1):
            if ability.helps == "self":
                raise InputError(f"{quoted(name)} belongs to {owner[1]}, and helps nobody else")
            helper = specialist(self.rules, Build.of_owner(owner))
            present = replace(self, crew=[*self.crew, helper])
            copies = [Aid(len(self.crew), ability)]
        if any(aid.ability.reroll == copies[0].ability.reroll for aid in self.spent):
            raise InputError("a crew may spend one ability before a roll, and one reroll after it")
        hindrances = [present._hindrance(aid) for aid in copies]
        usable = [aid for aid, why in zip(copies, hindrances, strict=True) if not why]
        if not usable:
            raise InputError(f"{quoted(name)} {hindrances[0]}")
        options = [replace(present, spent=(*self.spent, aid)) for aid in usable]
        return max(options, key=lambda one: max(tries.first.value for tries in one.candidates))

    def _hindrance(self, aid: Aid) -> str:
        """Why an ability cannot be spent here, if it cannot."""
        ability, supplies = aid.ability, self.rules.supplies_at_start
        if not ability.suits(self.stat, self.tags):
            needs = [f"{key} {value}" for key in ("stat", "tag") if (value := vars(ability)[key])]
            return f"applies only with {listed(needs)}"
        if not self._helped([*self.spent, aid]):
            return "helps only other members. Give another role, or a crew"
        if not ability.boost(owners_scope(self.crew[aid.owner], self.stat, supplies)).applies:
            return f"applies only when {ability.when and ability.when.text}, and that is not so"
        paid = [*(other.ability for other in self.spent), ability]
        if ability.uses == 0 or not all(self._covers(name, paid) for name, _ in ability.cost):
            return "cannot be paid for with what the crew has at the start"
        return ""

    def _covers(self, resource: str, paid: Sequence[Ability]) -> bool:
        if resource == CREDITS:  # only an adventure says what the account holds
            return True
        cost = sum(dict(ability.cost).get(resource, 0) for ability in paid)
        held = self.rules.supplies_at_start[identifier(resource)]
        return bool(held - cost >= self.rules.resources[resource].min)


def tags_named(rules: Game, tag: Names, repeat_repair: bool = False) -> frozenset[str]:
    """An event may have any tag, but one that is nearly an ability's is taken for a slip."""
    known = rules.ability_tags
    with at("tag"):
        typed = list(map(fold, _as_names(tag)))
    tags = [pick(name, known, "tag") if nearest(name, known) else name for name in typed]
    return frozenset([*tags, REPEAT_REPAIR] if repeat_repair else tags)


def require_difficulty(rules: Game, check: Check) -> None:
    if not check.takes_difficulty:
        others = [name for name, other in rules.every_check.items() if other.takes_difficulty]
        named = listed((name or "the usual one" for name in others), "or")
        hint = f". Choose a check that does: {named}" if others else ""
        raise InputError(f"{check.place}: it takes no difficulty{hint}")


def _as_names(names: Names) -> list[str]:
    """Unlike other lists, a text is not parted at its commas: a name may have one."""
    several = [] if names is None else [names] if isinstance(names, str) else as_list(names)
    return list(map(as_name, several))

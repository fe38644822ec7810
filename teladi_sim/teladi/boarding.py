"""Boarding operations. The game's text has none, so this whole model is assumed.

Each round, every action is a check, to attack (a success adds progress) or to defend (a success
cancels one of the round's enemy hits). A partial does neither. Reaching the progress wins, even
in the round that would have beaten the party back. The party plays well: each round, as many of
its weakest or its strongest defend as gives the best chance of winning.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.numbers import scaled
from teladi_sim.teladi.character import Character
from teladi_sim.teladi.check import SUCCESS, chances, rolls_for
from teladi_sim.teladi.ruleset import Operation, TeladiRules

MAX_ACTIONS = 60
OUTCOMES = ("won", "beaten back", "out of time")

Split: TypeAlias = Callable[[Array, Array], Array]
"""Shares each weight among outcomes with the given chances: `np.outer`, or a multinomial draw."""


def action_chances(
    rules: TeladiRules, party: Sequence[Character], difficulty: float
) -> list[float]:
    """The chance that each of the party's actions in a round succeeds."""
    stat = rules.boarding.stat
    actions = []
    for member in party:
        rolls = rolls_for(rules, member.ability, stat, member.stats[stat])
        success = chances(rules, member.stats[stat], scaled(difficulty), rolls)[SUCCESS]
        actions += [float(success)] * member.ability.boarding_actions
    if len(actions) > MAX_ACTIONS:
        raise InputError(f"a boarding party has at most {MAX_ACTIONS} actions a round")
    return actions


@dataclass(frozen=True)
class Tactic:
    """One way to divide a round's actions: the chance of each number of successes on each side."""

    attack: Array
    defence: Array


@dataclass(frozen=True)
class Plan:
    """A party's best play in one operation."""

    operation: Operation
    tactics: list[Tactic]
    choice: Array
    """The tactic to use, by round, progress and hits taken."""

    def fight(self, weight: float, split: Split = np.outer) -> Array:
        """How `weight` ends up among `OUTCOMES`."""
        operation = self.operation
        state = np.zeros((operation.progress + 1, operation.hits + 2))
        state[0, 0] = weight
        for choice in self.choice:
            going = state[:-1, :-1].copy()
            state[:-1, :-1] = 0
            for number in np.unique(choice[going > 0]):
                tactic = self.tactics[number]
                progress, hits = np.nonzero((choice == number) & (going > 0))
                both = np.outer(tactic.attack, tactic.defence)
                shares = split(going[progress, hits], both.ravel()).reshape(-1, *both.shape)
                advanced, hurt = _after_round(operation, tactic)
                np.add.at(state, (advanced[progress, :, None], hurt[hits, None, :]), shares)
        return np.array([state[-1].sum(), state[:-1, -1].sum(), state[:-1, :-1].sum()])

    def chances(self) -> Array:
        weights = self.fight(1.0)
        return weights / weights.sum()

    def simulate(self, trials: int, rng: np.random.Generator) -> Array:
        return self.fight(trials, lambda runs, odds: rng.multinomial(runs.astype(np.int64), odds))


def plan(operation: Operation, actions: Sequence[float]) -> Plan:
    """Work back from the last round to find the best tactic in every state."""
    weakest_first = sorted(actions)
    divisions = dict.fromkeys(
        (tuple(sorted(order[defenders:])), tuple(sorted(order[:defenders])))
        for defenders in range(len(actions) + 1)
        for order in (weakest_first, weakest_first[::-1])
    )
    tactics = [Tactic(_successes(attack), _successes(defence)) for attack, defence in divisions]
    winning = np.zeros((operation.progress + 1, operation.hits + 2))
    winning[-1] = 1
    choice = np.zeros((operation.rounds, operation.progress, operation.hits + 1), int)
    for round_ in reversed(range(operation.rounds)):
        prospects = np.array([_prospect(operation, tactic, winning) for tactic in tactics])
        choice[round_] = prospects.round(12).argmax(axis=0)  # on a tie, the fewest defend
        winning[:-1, :-1] = prospects.max(axis=0)
    return Plan(operation, tactics, choice)


def _successes(actions: Sequence[float]) -> Array:
    return reduce(np.convolve, ([1 - p, p] for p in actions), np.ones(1))


def _after_round(operation: Operation, tactic: Tactic) -> tuple[Array, Array]:
    """Progress by (progress before, attacks landed), and hits by (hits before, hits cancelled)."""
    progress = np.arange(operation.progress)[:, None] + np.arange(tactic.attack.size)
    landed = np.maximum(operation.enemy_hits - np.arange(tactic.defence.size), 0)
    hits = np.arange(operation.hits + 1)[:, None] + landed
    return np.minimum(progress, operation.progress), np.minimum(hits, operation.hits + 1)


def _prospect(operation: Operation, tactic: Tactic, winning: Array) -> Array:
    advanced, hurt = _after_round(operation, tactic)
    return (tactic.attack @ winning[advanced])[:, hurt] @ tactic.defence

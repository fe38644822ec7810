"""Damage to blood and structure, and how many attacks it takes to bring a character down.

Wounds do not weaken a character. Both counts here run from 1 to `duel.rounds`, and one more
stands for a defender who is still up after them all.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from teladi_sim.ad2309.attack import Shot, struck_roll
from teladi_sim.ad2309.ruleset import Ad2309Rules
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolling import sample
from teladi_sim.dice.rolls import Apply, Array, Roll
from teladi_sim.estimate.odds import odds
from teladi_sim.inputs.numbers import SCALE, scaled

STATUSES = ("blood", "structure")

_NEGLIGIBLE = 1e-15


def damage(multipliers: Array, location: Array, rolled: Array) -> Array:
    return multipliers[location] * np.maximum(rolled, 0) // SCALE


def _multipliers(rules: Ad2309Rules, status: str) -> Array:
    """In thousandths, by location and then for a miss."""
    return np.array([*(scaled(getattr(box, status)) for box in rules.body.values()), 0])


def _damage_dice(rules: Ad2309Rules, shot: Shot, status: str) -> Roll:
    return parse(getattr(rules.weapons[shot.weapon], status))


def mean_damage(rules: Ad2309Rules, shot: Shot) -> dict[str, float]:
    """What one attack takes off each of `STATUSES`, on average."""
    struck = struck_roll(rules, shot)
    rolls = {
        status: Apply(
            partial(damage, _multipliers(rules, status)),
            (struck, _damage_dice(rules, shot, status)),
        )
        for status in STATUSES
    }
    return {status: odds(roll).mean for status, roll in rolls.items()}


def attacks_to_down(rules: Ad2309Rules, shot: Shot, *, surprise: bool = False) -> Array:
    """The chance of each count. With `surprise`, the defender is unaware of the first attack."""
    later = _struck_chances(rules, shot)
    struck = _struck_chances(rules, replace(shot, aware=False)) if surprise else later
    in_reach = np.flatnonzero(struck + later)
    struck, later = struck[in_reach, None, None], later[in_reach, None, None]
    blood, structure = (_wound_steps(rules, shot, status, in_reach) for status in STATUSES)
    # The chance that the defender is up, by blood lost and structure lost.
    standing = np.zeros((rules.health.blood, rules.health.structure))
    standing[0, 0] = 1
    chances = np.zeros(rules.duel.rounds + 1)
    for attack in range(rules.duel.rounds):
        # Once the location is known, the two damage rolls are independent.
        after = (blood.mT @ (struck * standing) @ structure).sum(axis=0)
        chances[attack] = after[-1].sum() + after[:-1, -1].sum()
        standing, struck = after[:-1, :-1], later
        if standing.sum() < _NEGLIGIBLE:
            break
    chances[-1] = standing.sum()
    return chances


def _struck_chances(rules: Ad2309Rules, shot: Shot) -> Array:
    ways = odds(struck_roll(rules, shot))
    return ways.weights_of(np.arange(len(rules.body) + 1)) / ways.total


def _wound_steps(rules: Ad2309Rules, shot: Shot, status: str, locations: Array) -> Array:
    """By location struck, the chance of going from each loss to each other. The last is all."""
    full, multipliers = getattr(rules.health, status), _multipliers(rules, status)[locations]
    dice = odds(_damage_dice(rules, shot, status))
    location, lost, rolled = np.ix_(np.arange(multipliers.size), np.arange(full), dice.results)
    now_lost = np.minimum(lost + damage(multipliers, location, rolled), full)
    steps = np.zeros((multipliers.size, full, full + 1))
    np.add.at(steps, (location, lost, now_lost), dice.chances)
    return steps


def roll_attacks_to_down(
    rules: Ad2309Rules, shot: Shot, trials: int, rng: np.random.Generator, *, surprise: bool = False
) -> Array:
    """The count in each trial, with every attack and every wound rolled."""
    later = struck_roll(rules, shot)
    struck = struck_roll(rules, replace(shot, aware=False)) if surprise else later
    left = [np.full(trials, getattr(rules.health, status)) for status in STATUSES]
    counts, standing = np.zeros(trials, np.int64), np.arange(trials)
    for attack in range(1, rules.duel.rounds + 1):
        location = sample(struck, standing.size, rng)
        for status, amount in zip(STATUSES, left, strict=True):
            rolled = sample(_damage_dice(rules, shot, status), standing.size, rng)
            amount -= damage(_multipliers(rules, status), location, rolled)
        counts[standing] = attack
        up = np.flatnonzero(np.minimum(*left) > 0)
        standing, left, struck = standing[up], [amount[up] for amount in left], later
        if not standing.size:
            break
    counts[standing] = rules.duel.rounds + 1
    return counts

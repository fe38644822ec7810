"""Faults in a check. They are read from its odds alone, with no knowledge of the game."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from teladi_sim.balance.checks.maps import OddsMap, map_of
from teladi_sim.balance.checks.reach import finest_step, values_between, wholes
from teladi_sim.balance.checks.wording import amount, range_text
from teladi_sim.balance.findings import Finding, severity
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import CHANCE_PLACES, ROUNDING
from teladi_sim.estimate.odds import stand_in_luck
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.check import PARTIAL, SUCCESS
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import listed
from teladi_sim.results import units

RARE = 0.01
"""An outcome whose best chance anywhere is below this almost never happens."""
STEEP, STEEPER_THAN_THE_REST = 0.15, 2.5
"""A point is a cliff if it adds this much, and so many times what any other point does."""


@lru_cache(maxsize=256)
def faults_in(rules: Game, check: str | None) -> tuple[Finding, ...]:
    """What touches the most rolls comes first. Each has advice, and no changes yet."""
    odds = map_of(rules, check)
    found = (
        *_higher_is_worse(rules, odds),
        *_missing_partials(odds),
        *_rare_outcomes(rules, odds),
        *_fraction_cliff(rules, odds),
        *_dead_zone(odds),
        *_uneven_points(odds),
    )
    if check is None:
        return found
    return tuple(
        one._replace(subject=f"{check}: {one.subject}", finding=f"In {check}: {one.finding}")
        for one in found
    )


def _noise(odds: OddsMap) -> float:
    return ROUNDING if odds.is_exact else stand_in_luck(odds.chances.size)


def _lowest(rules: Game, plain: OddsMap) -> Fraction:
    """A map leaves out the stats below 0 that modifiers give."""
    return plain.stats[0].item() or min(rules.lowest_values.values())


def _higher_is_worse(rules: Game, plain: OddsMap) -> Iterator[Finding]:
    lowest = _lowest(rules, plain)
    stats = values_between(lowest, fraction(rules.creation.cap), finest_step(rules))
    odds = OddsMap(plain.check, stats, plain.difficulties) if lowest < 0 else plain
    or_better, names = odds.chances.cumsum(axis=-1), odds.check.names
    for subject, axis, sign in (("stat", 0, -1), ("difficulty", 1, 1)):
        drops = sign * np.diff(or_better, axis=axis)
        if not drops.size or drops.max() <= _noise(odds):
            continue
        row, column, outcome = np.unravel_index(drops.round(CHANCE_PLACES).argmax(), drops.shape)
        first, second = or_better[row, column], or_better[row + 1 - axis, column + axis]
        stat, what = amount(stats[row].item()), names[outcome] + " or better" * bool(outcome)
        step = (
            f"Raising the stat from {stat} to {amount(stats[row + 1].item())}{odds.against(column)}"
            if axis == 0
            else f"At a stat of {stat}, lowering the difficulty from "
            f"{amount(odds.difficulties[column + 1].item())} to "
            f"{amount(odds.difficulties[column].item())}"
        )
        before, after = sorted((first[outcome], second[outcome]), reverse=True)
        yield Finding(
            "higher-is-worse",
            subject,
            "high" if drops.max() >= 0.02 else "medium",
            float(drops.max()),
            f"{step} lowers the chance of {what}, from {units.chance(before)} to "
            f"{units.chance(after)}.",
            "Look for a bad outcome that more dice, or a higher total, make more likely.",
            "points",
        )


def _missing_partials(odds: OddsMap) -> Iterator[Finding]:
    partial = odds.graded[..., PARTIAL] > 0
    if not partial.any():
        return
    share, never = float(partial.mean()), odds.never_partial()
    overall = f"A partial is possible in only {units.chance(share, 0)} of all checks."
    advice = "Widen what counts as a partial, until it takes in a whole face of the dice."
    for name in never:
        sentence = f"A whole-number {name} never gives a partial success. {overall}"
        subject = f"whole-number {name}"
        yield Finding("partial-unreachable", subject, "high", share, sentence, advice, "chance")
    both = partial[odds.stats % 1 == 0][:, odds.difficulties % 1 == 0]
    if not never and both.size and not both.any():
        yield Finding(
            "partial-needs-fraction",
            "whole numbers",
            "medium",
            share,
            f"A whole-number stat at a whole-number difficulty never gives a partial. {overall}",
            advice,
            "chance",
        )


def _rare_outcomes(rules: Game, plain: OddsMap) -> Iterator[Finding]:
    if (plain.chances.max(axis=(0, 1)) >= RARE).all():
        return
    best = np.max([odds.chances.max(axis=(0, 1)) for odds in _helped(rules, plain)], axis=0)
    for outcome, chance in zip(plain.check.outcomes, best.tolist(), strict=True):
        where = "at any stat" + " and difficulty" * plain.check.takes_difficulty
        if chance == 0:
            yield Finding(
                "outcome-impossible",
                outcome.name,
                "high",
                0.0,
                f"The outcome “{outcome.name}” cannot happen, {where}.",
                "Loosen its condition, or see whether an earlier outcome takes all its rolls.",
                "chance",
            )
        elif chance < RARE:
            yield Finding(
                "outcome-rare",
                outcome.name,
                "medium",
                chance,
                f"The outcome “{outcome.name}” almost never happens: at most once in "
                f"{1 / chance:,.0f} rolls, {where}.",
                "Loosen its condition, or drop it and spare the players a rule.",
                "chance",
            )


def _helped(rules: Game, plain: OddsMap) -> Iterator[OddsMap]:
    """The map, widened by what modifiers, bonuses and other dice can do."""
    abilities = rules.all_abilities
    bonuses = [one.bonus.constant or Fraction(0) for one in abilities if one.bonus]
    highest = fraction(rules.creation.cap) + max([Fraction(0), *bonuses])
    stats = values_between(_lowest(rules, plain), highest, finest_step(rules))
    for check in {plain.check.with_dice(ability.dice) for ability in abilities} | {plain.check}:
        yield OddsMap(check, stats, plain.difficulties)


def _fraction_cliff(rules: Game, odds: OddsMap) -> Iterator[Finding]:
    """Whole-number dice have a step somewhere in each point. It hurts most as the first one."""
    step, check = rules.creation.search_step, odds.check
    values, difficulties = wholes(odds.stats)[:-1], wholes(odds.difficulties)
    if step >= 1 or not (len(values) and len(difficulties)):
        return
    before, first, last, after = (
        check.graded(check.chances(values[:, None] + more, difficulties))[..., SUCCESS]
        for more in (0, step, 1 - step, 1)
    )
    jump = (after - before).round(CHANCE_PLACES)
    is_first, is_last = (abs(gap).max() <= ROUNDING for gap in (first - after, last - before))
    if jump.max() <= _noise(odds) or not (is_first or is_last):
        return
    from_the_top, column = np.unravel_index(jump[::-1].argmax(), jump.shape)
    row = len(values) - 1 - from_the_top
    stat, low, high = values[row].item(), before[row, column], after[row, column]
    low, high = units.chance(low, 0), units.chance(high, 0)
    opening, against = "", "A stat"
    if check.takes_difficulty:
        opening = "At whole-number difficulties, "
        against = f"Against difficulty {amount(difficulties[column].item())}, a stat"
    yield Finding(
        "fraction-cliff" if is_first else "cliff",
        "whole-number difficulty" if check.takes_difficulty else "fractions",
        severity(jump.max(), medium=0.04, high=0.1)
        if is_first
        else severity(jump.max(), medium=0.1, high=np.inf),
        float(jump.max()),
        f"{opening}{amount(step)} experience buys as much as 1.0. {against} of {amount(stat)} "
        f"succeeds {low} of the time, and both {amount(stat + step)} and {amount(stat + 1)} "
        f"succeed {high}."
        if is_first
        else f"{opening}{amount(1 - step)} experience buys nothing. {against} of {amount(stat)} "
        f"succeeds {low} of the time, as does {amount(stat + 1 - step)}, and {amount(stat + 1)} "
        f"succeeds {high}.",
        "Spend experience in whole points.",
        "points",
    )


def _dead_zone(odds: OddsMap) -> Iterator[Finding]:
    can_succeed = odds.graded[0, :, SUCCESS] > 0
    can_fall_short = odds.graded[-1, :, PARTIAL:].sum(axis=-1) > 0
    if (can_succeed & can_fall_short).any():
        return
    difficulties, (least, cap) = odds.difficulties.as_float(), odds.stats[[0, -1]].tolist()
    novice, expert = f"a stat of {amount(least)}", f"a stat of {amount(cap)}"
    risky, hopeless = difficulties[can_fall_short], difficulties[~can_succeed]
    if risky.size and can_succeed.any():
        limits = [f"{expert} cannot fail below difficulty {amount(risky[0])}"]
        limits += [f"{novice} cannot succeed from {amount(hopeless[0])}"]
        opening = "No difficulty is a gamble for both a novice and an expert"
    else:
        anywhere = " at any difficulty" * odds.check.takes_difficulty
        limits = [f"{expert} cannot fail{anywhere}"] * (not risky.size)
        limits += [f"{novice} cannot succeed{anywhere}"] * (not can_succeed.any())
        opening = "The check is no gamble for some characters"
    only_the_novice = can_fall_short.all() and len(limits) == 1
    yield Finding(
        "dead-zone",
        "novice and expert",
        "high"
        if len(limits) > 1 or (odds.check.takes_difficulty and not only_the_novice)
        else "medium",
        float(risky[0] if risky.size else difficulties[-1]),
        f"{opening}: {', and '.join(limits)}.",
        f"Give {novice} a chance, such as a die to roll."
        if only_the_novice
        else "Use dice whose results spread wider than the stats do, or lower the cap.",
    )


def _uneven_points(odds: OddsMap) -> Iterator[Finding]:
    is_whole = odds.stats % 1 == 0
    stats, chances = odds.stats[is_whole].as_float(), odds.chances[is_whole]
    if stats.size < 2:
        return
    changes = abs(np.diff(chances, axis=0)).max(axis=(1, 2))
    if (idle := np.flatnonzero(changes <= ROUNDING)).size:
        points = listed((range_text(*stats[n : n + 2]) for n in idle), "or", most=4)
        yield Finding(
            "point-buys-nothing",
            "stat",
            "high" if 2 * idle.size > changes.size else "medium",
            float(idle.size),
            f"Raising a stat from {points} changes no chance at all.",
            "Let every point count in the check, or sell stats in the steps that do.",
        )
    gains = np.diff(_mean_standing(odds, chances))
    others = np.delete(gains, steepest := int(gains.argmax()))
    if others.size > 1 and gains[steepest] >= max(STEEP, STEEPER_THAN_THE_REST * others.max()):
        yield Finding(
            "cliff",
            f"stat {amount(stats[steepest + 1])}",
            severity(gains[steepest], medium=STEEP, high=2 * STEEP),
            float(gains[steepest]),
            f"Raising a stat from {amount(stats[steepest])} to {amount(stats[steepest + 1])} "
            f"improves a roll by {units.gap(gains[steepest])}, and no other point by more than "
            f"{units.gap(others.max())}. Every character will want that one.",
            "Spread that gain over the points around it.",
            "points",
        )


def _mean_standing(odds: OddsMap, chances: Array) -> Array:
    """By stat, the mean worth of a roll, where a failure is 0 and anything from a success is 1."""
    return (chances @ odds.check.worths.clip(0, 1)).mean(axis=1)

"""Attack after attack, until someone is down. Wounds do not weaken a character."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from teladi_sim.adventure.rounds import Round, played_out
from teladi_sim.dice.rolls import Apply, Array, Roll
from teladi_sim.dice.tally import as_chances
from teladi_sim.dice.trials import sample
from teladi_sim.estimate.chunks import Job
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.combat import STATUSES, Shot, damage, damage_dice, struck_roll
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules, Duel, Health

OUTCOMES = ("won", "lost", "both down", "undecided")
WON, LOST, BOTH_DOWN, UNDECIDED = range(4)

_PLACES = 13  # a chance to be still up that rounds to nothing is followed no further
_TIE_PLACES = 9
_DUELS_A_CHUNK = 1 << 16
_DOWN = 128
"""A rolled duel holds each status in a byte, and counts its losses up to this. `MAX_HEALTH` is
lower, so the top bit says that it has run out, and no wound overflows."""
_ENEMY, _US = 1, 1 << 16  # where each side's two bytes are

_Wounds: TypeAlias = tuple[tuple[tuple[bytes, bytes], float], ...]
"""For each sort of location: the chances of each loss of blood and of structure, and its own."""


@dataclass(frozen=True)
class Fight:
    """Seen from the first character's side."""

    ours: Shot
    theirs: Shot
    surprise: bool = False
    """The enemy is unaware of our first attack."""

    @property
    def opening(self) -> Shot:
        return replace(self.ours, aware=False) if self.surprise else self.ours


def _endings(duel: Duel, first: float, second: float, together: float, never: float) -> Array:
    """The weight of each of `OUTCOMES`, from that of each side's striking the last blow."""
    if duel.order == "in-turn":
        first, together = first + together, 0
    return np.array([first, second, together, never])


def duel_chances(rules: Ad2309Rules, fight: Fight) -> Array:
    """The chance of each of `OUTCOMES`."""
    ours = attacks_to_down(rules, fight.ours, fight.opening)
    theirs = attacks_to_down(rules, fight.theirs, fight.theirs)
    both = np.outer(ours, theirs)
    sooner, later = np.triu(both, 1).sum(), np.tril(both, -1).sum()
    return as_chances(_endings(rules.duel, sooner, later, both[:-1, :-1].trace(), both[-1, -1]))


def score(rules: Ad2309Rules, fight: Fight) -> float:
    """The chance of winning, with a draw counted as half a win."""
    chances = duel_chances(rules, fight)
    return float(1 + chances[WON] - chances[LOST]) / 2


def mean_attacks(rules: Ad2309Rules, shot: Shot) -> float:
    """To bring the defender down. Rounded, so that mirror images such as the two arms tie."""
    chances = attacks_to_down(rules, shot, shot)
    return round(float(chances @ np.arange(1, chances.size + 1)), _TIE_PLACES)


def attacks_by_aim(rules: Ad2309Rules, shot: Shot) -> dict[str, float]:
    return {aim: mean_attacks(rules, replace(shot, aim=aim)) for aim in rules.body}


def attacks_to_down(rules: Ad2309Rules, shot: Shot, opening: Shot) -> Array:
    """The chance that it takes each number of attacks up to `duel.rounds`, and that of more."""
    wounds = _wounds(rules, shot)
    first = wounds if opening == shot else _wounds(rules, opening)
    return _attacks_to_down(first, wounds, rules.health, rules.duel.rounds).copy()


@lru_cache(maxsize=256)  # most changes to the rules leave most shots' wounds as they were
def _attacks_to_down(first: _Wounds, later: _Wounds, health: Health, rounds: int) -> Array:
    is_up = np.pad(np.ones((health.blood, health.structure), bool), (0, 1))
    attack, survival = _attack(later, is_up), np.zeros(rounds)
    lasts = attack.backwards(is_up)
    if first != later:  # the opening takes the place of one attack
        lasts = map(_attack(first, is_up).before, chain([is_up], lasts))
    for number, chances in zip(range(rounds), lasts, strict=False):
        survival[number] = round(float(chances[0, 0]), _PLACES)
        if not survival[number]:
            break
    return np.maximum(-np.diff(survival, prepend=1, append=0), 0)


def _attack(wounds: _Wounds, is_up: Array) -> Round:
    """The tracks are the blood and the structure that the defender has lost."""
    losses, chances = zip(*wounds, strict=True)
    blood, structure = (list(map(np.frombuffer, one)) for one in zip(*losses, strict=True))
    attack = Round(~is_up)
    attack.draw(np.array([chances]), attack.fill(blood, structure))
    return attack


def _wounds(rules: Ad2309Rules, shot: Shot) -> _Wounds:
    """Once the location is known, the two damage rolls are independent."""
    struck, by_status = odds(struck_roll(rules, shot)), []
    for status in STATUSES:
        full, dice = getattr(rules.health, status), odds(damage_dice(rules, shot, status))
        lost = damage(rules, shot, status, dice.results)[struck.results].clip(max=full)
        by_status.append([np.bincount(amounts, dice.chances).tobytes() for amounts in lost])
    wounds: dict[tuple[bytes, bytes], float] = defaultdict(float)
    for chance, blood, structure in zip(struck.chances.tolist(), *by_status, strict=True):
        wounds[blood, structure] += chance
    return tuple(wounds.items())


def duel_job(rules: Ad2309Rules, fight: Fight) -> Job[Array]:
    """Rolls every attack and every wound, and counts how often each of `OUTCOMES` comes up."""
    opening, later = (_wound_roll(rules, shot, _ENEMY) for shot in (fight.opening, fight.ours))
    theirs = _wound_roll(rules, fight.theirs, _US)
    unhurt = _packed(_DOWN - rules.health.blood, _DOWN - rules.health.structure, _US | _ENEMY)
    rounds = [(opening, theirs)] + [(later, theirs)] * (rules.duel.rounds - 1)
    return Job(repr(fight), partial(_roll_duels, rules.duel, unhurt, rounds), _DUELS_A_CHUNK)


def _roll_duels(
    duel: Duel, unhurt: Array, rounds: list[tuple[Roll, Roll]], trials: int, rng: Generator
) -> Array:
    def exchange(wounds: tuple[Roll, Roll], duels: Array) -> Array:
        for wound in wounds:
            duels += sample(wound, duels.size, rng)
        return duels

    def is_down(side: int, duels: Array) -> Array:
        return duels & _packed(_DOWN, _DOWN, side) != 0

    exchanges = (partial(exchange, wounds) for wounds in rounds)
    ended = played_out(np.full(trials, unhurt), exchanges, partial(is_down, _US | _ENEMY))
    enemy, us = is_down(_ENEMY, ended), is_down(_US, ended)
    endings = enemy & ~us, us & ~enemy, us & enemy, ~us & ~enemy
    return _endings(duel, *(int(np.count_nonzero(one)) for one in endings))


def _packed(blood: Array | int, structure: Array | int, side: int) -> Array:
    return np.asarray((blood << 8 | structure) * side, np.uint32)


def _wound_roll(rules: Ad2309Rules, shot: Shot, side: int) -> Roll:
    """Gives what one attack takes off, `_packed`. Its three rolls index a table of every wound."""
    dice = [damage_dice(rules, shot, status) for status in STATUSES]
    spans = [int(odds(roll).results[-1].clip(min=0)) + 1 for roll in dice]
    blood, structure = (
        damage(rules, shot, status, np.arange(span)).clip(max=_DOWN)
        for status, span in zip(STATUSES, spans, strict=True)
    )
    table = _packed(blood[:, :, None], structure[:, None, :], side)
    narrow = np.min_scalar_type(table.size)
    row = Apply(partial(_index, (table[0].size,), narrow), (struck_roll(rules, shot),))
    cell = Apply(partial(_index, (spans[1], 1), narrow), tuple(dice))
    return Apply(partial(_wound, table.ravel()), (row, cell))


def _index(strides: tuple[int, ...], narrow: np.dtype[np.generic], *rolled: Array) -> Array:
    steps = (stride * part.clip(min=0) for stride, part in zip(strides, rolled, strict=True))
    return np.asarray(sum(steps), narrow)


def _wound(table: Array, row: Array, cell: Array) -> Array:
    return table.take(row + cell, mode="wrap")

"""An event of the generated adventure as a round, whose second track is the harm still to spare.

An outcome does harm of 1 less its worth, rounded up or down at random so that the mean is kept.
No event mends the track beyond whole. A chance to win comes by how much of the track is left at
the start, from none to all of it.
"""

import math
from collections.abc import Callable

import numpy as np

from teladi_sim.adventure.index import distinct
from teladi_sim.adventure.rounds import CLOSED, Round
from teladi_sim.balance.strength.generated.moves import Moves
from teladi_sim.balance.strength.generated.stock import Change, Reach
from teladi_sim.dice.rolls import Array


def without_decisions(worths: Array, chances: Array, events: int, track: int) -> Array:
    """Where only harm carries over. `chances` are of each of the `worths`, by crew.

    The crews are solved at once: each is a place on the first track, which never moves.
    """
    event = Round(np.zeros((len(chances), track), bool))
    event.draw_by_place(chances, event.slide(harm(worths, track)))
    return _wins(event, events)


def reachable(moves: Moves, events: int, most: float = math.inf) -> Reach | None:
    """None if events can begin in more than `most` states."""
    reach = moves.stock.at_first
    for _ in range(events):
        moves.offsets(reach.fresh)
        reach = reach.further(frozenset(moves.rolls.changes))
        if len(reach.begun) > most:
            return None
        if not len(reach.fresh):
            break
    return reach


def in_best_play(moves: Moves, events: int, track: int) -> Array:
    reach = reachable(moves, events)
    assert reach
    event = as_round(moves, track, reach.begun, reach.paid, reach.changed)
    return _wins(event, events)[0] * ~moves.stock.is_lost(reach.begun[:1])


def as_round(
    moves: Moves, track: int, begun: Array, paid: Array, changed: Callable[[Change], Array]
) -> Round:
    """With the crew's stock as the first track, laid out as in a `Reach`.

    In the order of play: an event is drawn, an ability may be paid for, the dice are rolled and
    perhaps rerolled, and the result does its harm and has its effect.
    """
    stock, offsets = moves.stock, moves.offsets(begun)
    tries, rolls, worths, effects, _ = moves.tables()
    some, alike = distinct(list(rolls.view(np.int64).T))
    tries, rolls = np.append(alike, CLOSED)[tries], rolls[some]  # CLOSED indexes the last entry

    is_over = np.arange(paid.shape[1]) >= len(begun)
    event = Round(is_over[:, None].repeat(track, axis=1))
    places = np.array([changed(change) for change in moves.rolls.changes])
    changes = event.jump(places, np.arange(len(places)))
    results = event.slide(harm(worths, track), event.draw(effects, changes))
    rolled = np.append(event.draw(rolls, results), CLOSED)
    first = rolled[tries[..., 0]]
    if stock.rerolls:
        again = event.choose(event.jump(paid, np.array(stock.rerolls), rolled[tries[..., 1:]]))
        if (can := again != CLOSED).any():
            first[can] = _with_reroll(event, rolls, results, tries[can, 0], again[can])
    decisions = event.choose(event.jump(paid, np.array(stock.boosts), first))
    event.draw_by_place(*_weights(moves, offsets, decisions, len(is_over)))
    return event


def _with_reroll(event: Round, rolls: Array, results: Array, first: Array, again: Array) -> Array:
    """Each `first` roll, where the crew may keep its result or go on to the point `again`."""
    some, alike = distinct([first, again])
    chances = rolls[first[some]]
    most = np.count_nonzero(chances, axis=1).max()
    possible = np.argsort(chances == 0, axis=1, kind="stable")[:, :most]
    options = np.stack(np.broadcast_arrays(results[possible], again[some, None]), axis=-1)
    return event.draw(np.take_along_axis(chances, possible, 1), event.choose(options))[alike]


def _weights(moves: Moves, offsets: Array, decisions: Array, places: int) -> tuple[Array, Array]:
    """How likely each distinct decision is by state, and those decisions."""
    points, kinds = np.unique(decisions, return_inverse=True)
    some, alike = distinct(list(offsets.T))
    met = kinds[offsets[some][:, moves.demand_of] + np.arange(len(moves.weights))]
    weights = np.array([np.bincount(row, moves.weights, len(points)) for row in met])
    return weights if len(some) == 1 else weights[np.resize(alike, places)], points


def harm(worths: Array, track: int) -> Array:
    """Chances by worth, what is left before and what is left after, from 1. The rest is lost."""
    before = np.arange(1, track + 1)[:, None]
    mean = np.minimum(before - 1 + worths[:, None, None], track)
    return (1 - abs(mean - before.T)).clip(0)


def _wins(event: Round, events: int) -> Array:
    wins = event.before(~event.is_over, events)
    return np.column_stack([np.zeros(len(wins)), wins])

"""Showing that `max_events` stops next to no run, on a graph whose states count no events."""

import math
from collections.abc import Callable

import numpy as np

from teladi_sim.adventure.graph import Graph, Layer
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution
from teladi_sim.adventure.sweeps import Picks, at_endings, backwards, expected, worths
from teladi_sim.dice.rolls import Array

NEVER_CUT = 1e-10
"""`max_events` cannot matter if it stops a smaller share of runs than this."""

_NEGLIGIBLE = 1e-24  # in one state after one event
_STEEPNESSES = (34, 64, 200)
_FEW_SWEEPS, _MOST_SWEEPS = 32, 1_000


def is_seldom_cut(solution: Solution, advance: Callable[[int], None]) -> bool:
    """The bound is quicker where loops are short, and fails where they are long."""
    is_bounded = is_never_cut(solution.graph, solution.picks, (), advance, _FEW_SWEEPS)
    return is_bounded or _cut(solution, advance) < NEVER_CUT


def _cut(solution: Solution, advance: Callable[[int], None]) -> float:
    """Follow its runs event by event. One policy comes to few states, and each for a short time."""
    graph, visits = solution.graph, solution.visits
    stops = np.ones(graph.size, bool)
    for layer in graph.layers:
        stops[layer.span] = layer.step.begins or layer.plays
    source, target, chance = solution.transitions(stops)
    states, firsts, source = np.unique(source, return_index=True, return_inverse=True)
    starts = [layer for layer in graph.layers if layer.step.begins]
    goes_on = np.zeros(graph.size, bool)
    goes_on[states] = True
    for layer in starts:  # each playing has a limit of its own
        goes_on[layer.span] = False
    chance = chance * goes_on[target]
    target = np.where(chance, states.searchsorted(target), source)
    firsts = np.append(firsts, len(source))
    ends = (end for end in graph.endings if end.ending == Ending.OUT_OF_EVENTS)
    cut = sum(visits[end.span].sum() for end in ends)
    for layer in starts:
        low, high = states.searchsorted([layer.span.start, layer.span.stop])
        there = visits[states[low:high]]
        for _ in range(layer.step.playing.max_events + 1):
            if there.sum() < NEVER_CUT / (2 * len(starts)):
                break
            first, last = (there > _NEGLIGIBLE).nonzero()[0][[0, -1]] + low
            some = slice(firsts[first], firsts[last + 1])
            shares, low = chance[some] * there.take(source[some] - low), target[some].min()
            there = np.bincount(target[some] - low, shares)
            advance(len(there))
        cut += there.sum()
    return float(cut)


def is_never_cut(
    graph: Graph,
    picks: Picks | None,
    abreast: tuple[int, ...] = (),
    advance: Callable[[int], None] = lambda _: None,
    sweeps: int = _MOST_SWEEPS,
) -> bool:
    """For many policies abreast or, with no `picks`, however the crew plays. It errs towards False.

    By Chernoff's bound, the chance of more than L events is at most the mean of exp(s * events / L)
    over exp(s), for any steepness s. That mean is a value like any other.
    """
    for steepness in _STEEPNESSES:
        bound = _cut_at_most(graph, picks, abreast, steepness, sweeps, advance)
        if bound < NEVER_CUT:
            return True
        if bound == math.inf:  # and a steeper one would only grow faster
            break
    return False


def _cut_at_most(
    graph: Graph,
    picks: Picks | None,
    abreast: tuple[int, ...],
    steepness: float,
    sweeps: int,
    advance: Callable[[int], None],
) -> float:
    certain, by_playing = math.exp(steepness), []
    means = at_endings(graph, lambda end: certain * (end.ending == Ending.OUT_OF_EVENTS), abreast)
    np.maximum(means, 1, out=means)  # so that a sweep for every event gives a bound, settled or not

    def update(layer: Layer) -> Array:
        if picks is None:
            mean = worths(layer, means, 0).max(axis=0)
        else:
            mean = expected(layer, means, picks)
        if layer.step.begins:  # each playing has a limit of its own
            by_playing.append(mean.max())
            return np.ones_like(mean)
        growth = 1 + math.expm1(steepness / layer.step.playing.max_events) * layer.plays
        return np.minimum(mean.T * growth, certain).T

    for block in reversed(graph.blocks):
        brief = [block._replace(most_rounds=min(block.most_rounds, sweeps))]
        settled = backwards(brief, means, update, within=1e-4, idling_costs=True, advance=advance)
        if not settled and block.most_rounds > sweeps:
            return math.inf
    return float(sum(by_playing)) / certain

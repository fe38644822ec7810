"""Showing that `max_events` stops next to no run, without counting any run's events.

By Chernoff's bound, the chance of more than L events is at most the mean of exp(s * events / L)
over exp(s), for any steepness s. That mean is a value like any other, and needs no counter.
"""

import math
from collections.abc import Callable

import numpy as np

from teladi_sim.adventure.graph import Graph, Layer
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.sweeps import Picks, at_endings, backwards, expected, worths
from teladi_sim.dice.rolls import Array

NEVER_CUT = 1e-10
"""`max_events` cannot matter if it stops a smaller share of runs than this."""

_STEEPNESSES = (34, 64, 200)


def is_never_cut(
    graph: Graph,
    picks: Picks | None,
    abreast: tuple[int, ...] = (),
    advance: Callable[[int], None] = lambda _: None,
) -> bool:
    """With no `picks`, however the crew plays."""

    def cut_at_most(steepness: float) -> float:
        certain, by_playing = math.exp(steepness), []
        means = at_endings(
            graph, lambda end: certain * (end.ending == Ending.OUT_OF_EVENTS), abreast
        )
        np.maximum(means, 1, out=means)  # so that a loop that never settles still gives a bound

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

        backwards(graph.blocks, means, update, within=1e-4, idling_costs=True, advance=advance)
        return float(sum(by_playing)) / certain

    return any(cut_at_most(steepness) < NEVER_CUT for steepness in _STEEPNESSES)

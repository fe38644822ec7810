"""Passes over a graph: values backwards from its endings, and chances forwards from its start."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.graph import START, Block, Edges, Graph, Layer
from teladi_sim.dice.rolls import Array

SETTLED = 1e-14
"""A loop is swept until no value moves by more than this share of itself."""
_LEFT_OVER = 1e-17  # and followed forwards until less chance than this is still in it
_SWEEPS_A_LOOK = 4
_SWEEPS_BEFORE_LEAPING = 32
_SWEEPS_A_LEAP = 16
_LEAPS_RECALLED = 4
_RIDGE = 1e-10
_CERTAIN = 1 - 1e-9

Picks: TypeAlias = Mapping[Layer, Array]
"""For each layer with a decision, by option and state: whether the crew takes it. It takes several
evenly."""


class Flow(NamedTuple):
    """The runs that make one move."""

    layer: Layer
    edges: Edges
    among: Array
    """The rows of the move that any run is in."""
    weights: Array

    @property
    def sources(self) -> Array:
        rows = self.edges.move.rows
        chosen = self.among if rows is None else rows.take(self.among).astype(np.intp)
        return chosen + self.layer.span.start

    @property
    def targets(self) -> Array:
        """By outcome and source."""
        return self.edges.targets.take(self.among, axis=1, mode="wrap")

    @property
    def shares(self) -> Array:
        """The weight that goes to each of `targets`."""
        return self.edges.chances(self.among) * self.weights


def at_endings(
    graph: Graph, value: Callable[[Layer], Array | float], abreast: tuple[int, ...] = ()
) -> Array:
    """By state: these values where runs end, and 0 elsewhere.

    Values may have a last axis of the shape `abreast`, for several ways of playing at once.
    """
    values = np.zeros((graph.size, *abreast))
    for layer in graph.endings:
        values[layer.span].T[...] = value(layer)
    return values


def worths(layer: Layer, values: Array, closed: float) -> Array:
    """By option and state: the mean of `values` after it."""
    shape = len(layer.step.options) or 1, len(layer), *values.shape[1:]
    if len(layer.edges) == shape[0] == 1:
        return layer.edges[0].mean(values)[None]
    table = np.empty(shape)
    if shape[0] > 1:
        table.fill(closed)
    for edges in layer.edges:
        table[edges.move.option][edges.rows] = edges.mean(values)
    return table


def expected(layer: Layer, values: Array, picks: Picks) -> Array:
    """By state: the mean of `values` after the crew's move."""
    table = worths(layer, values, 0)
    if layer not in picks:
        return table[0]
    picked = picks[layer]
    total = np.einsum("o...,o...->...", table, picked)
    return total if np.count_nonzero(picked) == picked[0].size else total / picked.sum(axis=0)


def backwards(
    blocks: Sequence[Block],
    values: Array,
    update: Callable[[Layer], Array],
    *,
    last: Callable[[Layer], Array] | None = None,
    within: float = SETTLED,
    scale: float = 0,
    idling_costs: bool = False,
    advance: Callable[[int], None] = lambda _: None,
) -> bool:
    """Set each layer's values, from the last to the first. They must start too low, if anything.

    A loop gets at most a sweep for each of its `max_events`. If that does not settle it, then
    the limit matters, and the answer is False. `last` stands in for each layer's last `update`.
    If `idling_costs`, a loop has only one solution even where the crew may stay in it for ever.
    """

    def sweep(block: Block, by: Callable[[Layer], Array]) -> None:
        for layer in reversed(block.layers):
            values[layer.span] = by(layer)
            advance(len(layer))

    def is_still_after(block: Block, sweeps: int) -> bool:
        for _ in range(sweeps - 1):
            sweep(block, update)
        before = values[block.span].copy()
        sweep(block, update)
        after = values[block.span]
        return bool((abs(after - before) <= within * (abs(after) + scale)).all())

    def settles(block: Block) -> bool:
        for done in range(0, block.most_rounds, _SWEEPS_A_LOOK):
            if done == _SWEEPS_BEFORE_LEAPING and (
                idling_costs or _is_always_left(block, len(values))
            ):
                stride = partial(is_still_after, block, _SWEEPS_A_LEAP)
                if _leapt(values[block.span], stride, block.most_rounds // _SWEEPS_A_LEAP):
                    return True
            if is_still_after(block, _SWEEPS_A_LOOK):
                return True
        return False

    settled = True
    for block in reversed(blocks):
        if block.loops:
            settled &= settles(block)
        if last or not block.loops:
            sweep(block, last or update)
    return settled


def _is_always_left(block: Block, size: int) -> bool:
    """Whether no way of playing stays in it for ever. Else a value that is too high might stick."""
    stays, count = np.zeros(size), -1
    for layer in block.layers:
        stays[layer.span] = 1
    while count != (count := int(np.count_nonzero(stays[block.span]))):
        for layer in reversed(block.layers):
            stays[layer.span] = worths(layer, stays, 0).max(axis=0) > _CERTAIN
    return not count


def _leapt(values: Array, stride: Callable[[], bool], most_leaps: int) -> bool:
    """Anderson's acceleration: after each stride, go to the blend of the last few that moves least.

    `stride` sweeps the values, and says if they are still. If they never are, they are put back.
    """
    lowest = values.copy()
    reached: deque[Array] = deque(maxlen=_LEAPS_RECALLED)
    moved: deque[Array] = deque(maxlen=_LEAPS_RECALLED)
    for _ in range(most_leaps):
        before = values.copy()
        if stride():
            return True
        reached.append(values.copy())
        moved.append(values - before)
        shares = np.array(moved)
        shares /= np.maximum(abs(values), abs(shares).max(axis=0)) + np.finfo(float).tiny
        overlaps = np.einsum("ar...,br...->...ab", shares, shares)
        # The ridge keeps this solvable where moves are in line, which is just when a leap is best.
        overlaps += np.eye(len(moved)) * (_RIDGE * overlaps + SETTLED**4)
        blend = np.linalg.solve(overlaps, np.ones(len(moved)))
        blend /= blend.sum(axis=-1, keepdims=True)
        leap = np.einsum("...a,ar...->r...", blend, np.array(reached) - values)
        np.maximum(values + leap, lowest, out=values)
    values[:] = lowest
    return False


def forwards(
    graph: Graph,
    picks: Picks,
    halt: Array | None = None,
    note: Callable[[Flow], None] = lambda _: None,
) -> Array:
    """The mean number of times that a run is in each state. Runs go no further than `halt`.

    `note` is shown each move that runs make.
    """
    visits = np.zeros(graph.size)
    visits[START] = 1
    for block in graph.blocks:
        total = own = visits[block.span]
        if block.loops:
            if not own.any():
                continue
            total = _circulated(block, own, picks, halt)
        going = total if halt is None else total * ~halt[block.span]
        for flow in _flows_in(block, going, picks):
            note(flow)
            np.add.at(visits, flow.targets.ravel(), flow.shares.ravel())
        if block.loops:
            own[:] = total  # what flows within a loop is in there already
    return visits


def _flows_in(block: Block, weights: Array, picks: Picks) -> Iterator[Flow]:
    first = block.span.start
    for layer in block.layers:
        yield from flows(layer, weights[layer.span.start - first : layer.span.stop - first], picks)


def _circulated(block: Block, entering: Array, picks: Picks, halt: Array | None) -> Array:
    """The visits to a loop's states, given the chance of entering it at each."""
    first, size = block.span.start, len(entering)
    going = np.ones(size) if halt is None else 1.0 - halt[block.span]
    sources, targets, chances = listed(_flows_in(block, going, picks))
    inside = ((targets < first + size) & (chances > 0)).nonzero()[0]
    sources, targets, chances = sources[inside] - first, targets[inside] - first, chances[inside]
    reached = entering > 0
    while len(fresh := targets[reached.take(sources) & ~reached.take(targets)]):
        reached[fresh] = True
    # One policy comes to few of the states, so follow it among those alone.
    places, live = reached.cumsum() - 1, reached.take(sources)
    sources, targets, chances = places[sources[live]], places[targets[live]], chances[live]
    there = entering[reached]
    total, visits = there.copy(), np.zeros(size)
    for _ in range(block.most_rounds * len({layer.step for layer in block.layers})):
        there = np.bincount(targets, chances * there.take(sources), len(there))
        total += there
        if np.add.reduce(there) < _LEFT_OVER:
            break
    visits[reached] = total
    return visits


def listed(flows: Iterable[Flow]) -> tuple[Array, Array, Array]:
    """The source, the target and the share of every edge."""
    pieces = [np.broadcast_arrays(flow.sources, flow.targets, flow.shares) for flow in flows]
    sources, targets, shares = (
        np.concatenate([np.zeros(0, np.intp), *(piece[n].ravel() for piece in pieces)])
        for n in range(3)
    )
    return sources, targets, shares


def flows(layer: Layer, weights: Array, picks: Picks) -> Iterator[Flow]:
    """How a weight in each of a layer's states is shared among its moves."""
    picked, reached = picks.get(layer), weights > 0
    if not np.count_nonzero(reached):
        return
    if picked is not None and np.count_nonzero(picked) > len(layer):
        weights = weights / picked.sum(axis=0)
    for edges in layer.edges:
        going = reached if picked is None else reached & picked[edges.move.option]
        rows = edges.move.rows
        among = (going if rows is None else going.take(rows)).nonzero()[0]
        if len(among):
            yield Flow(layer, edges, among, weights.take(among if rows is None else rows[among]))

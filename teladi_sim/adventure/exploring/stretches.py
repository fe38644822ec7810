"""Laying out a graph's loops so that they are quick to sweep.

States are found in many small layers, round by round, and one edge back ties all those into one
block. Here they are sorted into large layers instead: first by their progress, which no edge
undoes, and then by step. Each stretch of progress can then be settled on its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from teladi_sim.adventure.boxes import Keyed, Range, in_columns
from teladi_sim.adventure.graph import LAYER, START, Block, Edges, Graph, Layer
from teladi_sim.adventure.index import compact
from teladi_sim.adventure.parts import Move, Odds
from teladi_sim.adventure.states import States, joined
from teladi_sim.adventure.steps import CUT, PASS, Step
from teladi_sim.dice.rolls import Array

_STRETCH = 12_000  # states: with fewer, a sweep costs more in calls than in arithmetic


def regrouped(graph: Graph) -> Graph:
    """The same graph, renumbered so that each block's numbers are consecutive."""
    if not any(block.loops for block in graph.blocks):
        return graph
    placed: list[tuple[Layer, Array | slice]] = []
    for block in graph.blocks:
        alone = len(block.layers) == 1
        placed += [(block.layers[0], block.span)] if alone else _sorted(block, graph.size)
    numbers, size = np.zeros(graph.size, np.int32), START
    for layer, old in [*placed, *((layer, layer.span) for layer in graph.endings)]:
        layer.span = slice(size, size := size + len(layer))
        numbers[old] = np.arange(layer.span.start, size)
    for layer, _ in placed:
        for edges in layer.edges:
            edges.targets = numbers.take(edges.targets)
        layer.lowest = min(
            int(e.targets.min(initial=size, where=e.targets > 0)) for e in layer.edges
        )
    return replace(graph, layers=[layer for layer, _ in placed])


def _sorted(block: Block, size: int) -> list[tuple[Layer, Array | slice]]:
    """New layers for a block, each with the old numbers of its states."""
    for layer in block.layers:
        if isinstance(layer.kept, Keyed):  # its columns are read several times
            layer.kept = compact(layer.kept.states())
    stretch = _stretches(block, size)
    by_step: dict[Step, list[Layer]] = defaultdict(list)
    for layer in block.layers:
        by_step[layer.step].append(layer)
    found = [
        one for layers in by_step.values() for one in _merged(layers, stretch, block.span.start)
    ]
    found.sort(key=lambda one: (one[0], one[1].step.position))
    return [(layer, old) for _, layer, old in found]


def _stretches(block: Block, size: int) -> Array:
    """For each state of the block, from its first: a number that never falls along an edge."""
    first, count = block.span.start, block.span.stop - block.span.start
    progress = np.zeros(count, np.int64)
    if count < 2 * _STRETCH:
        return progress
    inside = np.zeros(size, bool)
    for layer in block.layers:
        inside[layer.span] = True
    tables = {layer: in_columns(layer.kept) for layer in block.layers}
    for column in {column for table in tables.values() for column in table.columns}:
        values = np.zeros(count, np.int64)
        for layer, table in tables.items():
            values[layer.span.start - first : layer.span.stop - first] = table[column]
        if direction := _direction(block, values, inside):
            progress += direction * values // max(Range.of(values).step, 1)
    _, level, counts = np.unique(progress, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts) // _STRETCH).take(level)


def _direction(block: Block, values: Array, inside: Array) -> int:
    """1 if no edge within the block lowers these values, -1 if none raises them, and else 0."""
    first, rises, falls = block.span.start, False, False
    for layer in block.layers:
        own = values[layer.span.start - first : layer.span.stop - first]
        for edges in layer.edges:
            change = values.take(edges.targets - first, mode="clip") - own[edges.rows]
            change *= inside.take(edges.targets)
            rises, falls = rises or change.max() > 0, falls or change.min() < 0
        if rises and falls:
            return 0
    return int(rises) - int(falls)


def _merged(
    layers: Sequence[Layer], stretch: Array, first: int
) -> Iterator[tuple[int, Layer, Array]]:
    """One step's layers, cut anew by stretch."""
    old = np.concatenate([np.arange(layer.span.start, layer.span.stop) for layer in layers])
    order = stretch.take(old - first).argsort(kind="stable")
    old, places = old.take(order), np.empty_like(order)
    places[order] = np.arange(len(order))
    stretches = stretch.take(old - first)
    changes = [0, *(np.diff(stretches).nonzero()[0] + 1).tolist(), len(old)]
    cuts = [*(cut for low, high in pairwise(changes) for cut in range(low, high, LAYER)), len(old)]
    table = _joined_tables([in_columns(layer.kept) for layer in layers]).take(order)
    new = [Layer(layers[0].step, slice(*cut), table.between(*cut)) for cut in pairwise(cuts)]
    alike: dict[Any, list[tuple[Edges, Array]]] = defaultdict(list)
    for layer, start in zip(layers, accumulate(map(len, layers), initial=0), strict=False):
        for edges in layer.edges:
            alike[_kind(edges.move)].append((edges, places[start : start + len(layer)][edges.rows]))
        layer.edges = []
    while alike:
        _share_out(alike.popitem()[1], new)
    for layer in new:
        layer.edges.sort(key=lambda edges: edges.move.option)
        yield int(stretches[layer.span.start]), layer, old[layer.span]


def _joined_tables(tables: Sequence[States]) -> States:
    """In as few bytes as before, though some may lack a column."""
    columns = {column for table in tables for column in table.columns}
    zeros = [dict.fromkeys(columns, np.zeros(len(table), np.int8)) for table in tables]
    return joined([States(none | table.columns) for none, table in zip(zeros, tables, strict=True)])


def _kind(move: Move) -> Any:
    """Equal for moves that differ only in their rows, their odds and what they have applied."""
    action = move.action
    if action is PASS or action is CUT:
        return action
    return move.option, action.then, action.is_second, bool(action.stands), *action.outcomes


def _share_out(alike: Sequence[tuple[Edges, Array]], layers: Sequence[Layer]) -> None:
    """Give each layer its share of these edges, whose rows have the given places, as one move."""
    move = alike[0][0].move
    situations: dict[Odds, int] = {}
    outcomes = np.unique(np.concatenate([edges.outcomes for edges, _ in alike]))
    places = np.concatenate([some for _, some in alike])
    targets = np.zeros((len(outcomes), len(places)), np.int32)
    situation, done = np.empty(len(places), np.int32), 0
    for edges, some in alike:
        theirs = slice(done, done := done + len(some))
        own = [situations.setdefault(odds, len(situations)) for odds in edges.move.action.odds]
        situation[theirs] = np.take(
            own, 0 if edges.move.situation is None else edges.move.situation
        )
        targets[outcomes.searchsorted(edges.outcomes), theirs] = edges.targets
    is_one = len(situations) == 1
    action = move.action if is_one else replace(move.action, odds=list(situations))
    odds, order = action.chances.T.take(outcomes, axis=0), places.argsort()
    places = places.take(order)
    for layer in layers:
        low, high = places.searchsorted([layer.span.start, layer.span.stop])
        if high > low:
            chosen = order[low:high]
            rows = None if high - low == len(layer) else places[low:high] - layer.span.start
            part = Move(action, rows, None if is_one else situation.take(chosen), move.option)
            layer.edges.append(Edges(part, outcomes, odds, targets.take(chosen, axis=1)))

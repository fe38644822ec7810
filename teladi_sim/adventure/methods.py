"""The ways to share a table's rows among some outcomes: by their chances, or by lot."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from teladi_sim.adventure.index import merged
from teladi_sim.adventure.states import States, TooManyStatesError
from teladi_sim.dice.rolls import Array

MAX_ROWS = 200_000
MAX_WORK = 4_000_000
"""Rows, added up over every step that is played: some tenths of a second."""
NEGLIGIBLE = 1e-20
"""A state this unlikely is not followed round a loop again."""

_WORK_A_STEP = 300  # what any step costs, however few its rows
_FEWEST_MERGED = 24
_LOTS = 1 << 8
_MOST_COMPARED = 24  # with more outcomes, a binary search is quicker than comparing with each


class Method(ABC):
    def gather(self, states: States) -> States:
        """Make the rows that have reached a step ready for it."""
        return merged(states) if len(states) >= _FEWEST_MERGED else states

    @abstractmethod
    def split(self, states: States, odds: Array, situation: Array | None) -> tuple[States, Array]:
        """The rows after a draw, and the outcome of each. `odds` is by situation and outcome."""

    def go_back(self, states: States) -> States:
        """The rows that are to be followed round a loop."""
        return states


@dataclass
class Exact(Method):
    """Weights are chances."""

    work_left: int = MAX_WORK

    def split(self, states: States, odds: Array, situation: Array | None) -> tuple[States, Array]:
        assert states.weights is not None
        rows = len(states) * odds.shape[1]
        self.work_left -= rows + _WORK_A_STEP
        if rows > MAX_ROWS or self.work_left < 0:
            raise TooManyStatesError
        return _shared(states, states.weights[:, None] * odds[_of_rows(situation)])

    def go_back(self, states: States) -> States:
        assert states.weights is not None
        return states.take((states.weights > NEGLIGIBLE).nonzero()[0])


@dataclass
class Sampled(Method):
    """Weights are numbers of independent runs, and a multinomial draw parts them."""

    rng: np.random.Generator
    most_states: float
    """With more rows than this, merging no longer pays, and each run gets its own row."""

    def gather(self, states: States) -> States:
        if states.weights is not None:
            states = super().gather(states)
        return states.one_a_row() if len(states) > self.most_states else states

    def split(self, states: States, odds: Array, situation: Array | None) -> tuple[States, Array]:
        if odds.shape[1] == 1:
            return states, np.zeros(len(states), np.intp)
        if states.weights is None:
            return states, drawn(odds, situation, len(states), self.rng)
        return _shared(states, self.rng.multinomial(states.weights, odds[_of_rows(situation)]))


def _of_rows(situation: Array | None) -> Array | int:
    return 0 if situation is None else situation


def _shared(states: States, shares: Array) -> tuple[States, Array]:
    outcome, rows = shares.T.nonzero()
    return states.take(rows, shares[rows, outcome]), outcome


def drawn(odds: Array, situation: Array | None, count: int, rng: np.random.Generator) -> Array:
    """An outcome for each row, at exactly its chance. `odds` is by situation and outcome."""
    if situation is None and odds.shape[1] <= _MOST_COMPARED:
        return _drawn_by_lot(odds[0], count, rng)
    return picked(odds, _of_rows(situation), rng.random(count))


def picked(odds: Array, situation: Array | int, numbers: Array) -> Array:
    """The outcome that each number from 0 to 1 stands for, in its situation."""
    edges = odds.cumsum(axis=1)
    edges = edges[:, :-1] / edges[:, -1:]
    if edges.shape[1] <= _MOST_COMPARED:
        return _passed(numbers, edges.T.take(situation, axis=1)).astype(np.intp)
    # Each situation has a range of numbers to itself, so that one search serves all.
    apart = (edges + 2 * np.arange(len(edges))[:, None]).ravel()
    own = np.asarray(situation, np.intp)
    return apart.searchsorted(numbers + 2 * own, side="right") - own * edges.shape[1]


def _drawn_by_lot(chances: Array, count: int, rng: np.random.Generator) -> Array:
    """One random byte settles nearly every row, as each outcome has a whole number of lots.

    The few lots that are over stand for the fractions that this leaves, and draw again.
    """
    shares, fractions = np.divmod(chances * _LOTS, 1)
    *edges, over = shares.cumsum().astype(int).tolist()
    lots = rng.bit_generator.random_raw(-(-count // 8)).view(np.uint8)[:count]
    outcome = _passed(lots, edges)
    if len(again := (lots >= over).nonzero()[0]):
        *edges, whole = fractions.cumsum().tolist()
        outcome[again] = _passed(rng.random(len(again)) * whole, edges)
    return outcome.astype(np.intp)


def _passed(numbers: Array, edges: Iterable[Array | float]) -> Array:
    """How many of the edges each number has reached."""
    passed = np.zeros(len(numbers), np.uint8)
    for edge in edges:
        passed += (numbers >= edge).view(np.uint8)
    return passed

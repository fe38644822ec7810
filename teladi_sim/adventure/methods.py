"""The ways to share a table's rows among an event's outcomes: by their chances, or by lot."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from teladi_sim.adventure.course import Step
from teladi_sim.adventure.runs import Runs
from teladi_sim.dice.rolls import Array

MAX_STATES = 200_000
MAX_WORK = 4_000_000
"""Rows, added up over every event that is played: some tenths of a second."""
NEGLIGIBLE = 1e-20
"""A state this unlikely is not followed round a loop again."""

_WORK_AN_EVENT = 300  # what any event costs, however few its rows
_FEWEST_MERGED = 24
_MOST_COMPARED = 24  # with more outcomes, a binary search is quicker than comparing with each


class TooManyStatesError(Exception):
    """The exact answer is out of reach."""


class Method(ABC):
    def gather(self, runs: Runs) -> Runs:
        """Make the rows that have reached an event ready for it."""
        return runs.merged() if len(runs) >= _FEWEST_MERGED else runs

    @abstractmethod
    def split(self, runs: Runs, step: Step, throw: Array | int) -> tuple[Runs, Array]:
        """The rows after the throw, and the outcome of each."""

    def go_back(self, runs: Runs) -> Runs:
        """The rows that are to be followed round a loop."""
        return runs

    def applied(self, runs: Runs, step: Step) -> None:  # noqa: B027 (most methods need not look)
        """See what an event has done."""


@dataclass
class Exact(Method):
    """Weights are chances."""

    work_left: int = MAX_WORK

    def split(self, runs: Runs, step: Step, throw: Array | int) -> tuple[Runs, Array]:
        assert runs.weights is not None
        states = len(runs) * step.chances.shape[1]
        self.work_left -= states + _WORK_AN_EVENT
        if states > MAX_STATES or self.work_left < 0:
            raise TooManyStatesError
        return _shared(runs, runs.weights[:, None] * step.chances[throw])

    def go_back(self, runs: Runs) -> Runs:
        assert runs.weights is not None
        return runs.take((runs.weights > NEGLIGIBLE).nonzero()[0])


@dataclass
class Sampled(Method):
    """Weights are numbers of independent runs, and a multinomial draw parts them."""

    rng: np.random.Generator
    most_states: float
    """With more rows than this, merging no longer pays, and each run gets its own row."""

    def gather(self, runs: Runs) -> Runs:
        if runs.weights is not None:
            runs = super().gather(runs)
        return runs.one_a_row() if len(runs) > self.most_states else runs

    def split(self, runs: Runs, step: Step, throw: Array | int) -> tuple[Runs, Array]:
        if runs.weights is not None:
            return _shared(runs, self.rng.multinomial(runs.weights, step.chances[throw]))
        lots = self.rng.bit_generator.random_raw(-(-len(runs) // 2)).view(np.uint32)[: len(runs)]
        outcome, *others = (_outcomes(chances, lots) for chances in step.chances)
        for number, other in enumerate(others, 1):
            outcome += (other - outcome) * (throw == number)  # much quicker than np.choose
        return runs, outcome.astype(np.intp)


def _shared(runs: Runs, shares: Array) -> tuple[Runs, Array]:
    outcome, rows = shares.T.nonzero()
    return runs.take(rows, shares[rows, outcome]), outcome


def _outcomes(chances: Array, lots: Array) -> Array:
    """A lot has 32 bits, so each chance is met to within 1e-9, and 0 and 1 exactly."""
    edges = (chances.cumsum()[:-1] * 2**32).round().astype(np.int64)
    if edges.size > _MOST_COMPARED:
        return edges.searchsorted(lots, side="right")
    outcome = np.zeros(lots.size, np.uint8)
    for edge in edges.tolist():
        outcome += (lots >= edge).view(np.uint8)
    return outcome

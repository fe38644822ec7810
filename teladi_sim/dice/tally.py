"""How often each result comes up: in all the ways dice can fall, or in dice really rolled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from teladi_sim.dice.rolls import Array

CHANCE_PLACES = 12
"""Sums taken in another order differ past these decimals, so chances are compared at them."""
ROUNDING = 10.0**-CHANCE_PLACES

DENSE_SPAN = 8  # up to this range of whole numbers for each result, counting beats sorting


@dataclass(frozen=True, eq=False)
class Tally:
    """Distinct results in ascending order, each with a weight above zero.

    Weights are whole counts held in floats, and are divided only at the end. So a chance of
    0 or 1 comes out as exactly that, and 1/6 as the nearest float to it.
    """

    results: Array
    weights: Array

    @classmethod
    def of(cls, results: Array, weights: Array | None = None) -> Self:
        """Merge equal results. Without weights, each counts once."""
        results = results.ravel()
        weights = None if weights is None else weights.ravel()
        lowest = int(results.min()) if results.dtype.kind == "i" and results.size else None
        span = math.inf if lowest is None else int(results.max()) - lowest + 1
        if lowest is not None and span <= DENSE_SPAN * results.size + 256:
            totals = np.bincount(np.subtract(results, lowest, dtype=np.intp), weights)
            distinct = np.arange(lowest, lowest + totals.size)
        elif weights is None:
            distinct, totals = np.unique(results, return_counts=True)
        else:
            distinct, index = np.unique(results, return_inverse=True)
            totals = np.bincount(index, weights)
        return cls(distinct[totals > 0], totals[totals > 0].astype(float))

    def __add__(self, other: "Tally") -> "Tally":
        if np.array_equal(self.results, other.results):
            return Tally(self.results, self.weights + other.weights)
        return pooled([self, other])

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def chances(self) -> Array:
        return self.weights / self.total

    @property
    def mean(self) -> float:
        return float((self.results * self.weights).sum()) / self.total

    def quantiles(self, shares: Array) -> Array:
        """For each share, the lowest result that so much of the weight does not exceed."""
        reached = self.chances.cumsum() + ROUNDING  # or a sum of sixths may fall short of a half
        return self.results.take(reached.searchsorted(shares), mode="clip")

    def weights_of(self, results: Array) -> Array:
        """The weight of each of these results; zero for one that never comes up."""
        index = np.searchsorted(self.results, results).clip(max=self.results.size - 1)
        return np.where(self.results[index] == results, self.weights[index], 0.0)

    def weights_from(self, results: Array) -> Array:
        """The weight of each of these results and everything above it."""
        from_the_top = np.append(self.weights[::-1].cumsum()[::-1], 0.0)
        return from_the_top[np.searchsorted(self.results, results)]


def pooled(tallies: Sequence[Tally]) -> Tally:
    results = np.concatenate([tally.results for tally in tallies])
    return Tally.of(results, np.concatenate([tally.weights for tally in tallies]))


def as_chances(weights: Array) -> Array:
    """Weights along the last axis, as shares of their sum."""
    return weights / weights.sum(axis=-1, keepdims=True)

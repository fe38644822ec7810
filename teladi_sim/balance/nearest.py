"""Tuning, whatever is turned: which settings come nearest to a wanted chance?"""

import numpy as np
from numpy.typing import ArrayLike

from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import CHANCE_PLACES


def misses(chances: ArrayLike, wanted: ArrayLike) -> Array:
    """How far off each chance is. Two that are as far off on either side come out equal."""
    return abs(np.asarray(chances) - np.asarray(wanted)).round(CHANCE_PLACES)


def nearest(chances: ArrayLike, wanted: float, drawbacks: ArrayLike = 0) -> Array:
    """The positions of all that miss by the least: by lowest drawback, and then in order."""
    missed = misses(chances, wanted)
    closest = np.flatnonzero(missed == missed.min())
    return closest[np.broadcast_to(drawbacks, missed.shape)[closest].argsort(kind="stable")]


def runs(odds: Array) -> tuple[Array, Array]:
    """Dice move in steps. These are the first and last position of each run of equal rows."""
    rows = odds.reshape(len(odds), -1).round(CHANCE_PLACES)
    first = np.flatnonzero(np.diff(rows, axis=0, prepend=-1).any(axis=1))
    return first, np.append(first[1:], len(odds)) - 1

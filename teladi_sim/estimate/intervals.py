"""The 95% intervals of estimates, and the tests of whether a difference could be luck."""

import math
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import Tally
from teladi_sim.inputs.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Z95 = 1.959963984540054
FALSE_ALARM_RATE = 1e-6
"""For a test that reports a fault, where one false alarm in 20 would be far too many."""
ESTIMATE_COLUMNS = ("exact", "simulated", "low", "high", "trials")


def wilson(hits: Array | float, trials: Array | int) -> tuple[Array, Array]:
    """The 95% interval of a chance. Unlike the textbook one, it has a width at 0 and at 1."""
    centre = (hits + Z95**2 / 2) / (trials + Z95**2)
    spread = Z95 * np.sqrt(hits * (trials - hits) / trials + Z95**2 / 4) / (trials + Z95**2)
    return np.where(hits == 0, 0.0, centre - spread), np.where(hits == trials, 1.0, centre + spread)


def percentile_interval(
    sample: Tally, shares: Array, *, digits: int | None = None
) -> tuple[Array, Array, Array]:
    """A sample's value at each share, and the low and high ends of its 95% interval.

    The ends are two of the runs themselves, so they hold for any distribution. An end is infinite
    if the runs are too few to bound it. `digits` says that the values were rounded to so many
    significant digits, which leaves them that much less certain.
    """
    runs = sample.total
    spread = Z95 * np.sqrt(runs * shares * (1 - shares))
    ranks = np.array([np.floor(runs * shares - spread), np.ceil(runs * shares + spread) + 1])
    ranked = np.concatenate([[-np.inf], sample.results, [np.inf]])
    low, high = ranked[np.append(0, sample.weights.cumsum()).searchsorted(ranks)]
    if digits is not None:
        low, high = low - _rounding_error(low, digits), high + _rounding_error(high, digits)
    return sample.quantiles(shares).astype(float), low, high


def _rounding_error(whole_numbers: Array, digits: int) -> Array:
    size = np.abs(np.nan_to_num(whole_numbers, posinf=0, neginf=0)).clip(min=1)
    return 10 ** (np.floor(np.log10(size)) + 1 - digits) // 2


def chance_columns(exact: Array | None, hits: Array | None, trials: int) -> dict[str, Array]:
    """An estimate's columns, from exact chances and simulated counts. None leaves nulls."""
    known = exact if exact is not None else hits
    if known is None:
        raise InputError("trials: the exact answer is out of reach here, so 0 trials gives nothing")
    nulls = np.full(known.size, np.nan)
    low, high = (nulls, nulls) if hits is None else wilson(hits.ravel(), trials)
    columns = (
        nulls if exact is None else exact.ravel(),
        nulls if hits is None else hits.ravel() / trials,
        low,
        high,
        np.full(known.size, trials),
    )
    return dict(zip(ESTIMATE_COLUMNS, columns, strict=True))


def luck(error: float, comparisons: int = 1, *, false_alarms: float = 0.05) -> float:
    """The size that luck alone may give the largest of so many differences.

    `error` is the standard error of one difference. Where all are truly zero, any of them passes
    this at most `false_alarms` of the time, however they are correlated (Bonferroni's bound).
    """
    return -NormalDist().inv_cdf(false_alarms / (2 * max(comparisons, 1))) * error


def pairs(rows: int) -> int:
    """The comparisons behind 'the best against the worst': any two rows might have been those."""
    return math.comb(rows, 2)


def chance_error(trials: float, terms: int = 1) -> float:
    """The largest standard error of a simulated chance, or of a difference of `terms` chances."""
    return 0.5 * math.sqrt(terms / trials) if trials else 0.0


def luck_between(estimates: "pd.DataFrame", comparisons: int | None = None) -> float:
    """`luck` for the rows of a table of estimates, by default all pairs. 0 if they are exact."""
    if estimates["exact"].notna().all():
        return 0.0
    error = math.sqrt(2) * float((estimates["high"] - estimates["low"]).max()) / (2 * Z95)
    return luck(error, pairs(len(estimates)) if comparisons is None else comparisons)


def disagreements(exact: Array, simulated: Array, trials: Array | int) -> Array:
    """Which simulated chances are too far from the exact ones for luck to explain.

    By the Chernoff bound, which holds at any chance and sample size, fair dice raise a false alarm
    anywhere in the whole array less often than `FALSE_ALARM_RATE`.
    """
    surprise = np.asarray(trials * divergence(simulated, exact))
    return surprise > math.log(2 * max(exact.size, 1) / FALSE_ALARM_RATE)


def divergence(seen: Array, expected: Array) -> Array:
    """Kullback and Leibler's: how surprising a share is for each trial, at the chance expected."""
    with np.errstate(divide="ignore", invalid="ignore"):
        sides = ((seen, expected), (1 - seen, 1 - expected))
        return np.sum([np.where(a > 0, a * np.log(a / b), 0.0) for a, b in sides], axis=0)

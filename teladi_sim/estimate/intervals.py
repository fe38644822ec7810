"""The columns of an estimate, with its 95% interval, and the test of simulated against exact."""

import math

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import InputError

Z95 = 1.959963984540054
FALSE_ALARM_RATE = 1e-6
ESTIMATE_COLUMNS = ("exact", "simulated", "low", "high", "trials")


def wilson(hits: Array | float, trials: Array | int) -> tuple[Array, Array]:
    """The 95% interval of a chance. Unlike the textbook one, it has a width at 0 and at 1."""
    centre = (hits + Z95**2 / 2) / (trials + Z95**2)
    spread = Z95 * np.sqrt(hits * (trials - hits) / trials + Z95**2 / 4) / (trials + Z95**2)
    return np.where(hits == 0, 0.0, centre - spread), np.where(hits == trials, 1.0, centre + spread)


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


def disagreements(exact: Array, simulated: Array, trials: Array | int) -> Array:
    """Which simulated chances are too far from the exact ones for luck to explain.

    By the Chernoff bound, which holds at any chance and sample size, fair dice raise a false alarm
    anywhere in the whole array less often than `FALSE_ALARM_RATE`.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        divergence = sum(
            np.where(seen > 0, seen * np.log(seen / expected), 0.0)
            for seen, expected in ((simulated, exact), (1 - simulated, 1 - exact))
        )
    return np.asarray(trials * divergence) > math.log(2 * max(exact.size, 1) / FALSE_ALARM_RATE)

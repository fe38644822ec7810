"""How often does each total come up?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.dice.notation import meaning, parse
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import Tally
from teladi_sim.dice.words import in_words, unmet_tests
from teladi_sim.estimate.odds import count
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import clean
from teladi_sim.results import units
from teladi_sim.results.charts import Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result, best_known

MAX_COMPARED = 12

_VISIBLE_TAIL = 1e-4
_UNITS = {**CHANCE_ESTIMATE, "at_least": "chance", "at_most": "chance"}


@dataclass(frozen=True)
class _Odds:
    """One text's totals: exact, or simulated where that is out of reach."""

    name: str
    words: str
    notes: list[str]
    totals: Tally
    columns: dict[str, Array]
    is_exact: bool

    @property
    def mean(self) -> str:
        return f"{'' if self.is_exact else 'about '}{units.number(self.totals.mean, 2)}"

    def between(self, tail: float) -> list[float]:
        return self.totals.quantiles(np.array([tail, 1 - tail])).tolist()


def roll(
    dice: str | Sequence[str],
    *others: str,
    dialect: str | None = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance of each `total` of dice such as `4d6kh3`, and of `at_least` or `at_most` that.

    Several texts are compared in one table and one plot. `dialect` is `roll20` or `foundry`.
    """
    texts = [*map(str, dice if isinstance(dice, list | tuple) else [dice]), *map(str, others)]
    texts = list({clean(text): text for text in texts}.values())
    if not 1 <= len(texts) <= MAX_COMPARED:
        raise InputError(f"dice: give from 1 to {MAX_COMPARED} to compare, not {len(texts)}")
    dialect = None if dialect is None else str(dialect).strip().lower()
    for text in texts:
        parse(text, dialect)  # refuse the last before the first is rolled
    options = Sampling.of(sampling)
    every = [_odds(text, dialect, options) for text in texts]
    return _one(every[0]) if len(every) == 1 else _compared(every)


def _odds(text: str, dialect: str | None, sampling: Sampling) -> _Odds:
    counted = count(parse(text, dialect), "roll", sampling)
    totals = counted.results
    estimates = counted.columns(totals)
    known = counted.exact or counted.simulated
    assert known
    # Each is summed from its own end, so that a small chance keeps its digits.
    weights = known.weights_of(totals)
    at_least, at_most = weights[::-1].cumsum()[::-1], weights.cumsum()
    tails = {"at_least": at_least / at_least[0], "at_most": at_most / at_most[-1]}
    tree, columns = meaning(text, dialect), {"total": totals, **estimates, **tails}
    return _Odds(
        clean(text), in_words(tree), unmet_tests(tree), known, columns, bool(counted.exact)
    )


def _stacked(every: list[_Odds], tables: list[dict[str, Array]]) -> dict[str, Array]:
    """One table below another. Where there are several, a column says whose each row is."""
    columns = {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}
    if len(every) == 1:
        return columns
    names = np.array([odds.name for odds in every], object)
    return {"dice": names.repeat([table["total"].size for table in tables]), **columns}


def _chart(every: list[_Odds], y: str, title: str, style: str = "line") -> Lines:
    """Tails that are too thin to see are left off."""
    tables = []
    for odds in every:
        totals, (first, last) = odds.columns["total"], odds.between(_VISIBLE_TAIL)
        heights = best_known(odds.columns) if y == "chance" else odds.columns[y]
        visible = (first <= totals) & (totals <= last)
        tables.append({"total": totals[visible], y: heights[visible]})
    data, series = pd.DataFrame(_stacked(every, tables)), "dice" if len(every) > 1 else None
    return Lines(data=data, title=title, x="total", y=y, series=series, style=style)


def _one(odds: _Odds) -> Result:
    low, high = map(units.number, odds.between(0.05))
    spread = low if low == high else f"from {low} to {high}"
    about = About(
        headline=f"{odds.name} averages {odds.mean}. At least nine rolls in ten are {spread}.",
        notes=(f"Read as: {odds.words}.", *odds.notes),
        units=_UNITS,
        charts=(
            _chart([odds], "chance", f"Totals of {odds.name}", "columns"),
            _chart([odds], "at_least", f"The chance of each total or more on {odds.name}"),
        ),
    )
    return Result.of(odds.columns, about)


def _compared(every: list[_Odds]) -> Result:
    means = [f"{odds.name} averages {odds.mean}" for odds in every]
    about = About(
        headline=f"{'; '.join(means)}.",
        notes=(
            *(f"{odds.name} is read as: {odds.words}." for odds in every),
            *dict.fromkeys(note for odds in every for note in odds.notes),
        ),
        units=_UNITS,
        charts=(
            _chart(every, "chance", "The chance of each total"),
            _chart(every, "at_least", "The chance of each total or more"),
        ),
    )
    return Result.of(_stacked(every, [odds.columns for odds in every]), about)

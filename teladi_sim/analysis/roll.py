"""How often does each total come up?"""

from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.dice.notation import parse
from teladi_sim.estimate.odds import count
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.inputs.names import clean
from teladi_sim.results import units
from teladi_sim.results.charts import Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result, best_known

_VISIBLE_TAIL = 1e-4


def roll(dice: str, **sampling: Unpack[SamplingOptions]) -> Result:
    """The chance of each `total` of a dice expression, such as `4d6kh3`."""
    counted = count(parse(str(dice)), "roll", Sampling.of(sampling))
    totals = counted.results
    estimates = counted.columns(totals)
    chances = best_known(estimates)
    first, low, high, last = np.searchsorted(
        chances.cumsum(), [_VISIBLE_TAIL, 0.05, 0.95, 1 - _VISIBLE_TAIL]
    )
    shown = pd.DataFrame({"total": totals, "chance": chances})[first : last + 1]
    name = clean(str(dice))
    about = About(
        headline=f"{name} averages {units.number(totals @ chances, 2)}. At least nine rolls in ten "
        f"are from {units.number(totals[low])} to {units.number(totals[high])}.",
        units=CHANCE_ESTIMATE,
        charts=(
            Lines(data=shown, title=f"Totals of {name}", x="total", y="chance", style="columns"),
        ),
    )
    return Result.of({"total": totals, **estimates}, about)

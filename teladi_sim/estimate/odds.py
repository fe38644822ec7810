"""A roll counted both ways: exactly, and by rolling it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from teladi_sim.dice.exact import exact
from teladi_sim.dice.rolling import tally, trials_a_chunk
from teladi_sim.dice.rolls import Array, Roll
from teladi_sim.dice.tally import Tally, pooled
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.intervals import FALSE_ALARM_RATE, chance_columns, chance_error, luck
from teladi_sim.estimate.sampling import Sampling

STAND_IN_TRIALS = 1_000_000
"""How often a roll is simulated for an analysis that needs its odds, when exact is out of reach."""


def simulate(rolls: Mapping[str, Roll], sampling: Sampling) -> dict[str, Tally]:
    """Roll each `sampling.trials` times, on the stream that its key picks. Empty for 0 trials."""
    if not sampling.trials:
        return {}
    jobs = [
        Job(key, partial(tally, roll), trials_a_chunk(roll, sampling.trials))
        for key, roll in rolls.items()
    ]
    tallies: dict[str, Tally] = {}
    for job, chunk in run_chunks(jobs, sampling):
        tallies[job.key] = tallies[job.key] + chunk if job.key in tallies else chunk
    return tallies


@dataclass(frozen=True)
class Counted:
    """The two tallies of one roll. None stands for one that was not computed."""

    exact: Tally | None
    simulated: Tally | None

    @property
    def results(self) -> Array:
        """Every result in either tally, in ascending order."""
        tallies = [tally for tally in (self.exact, self.simulated) if tally]
        return pooled(tallies).results if tallies else np.empty(0)

    def columns(self, results: Array) -> dict[str, Array]:
        """The estimate's columns, with a row for each of these results."""
        return chance_columns(
            self.exact.weights_of(results) / self.exact.total if self.exact else None,
            self.simulated.weights_of(results) if self.simulated else None,
            int(self.simulated.total) if self.simulated else 0,
        )


def count(roll: Roll, key: str, sampling: Sampling) -> Counted:
    return Counted(exact(roll), simulate({key: roll}, sampling).get(key))


@lru_cache(maxsize=256)
def odds(roll: Roll) -> Tally:
    """The exact tally or, where that is out of reach, a simulated one from the default seed."""
    return exact(roll) or simulate({"odds": roll}, Sampling.of({}, STAND_IN_TRIALS))["odds"]


def stand_in_luck(comparisons: int) -> float:
    """How far luck might part any of so many pairs of chances, where `odds` is simulated."""
    return luck(chance_error(STAND_IN_TRIALS, 2), comparisons, false_alarms=FALSE_ALARM_RATE)

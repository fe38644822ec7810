"""One run, with real dice: the stepper at a weight of one."""

from dataclasses import dataclass, field

import numpy as np

from teladi_sim.adventure.course import Step
from teladi_sim.adventure.methods import Method
from teladi_sim.adventure.runs import Column, Runs
from teladi_sim.adventure.stage import Throw, Told
from teladi_sim.dice.rolls import Array


@dataclass
class Beat:
    """One event, as it went."""

    step: Step
    throw: Throw
    told: Told
    before: dict[Column, int]
    after: dict[Column, int] = field(default_factory=dict)


@dataclass
class Narrator(Method):
    rng: np.random.Generator
    beats: list[Beat] = field(default_factory=list)

    def split(self, runs: Runs, step: Step, throw: Array | int) -> tuple[Runs, Array]:
        made = step.stage.throws[np.asarray(throw).item()]
        if made.tell:
            told = made.tell(self.rng)
        else:
            told = Told(int(self.rng.choice(made.chances.size, p=made.chances)))
        self.beats.append(Beat(step, made, told, _state(runs)))
        return runs, np.array([told.outcome])

    def applied(self, runs: Runs, step: Step) -> None:
        self.beats[-1].after = _state(runs)


def _state(runs: Runs) -> dict[Column, int]:
    return {column: int(values[0]) for column, values in runs.columns.items()}

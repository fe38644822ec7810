"""What every kind of event has in a file."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from teladi_sim.adventure.money import Change
from teladi_sim.adventure.stage import Scene, Stage
from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.model import Model, Name, Text


class Outcome(Model):
    credits: Change = 0
    next: Name | None = None


class Event(Model):
    id: Name
    text: Text = ""
    next: Name | None = None
    """Where an outcome leads if it does not say. By default, to the event below."""

    @abstractmethod
    def stage(self, scene: Scene) -> Stage: ...

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        """Each outcome of the stage, with its key. Empty if they all lead the same way."""
        return ()

    def branch_credits(self) -> Array:
        return np.array([outcome.credits for _, outcome in self.branches()])

"""Random encounters, from a weighted table."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from teladi_sim.adventure.events.event import Event, Outcome
from teladi_sim.adventure.parts import Odds, Part
from teladi_sim.adventure.setting import Setting
from teladi_sim.dice.tally import as_chances
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.model import Name, Weight

MAX_ROWS = 100


class Row(Outcome):
    name: Name | None = None
    weight: Weight = 1


class Encounter(Event):
    kind: Literal["encounter"]
    table: Annotated[list[Row], Field(min_length=1, max_length=MAX_ROWS)]

    @field_validator("table")
    @classmethod
    def _has_weight(cls, table: list[Row]) -> list[Row]:
        if not any(row.weight for row in table):
            raise InputError("every row has a weight of 0")
        return table

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        return [(f"table[{number}]", row) for number, row in enumerate(self.table, 1)]

    def parts(self, setting: Setting) -> Sequence[Part]:
        names = [row.name or f"row {number}" for number, row in enumerate(self.table, 1)]
        odds = Odds(as_chances(np.array([row.weight for row in self.table], float)))
        return self.landing(setting).parts(names, odds)

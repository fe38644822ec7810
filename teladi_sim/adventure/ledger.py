"""What is kept of some runs once they have ended. Ledgers add up, in bounded memory."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from teladi_sim.adventure.routes import Ending
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import Tally

DIGITS = 4
"""Where states are many, accounts are tallied to this many significant digits. Means never are."""

_POWERS = 10 ** np.arange(17)


@dataclass(frozen=True, eq=False)
class Ledger:
    endings: Counter[tuple[str, Ending]]
    """The weight that ended in each way, at each event."""
    visits: Counter[str]
    rolls: Counter[str]
    """By member."""
    most_rolls: int
    accounts: Tally
    """The company's, at the end."""
    moments: Array
    """The sum and the sum of squares of the company's profit, then of each member's earnings."""
    playing: dict[int, Tally]
    """If history was asked for: by time, the accounts of the runs that go on."""
    ended: dict[int, Tally]
    """Likewise, of the runs that have just ended."""

    def __add__(self, other: "Ledger") -> "Ledger":
        return Ledger(
            self.endings + other.endings,
            self.visits + other.visits,
            self.rolls + other.rolls,
            max(self.most_rolls, other.most_rolls),
            self.accounts + other.accounts,
            self.moments + other.moments,
            _added(self.playing, other.playing),
            _added(self.ended, other.ended),
        )

    @property
    def total(self) -> float:
        return self.weight(*Ending)

    def chance(self, ending: Ending) -> float:
        return self.weight(ending) / self.total

    def weight(self, *endings: Ending) -> float:
        return sum(weight for (_, ending), weight in self.endings.items() if ending in endings)


def _added(first: dict[int, Tally], second: dict[int, Tally]) -> dict[int, Tally]:
    return first | second | {time: first[time] + second[time] for time in first.keys() & second}


def tallied(accounts: Array, weights: Array | None, *, rounded: bool) -> Tally:
    tally = Tally.of(accounts, weights)
    if not rounded:
        return tally
    digits = _POWERS.searchsorted(np.abs(tally.results), side="right")
    unit = _POWERS.take(np.maximum(digits - DIGITS, 0))
    return Tally.of((tally.results + unit // 2) // unit * unit, tally.weights)

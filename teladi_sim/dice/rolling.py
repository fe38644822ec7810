"""Rolling for real: a tally of any number of trials, in bounded memory, by the quicker method."""

import numpy as np

from teladi_sim.dice.packing import batches, every_fall
from teladi_sim.dice.piles import count_piled, piles_pay
from teladi_sim.dice.rolls import Roll, dice_in
from teladi_sim.dice.tally import Tally, pooled
from teladi_sim.dice.trials import count_one_by_one

_MOST_PILED = 1 << 24
_MOST_PILED_DICE = 200  # with more, that many trials take too long for one chunk


def tally(roll: Roll, trials: int, rng: np.random.Generator) -> Tally:
    """How often each result comes up in exactly `trials` rolls, of which there is at least one."""
    if _goes_in_piles(roll, trials):
        return pooled([count_piled(roll, size, rng) for size in batches(trials, _MOST_PILED)])
    return count_one_by_one(roll, trials, rng)


def trials_a_chunk(roll: Roll, trials: int) -> int:
    """Some tens of milliseconds' work: enough to hand to a worker, and soon over after Ctrl-C."""
    if _goes_in_piles(roll, trials):
        return _MOST_PILED if every_fall(roll) is None else 4 * _MOST_PILED
    return max((1 << 26) // (dice_in(roll) + 3), 1 << 10)


def _goes_in_piles(roll: Roll, trials: int) -> bool:
    if every_fall(roll) is not None:
        return True
    return dice_in(roll) <= _MOST_PILED_DICE and piles_pay(roll, min(trials, _MOST_PILED))

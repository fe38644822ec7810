"""Dice as a game reads them: their total, their highest and lowest, and counts of their faces."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from teladi_sim.dice.codes import Layout
from teladi_sim.dice.notation import about, meaning, roll_of
from teladi_sim.dice.pools import odds_of
from teladi_sim.dice.rolls import Array, Roll
from teladi_sim.dice.syntax import Node
from teladi_sim.dice.totals import total_of
from teladi_sim.inputs.errors import InputError

_MAX_CODE = 2**61  # an explosion needs one bit more, and so does the sign


@dataclass(frozen=True)
class Reading:
    """What is read from a hand. Each result of `roll` is a code for all of it."""

    roll: Roll
    layout: Layout
    over: int

    def columns(self, codes: Array) -> tuple[Array | None, Array | None, Array | None, list[Array]]:
        """The total, the highest die and the lowest, or None if not read, and each count."""
        layout = self.layout
        total, highest, lowest, counts = layout.columns(codes)
        return (
            (total if self.over == 1 else total / self.over) if layout.total else None,
            highest if layout.highest else None,
            lowest if layout.lowest else None,
            counts,
        )


@dataclass(frozen=True)
class Hand:
    """The dice that a text keeps. A compounded die is one die, and so is a roll in braces."""

    text: str
    tree: Node

    @property
    def total(self) -> Roll:
        return roll_of(self.tree)

    @property
    def size(self) -> int:
        """A bound on how many dice are kept, which is their number unless that is rolled."""
        return total_of(self.tree).kept

    @cached_property
    def faces(self) -> Array:
        """Every value that one kept die can show, in ascending order."""
        with about(self.text):
            values = [odds_of(die).results for die in total_of(self.tree).singles]
        return np.unique(np.concatenate([np.empty(0, int), *values]))

    def read(
        self, total: bool, highest: bool, lowest: bool, groups: tuple[tuple[int, ...], ...]
    ) -> Reading:
        """Read so much of the dice. `groups` are sets of faces, each of which is counted."""
        layout = Layout(total, highest, lowest, groups, most_dice=self.size if groups else 0)
        if (highest or lowest) and self.size:
            layout = replace(layout, faces=range(self.faces[0], self.faces[-1] + 1))
        whole = total_of(self.tree)
        with about(self.text):
            if layout.unit * (whole.reach * total + 1) > _MAX_CODE:
                raise InputError("the formulas count too many different faces of these dice")
            return Reading(total_of(self.tree, layout).roll, layout, whole.over)


@lru_cache(maxsize=1024)
def hand(text: str) -> Hand:
    """The hand of a text whose formulas are filled in. It may have fewer dice than it keeps."""
    with about(text):
        tree = meaning(text)
        total_of(tree)
    return Hand(text, tree)

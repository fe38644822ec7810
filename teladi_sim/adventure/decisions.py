"""A decision as a designer sees it: the state in the file's own names, and what is open there."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.parts import DecisionKind
from teladi_sim.adventure.states import States
from teladi_sim.adventure.steps import Step
from teladi_sim.dice.rolls import Array


@dataclass(frozen=True, eq=False)
class Decision:
    """One step's decision, in some states. Arrays are by state, or by option and state."""

    step: Step
    read: Callable[[], States]
    open: Array

    @property
    def label(self) -> str:
        return self.step.label

    @property
    def kind(self) -> DecisionKind:
        assert self.step.decision
        return self.step.decision

    @property
    def options(self) -> Sequence[str]:
        return self.step.options

    @cached_property
    def states(self) -> States:
        return self.read()

    @cached_property
    def facts(self) -> dict[str, Array]:
        """The account, the resources, and the uses that are left of each ability to come."""
        left = {
            f"uses of {column.owner}: {column.name}": uses - self.states[column]
            for column, uses in self.step.memories.items()
            if column.kind == "used"
        }
        return self.step.playing.names.facts(self.states) | left

    @cached_property
    def seen(self) -> Array | None:
        """For a reroll: the name of the outcome that was rolled."""
        return self.step.part.seen(self.states)


Allow: TypeAlias = Callable[[Decision], Array | None]
"""Narrows the open options, by option and state, except where it would leave none."""


class Restriction(NamedTuple):
    """What the crew is held to at one event, or with no `label` at every event."""

    label: str | None
    allow: Allow


def banned(label: str | None, option: str) -> Restriction:
    """The option may be taken only where nothing else is open."""
    return Restriction(label, lambda decision: ~_only(option, decision))


def insisted_on(label: str, option: str) -> Restriction:
    return Restriction(label, partial(_only, option))


def _only(option: str, decision: Decision) -> Array:
    return np.array([[name == option] for name in decision.options])


def side_by_side(restrictions: Sequence[Restriction], otherwise: Allow | None) -> Allow:
    """With a last axis: a place for each, or just one where none of them has a say."""
    places: dict[str | None, list[int]] = defaultdict(list)
    for place, restriction in enumerate(restrictions):
        places[restriction.label].append(place)

    def allow(decision: Decision) -> Array:
        usual = otherwise(decision) if otherwise else None
        allowed = (decision.open if usual is None else decision.open & usual)[..., None]
        if theirs := places[None] + places[decision.label]:
            allowed = allowed.repeat(len(restrictions), axis=2)
        for place in theirs:
            if (wanted := restrictions[place].allow(decision)) is not None:
                allowed[..., place] = wanted
        return allowed

    return allow


@dataclass(frozen=True, eq=False)
class SolvedDecision(Decision):
    """In the states in which the event is played."""

    numbers: Array
    """Of the states, in the graph."""
    visits: Array
    taken: Array
    """The share of the visits."""
    worths: Array
    """The goal's mean. It is NaN where the option is closed."""
    wins: Array
    """Likewise, the chance to win."""

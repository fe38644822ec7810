"""Payouts: a vote between proposals, then an even share from the company account to each member."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from teladi_sim.adventure.events.event import Event
from teladi_sim.adventure.money import MAX_CREDITS, Credits, packed, times
from teladi_sim.adventure.parts import CERTAIN, Action, Fixed, Odds, Part, Rolled
from teladi_sim.adventure.setting import Player, Setting
from teladi_sim.adventure.states import CREDITS, PAID, States
from teladi_sim.dice.exact import exact
from teladi_sim.dice.faces import rolled_together, shown
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import as_chances
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.teladi import vote
from teladi_sim.extras.teladi.ruleset import Vote
from teladi_sim.formulas.rational import fraction, in_common
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.model import BadKeyError, Chance, Model, Name
from teladi_sim.inputs.names import listed, require_distinct
from teladi_sim.results import units

_RESULTS = np.array([vote.OUTCOMES[name] for name in ("for", "against", "tie")])
"""The first proposal wins, the second wins, or neither does."""
_NOTHING = Fraction(0), 0


class Proposal(Model):
    amount: Credits | None = None
    share: Chance | None = None
    voters: list[Name] = []

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.amount is None) == (self.share is None):
            raise InputError("a proposal needs either an `amount` or a `share` of the account")
        return self

    def __str__(self) -> str:
        if self.share is None:
            return f"pay out {units.credits(self.amount or 0)}"
        return f"pay out {units.number(100 * self.share)}%"

    @property
    def terms(self) -> tuple[Fraction, int]:
        """The share of the account that it takes, and the most that this may come to."""
        if self.share is None:
            return Fraction(1), self.amount or 0
        return fraction(self.share), MAX_CREDITS


class Payout(Event):
    kind: Literal["payout"]
    proposals: Annotated[list[Proposal], Field(min_length=1, max_length=2)]

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if len(self.proposals) > 1 and not all(proposal.voters for proposal in self.proposals):
            raise BadKeyError(["proposals"], "in a vote, each proposal needs `voters`")
        return self

    @property
    def has_money(self) -> bool:
        return True

    def parts(self, setting: Setting) -> Sequence[Part]:
        sides = [
            setting.named("proposals.voters", one.voters) for one in self.proposals if one.voters
        ]
        voters = tuple(one.name for side in sides for one in side)
        with at("proposals.voters"):
            require_distinct(voters)
        decided = CERTAIN
        if len(self.proposals) > 1:
            rules = setting.rules.part("vote")
            values = (tuple(one.character.stats[rules.stat] for one in side) for side in sides)
            chances, is_exact = setting.once(_chances, *values)
            decided = Odds(chances, voters, partial(_roll, rules, sides), is_exact)
        shares, most = zip(*(one.terms for one in self.proposals), _NOTHING, strict=True)
        parts, whole = in_common(shares)
        transfer = _Transfer(
            packed(parts),
            whole,
            None if min(most[:-1]) == MAX_CREDITS else np.array(most),
            len(setting.crew),
        )
        outcomes = [*map(str, self.proposals), "tie"][: decided.chances.size]
        keys = ("vote",) * bool(decided.roll)
        return [_Paying(Action(outcomes, [decided], transfer), keys, layout=())]


class _Paying(Fixed):
    def remarks(self, before: States, after: States) -> Iterable[str]:
        if paid := int(after[PAID][0] - before[PAID][0]):
            yield f"Each member receives {units.credits(paid)}."


@dataclass(frozen=True, eq=False)
class _Transfer:
    shares: Array
    """Each outcome's share of the account, out of `whole`."""
    whole: int
    most: Array | None
    members: int

    def __call__(self, states: States, outcome: Array) -> None:
        """What does not divide evenly stays in the company account."""
        share = self.shares.take(outcome, mode="wrap")
        total = times(states[CREDITS], share, self.whole, nearest=True)
        if self.most is not None:
            total = np.minimum(total, self.most.take(outcome))
        each = total // self.members
        states[CREDITS] = states[CREDITS] - each * self.members
        states.add(PAID, each)


def _chances(
    rules: Game, first: Sequence[Fraction], second: Sequence[Fraction]
) -> tuple[Array, bool]:
    ballot = vote.ballot(rules.part("vote"), first, second)
    return as_chances(odds(ballot).weights_of(_RESULTS)), exact(ballot) is not None


def _roll(rules: Vote, sides: Sequence[Sequence[Player]], rng: np.random.Generator) -> Rolled:
    strengths, faces, story = [], [], []
    for side in sides:
        results, theirs = rolled_together([parse(rules.dice)] * len(side), rng)
        each = [
            one.character.stats[rules.stat] + fraction(result)
            for one, result in zip(side, results, strict=True)
        ]
        strengths.append(sum(each) if rules.count == "sum" else max(each))
        faces.append(shown(theirs))
        story.append(f"{units.number(float(strengths[-1]))} ({listed(one.name for one in side)})")
    first, second = strengths
    outcome = 2 if first == second else int(second > first)
    return Rolled(outcome, " v ".join(faces), f"The vote goes {' against '.join(story)}.")

"""Boarding operations."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from teladi_sim.adventure.effects import Dice, Landing
from teladi_sim.adventure.events.attempts import is_exact
from teladi_sim.adventure.events.check import Tested
from teladi_sim.adventure.events.event import NOTHING, Outcome
from teladi_sim.adventure.parts import Move, Odds, Part, Rolled
from teladi_sim.adventure.setting import Setting
from teladi_sim.adventure.situations import Situation, Situations
from teladi_sim.adventure.states import States
from teladi_sim.dice.faces import shown
from teladi_sim.extras.teladi import boarding
from teladi_sim.extras.teladi.ruleset import Operation
from teladi_sim.formulas.formula import Formula
from teladi_sim.game.attempt import Aid, Attempt, aids
from teladi_sim.game.check import Check
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.model import Name, validate, whole
from teladi_sim.inputs.names import fold, listed, require_distinct
from teladi_sim.results.units import number

Count = Annotated[int, whole(-(10**6), 10**6)] | None
"""None takes the ruleset's. `Operation` holds the limits."""

_COUNTS = {"progress", "enemy_hits", "hits", "rounds"}


class Boarding(Tested):
    kind: Literal["boarding"]
    progress: Count = None
    enemy_hits: Count = None
    hits: Count = None
    rounds: Count = None
    party: Annotated[list[Name], Field(min_length=1)] | None = None
    success: Outcome = NOTHING
    failure: Outcome = NOTHING
    out_of_time: Outcome | None = None

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        late = ("out_of_time", self.out_of_time) if self.out_of_time else ("failure", self.failure)
        return [("success", self.success), ("failure", self.failure), late]

    def parts(self, setting: Setting) -> Sequence[Part]:
        usual = setting.rules.part("boarding").operation.as_table()
        operation = validate(Operation, usual | self.model_dump(include=_COUNTS, exclude_none=True))
        seats = setting.seats("party", self.party)
        with at("party"):
            require_distinct(setting.crew[seat].name for seat in seats)
        landing, tags = self.landing(setting), [fold(tag) for tag in self.tags]
        fight = _Fight(setting, operation, seats, tags, landing, *self.made_with(setting))
        return [fight, *Dice.after(landing)]


class _Deed(NamedTuple):
    """One of the party's actions in each round."""

    chance: float
    name: str
    made: Attempt


@dataclass(eq=False)
class _Fight(Part):
    """A whole operation is one draw. The party has its free abilities, and spends nothing."""

    setting: Setting
    operation: Operation
    seats: Sequence[int]
    tags: Sequence[str]
    landing: Landing
    check: Check
    difficulty: Formula | float
    layout = ()  # the party sets only the odds

    def __post_init__(self) -> None:
        self._names = tuple(self.setting.crew[seat].name for seat in self.seats)
        self._party = [self.setting.characters[seat] for seat in self.seats]
        self._stat = stat = self.setting.rules.part("boarding").stat
        free = [
            (stat, Aid(self.seats[owner], ability))
            for owner, ability in aids(self._party, stat, self.tags)
            if not ability.is_decision
        ]
        used = [aid.ability for _, aid in free] + [
            a for c in self._party for a in c.abilities if a.grants
        ]
        self.keys = ["boarding", *self.check.keys, *(key for one in used for key in one.keys)]
        self._situations = Situations(self.setting, self.difficulty, free, self._attempts)
        self._known: dict[Situation, Odds] = {}
        if only := self._situations.only:
            self.exact = self._odds(only).exact  # so that a fault shows when the file is loaded

    def moves(self, states: States) -> Iterable[Move]:
        situations, places = self._situations.of(states)
        odds = list(map(self._odds, situations))
        return [Move(self.landing.action(boarding.OUTCOMES, odds), situation=places)]

    def _odds(self, situation: Situation) -> Odds:
        if situation not in self._known:
            deeds = self._deeds(situation)
            exact = all(is_exact(d.made, situation.difficulty) for d in deeds)
            chances = boarding.operation_chances(self.operation, [deed.chance for deed in deeds])
            roll = partial(_roll, self.operation, deeds, self._stat, situation.difficulty)
            self._known[situation] = Odds(chances, self._names, roll, exact)
        return self._known[situation]

    def _attempts(self, situation: Situation) -> list[Attempt]:
        return [deed.made for deed in self._deeds(situation)]

    def _deeds(self, situation: Situation) -> list[_Deed]:
        scopes = [situation.supplies[seat] for seat in self.seats]
        with at("party"):
            actions = boarding.round_of_actions(
                self.setting.rules,  # type: ignore[arg-type]
                self._party,
                check=self.check,
                tags=self.tags,
                scopes=scopes,
            )
        deeds = (
            _Deed(boarding.success_chance(made, situation.difficulty), self._names[n], made)
            for n, made in actions
        )
        return sorted(deeds, key=lambda deed: deed.chance)


def _roll(
    operation: Operation,
    deeds: Sequence[_Deed],
    stat: str,
    difficulty: Fraction,
    rng: np.random.Generator,
) -> Rolled:
    values = dict.fromkeys(f"{one.name} {number(float(one.made.value))}" for one in deeds)
    against = f", against {number(float(difficulty))}" * deeds[0].made.check.takes_difficulty
    opening = f"Each action is a {stat} check ({listed(values)}){against}."
    rounds: list[str] = []

    def one_round(before: int, defenders: Collection[int]) -> list[int]:
        successes, told = [0, 0], []
        for action, deed in enumerate(deeds):
            check, value, tries = deed.made
            outcome, faces = check.rolled(value, difficulty, tries, rng)[:2]
            defends = action in defenders
            successes[defends] += check.outcomes[outcome].counts_as == "success"
            told.append(f"{deed.name} {'defends' if defends else 'attacks'} ({shown(faces)})")
        rounds.append(
            f"Round {before + 1}: {', '.join(told)}; "
            f"{successes[0]} progress, {successes[1]} blocked."
        )
        return successes

    outcome = boarding.Plan(operation, [deed.chance for deed in deeds]).rolled(one_round)
    return Rolled(outcome, story=" ".join([opening, *rounds]))

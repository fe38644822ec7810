"""Boarding operations."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from teladi_sim.adventure.events.event import Event, Outcome
from teladi_sim.adventure.stage import Scene, Stage, Throw
from teladi_sim.dice.exact import exact
from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.model import Name, validate, whole
from teladi_sim.inputs.names import require_distinct
from teladi_sim.teladi import boarding
from teladi_sim.teladi.check import check_dice
from teladi_sim.teladi.goals import Difficulty
from teladi_sim.teladi.ruleset import Operation, TeladiRules

Count = Annotated[int, whole(-(10**6), 10**6)] | None
"""None takes the ruleset's. `Operation` holds the limits."""


class Boarding(Event):
    kind: Literal["boarding"]
    difficulty: Difficulty
    progress: Count = None
    enemy_hits: Count = None
    hits: Count = None
    rounds: Count = None
    party: Annotated[list[Name], Field(min_length=1)] | None = None
    success: Outcome = Outcome.model_construct()
    failure: Outcome = Outcome.model_construct()
    out_of_time: Outcome | None = None

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        late = ("out_of_time", self.out_of_time) if self.out_of_time else ("failure", self.failure)
        return [("success", self.success), ("failure", self.failure), late]

    def stage(self, scene: Scene) -> Stage:
        rules = scene.rules
        given = self.model_dump(include=set(Operation.model_fields), exclude_none=True)
        operation = validate(Operation, rules.boarding.operation.as_table() | given)
        party = scene.named("party", self.party or list(scene.crew))
        names = tuple(one.name for one in party)
        with at("party"):
            require_distinct(names)
            actions = boarding.action_chances(
                rules, [one.character for one in party], self.difficulty
            )
        _, chances = scene.once(_planned, operation, tuple(sorted(actions)))
        return Stage(
            outcomes=boarding.OUTCOMES,
            throws=[Throw(chances, names, None, exact(check_dice(rules)) is not None)],
            credits=self.branch_credits(),
            reads=("boarding",),
        )


def _planned(
    _: TeladiRules, operation: Operation, actions: Sequence[float]
) -> tuple[boarding.Plan, Array]:
    plan = boarding.plan(operation, actions)
    return plan, plan.chances()

"""One run, with real dice, and with what the crew knew at each decision."""

from dataclasses import dataclass, field, replace

import numpy as np

from teladi_sim.adventure.counting import rough_policy
from teladi_sim.adventure.graph import START
from teladi_sim.adventure.methods import MAX_WORK
from teladi_sim.adventure.parts import DecisionKind, Move, Rolled
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import Policy, PolicyName
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.states import PLAYED, States, TooManyStatesError
from teladi_sim.adventure.steps import Step, open_options
from teladi_sim.adventure.sweeps import worths
from teladi_sim.dice.rolls import Array


@dataclass(frozen=True)
class Decided:
    kind: DecisionKind
    taken: str
    worths: dict[str, float]
    """The goal's mean after each open option. It is NaN past exact reach."""
    wins: dict[str, float]
    """Likewise, the chance to win."""
    at: int = 0
    """How much of the event's story had been told by then."""


@dataclass
class PlayedEvent:
    label: str
    text: str
    before: dict[str, int]
    """The account and the resources."""
    after: dict[str, int] = field(default_factory=dict)
    who: list[str] = field(default_factory=list)
    dice: str = ""
    outcome: str = ""
    story: str = ""
    decisions: list[Decided] = field(default_factory=list)
    chance: float | None = None
    """To win, once it is over. None past exact reach."""


@dataclass(frozen=True)
class Story:
    events: list[PlayedEvent]
    ending: Ending
    chance: float | None
    """To win, at the start."""
    floor: bool
    """Whether the crew may have played less well than it could."""


def story(
    plan: Plan,
    rng: np.random.Generator,
    policy: PolicyName = "best",
    solution: Solution | None = None,
) -> Story:
    """`solution` saves solving the plan for this policy again."""
    solver = Solver(plan) if plan.is_solved else Solver(plan, most_states=MAX_WORK // 10)
    try:
        return _Teller(plan, rng, solution or solver.solve(policy), Policy(policy)).story(
            floor=False
        )
    except TooManyStatesError:
        floor = policy == "best" and plan.has_decisions
        return _Teller(plan, rng, None, rough_policy(solver) if floor else Policy(policy)).story(
            floor=floor
        )


class _Teller:
    """With a solution, the run is also followed on its graph, to know what each state is worth."""

    def __init__(
        self, plan: Plan, rng: np.random.Generator, solution: Solution | None, policy: Policy
    ) -> None:
        self._plan, self._rng, self._solution, self._policy = plan, rng, solution, policy
        self._states, self._number = plan.start(), START
        self._events: list[PlayedEvent] = []

    def story(self, *, floor: bool) -> Story:
        position, chance = 0, self._chance()
        while position >= 0:
            position = self._take(self._plan.steps[position])
        return Story(self._events, Ending(position), chance, floor)

    def _chance(self) -> float | None:
        return min(float(self._solution.wins[self._number]), 1) if self._solution else None

    def _take(self, step: Step) -> int:
        """Play one step, and say what comes next."""
        states = self._states
        if step.begins:
            states[PLAYED] = 0
        move, decided = self._decide(step, step.moves(states))
        odds, before = (
            move.action.odds[0 if move.situation is None else move.situation[0]],
            states.take(None),
        )
        rolled = odds.roll(self._rng) if odds.roll else Rolled(self._lot(odds.chances))
        ((way, _),) = step.follow(states, move, np.array([rolled.outcome]))
        self._follow(move, rolled.outcome)
        if step.plays(move):
            self._events.append(PlayedEvent(step.label, step.text, _facts(step, before)))
        if step.plays(move) or not (step.opens or step.begins):
            event = self._events[-1]
            event.who += [name for name in odds.rollers if name not in event.who]
            event.dice = "; ".join(filter(None, [event.dice, rolled.dice]))
            event.outcome = move.action.outcomes[rolled.outcome] or event.outcome
            event.decisions += [replace(one, at=len(event.story)) for one in decided]
            said = [event.story, rolled.story, *step.part.remarks(before, states)]
            event.story = " ".join(filter(None, said))
            event.after, event.chance = _facts(step, states), self._chance()
        return way

    def _lot(self, chances: Array) -> int:
        return int(self._rng.choice(chances.size, p=chances)) if chances.size > 1 else 0

    def _decide(self, step: Step, moves: list[Move]) -> tuple[Move, list[Decided]]:
        if not step.decision or (step.opens and not step.plays(moves[0])):
            return moves[0], []
        is_open = open_options(step, moves, 1)
        if solution := self._solution:
            layer, row = solution.graph.locate(self._number)
            picks = solution.picks[layer][:, row]
            values, wins = (
                worths(layer, by, np.nan)[:, row] for by in (solution.values, solution.wins)
            )
        else:
            step.forget(known := self._states.take(None))
            picks = self._policy.picks(step, known, moves)[:, 0]
            values = wins = np.full(len(picks), np.nan)
        move = self._pick(moves, picks)
        names = {name: n for n, name in enumerate(step.options) if is_open[n, 0]}
        if step.decision != "choice" and len(names) == 1:
            return move, []
        worth, win = ({name: float(by[n]) for name, n in names.items()} for by in (values, wins))
        return move, [Decided(step.decision, step.options[move.option], worth, win)]

    def _pick(self, moves: list[Move], picks: Array) -> Move:
        picked = [move for move in moves if picks[move.option]]
        return picked[self._lot(np.full(len(picked), 1 / len(picked)))]

    def _follow(self, move: Move, outcome: int) -> None:
        if not self._solution:
            return
        layer, row = self._solution.graph.locate(self._number)
        self._number = 0
        for edges in layer.edges:
            places = np.arange(len(layer))[edges.rows] == row
            if edges.move.option == move.option and places.any() and outcome in edges.outcomes:
                self._number = int(edges.targets[edges.outcomes == outcome][0, places][0])
        if not self._number:  # an outcome so rare that a sample of the dice lacks it
            self._policy, self._solution = self._solution.policy, None


def _facts(step: Step, states: States) -> dict[str, int]:
    return {name: int(values[0]) for name, values in step.playing.names.facts(states).items()}

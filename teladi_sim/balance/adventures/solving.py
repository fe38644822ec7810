"""For the questions that need the chance to win from every state."""

from collections.abc import Callable
from typing import TypeVar

from teladi_sim.adventure.counting import Played
from teladi_sim.adventure.exploring.explorer import MAX_STATES
from teladi_sim.adventure.methods import MAX_WORK
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.states import TooManyStatesError
from teladi_sim.balance.adventures import estimates

T = TypeVar("T")

ROUGH = (
    "There are too many states to solve exactly, so states that are nearly alike count as one. "
    "The figures are rough estimates."
)


def cut_warning(solution: Solution) -> str:
    """A sentence for a headline, if `max_events` stops any runs to speak of."""
    if all(end.ending != Ending.OUT_OF_EVENTS for end in solution.graph.endings):
        return ""
    return estimates.cut_warning(solution.plan, Played(solution.ledger, None))


def within_reach(
    plan: Plan, progress: bool | None, ask: Callable[[Solver], T], most: int = MAX_STATES
) -> T:
    """`ask` an exact solver or else a rough one, so that the figures of one answer are alike."""
    try:
        return ask(Solver(plan, progress, most if plan.is_solved else min(most, MAX_WORK)))
    except TooManyStatesError:
        return ask(Solver(plan, progress, most, rough=True))

"""A plan counted both ways: exactly where its states are within reach, and by simulated runs."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from teladi_sim.adventure.exploring.explorer import MAX_STATES
from teladi_sim.adventure.history import Watched
from teladi_sim.adventure.ledger import Ledger
from teladi_sim.adventure.methods import MAX_WORK, Exact, Sampled
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import Policy, PolicyName
from teladi_sim.adventure.solver import EQUAL, Solver
from teladi_sim.adventure.states import TooManyStatesError
from teladi_sim.adventure.stepper import Stepper
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.sampling import DEFAULT_SEED, MAX_TRIALS, Sampling, stream

CHUNK_RUNS = 1 << 17
_LONG_RUN = 4 * CHUNK_RUNS
_ROWS_A_STATE = 64  # a weighted row costs about as much as this many plain ones
_FEW_STATES = 200_000
_PILOT_RUNS = 4_000
_MOST_ROUNDED = 32  # numbers in a state. A coarse model of more is slow, and tells nothing
_ROUGHLY_EQUAL = (EQUAL, 0.02)


@dataclass(frozen=True, eq=False)
class Counted:
    """What trying for the exact answer gave."""

    ledger: Ledger | None
    """None if that is out of reach."""
    make_policy: Callable[[], Policy]
    floor: bool = False
    """Whether the policy may fall short of the best play that was asked for."""
    few_states: bool = False
    """Whether any number of runs fit in one table."""

    @cached_property
    def policy(self) -> Policy:
        return self.make_policy()

    def without_ledger(self) -> "Counted":
        return replace(self, ledger=None)


@dataclass(frozen=True)
class Played:
    """The two ledgers of one plan. None stands for one that was not computed."""

    exact: Ledger | None
    simulated: Ledger | None
    floor: bool = False

    @property
    def best(self) -> Ledger:
        ledger = self.exact or self.simulated
        assert ledger
        return ledger


def enumerated(
    plan: Plan,
    policy: PolicyName = "best",
    *,
    history: Watched = False,
    work: int | None = None,
    progress: bool | None = None,
) -> Counted:
    """Every ending with its chance, and the policy in a form that any run can follow.

    `work` caps the states that may be met.
    """
    if not plan.is_solved:
        ledger = _forwards(plan, Policy(), history, work)
        if ledger or history or not _counts_events_in_vain(plan):
            return Counted(ledger, Policy, few_states=bool(ledger))
        work = min(work or MAX_WORK, MAX_WORK)
    solver = Solver(plan, progress, work or MAX_STATES)
    try:
        solution = solver.solve(policy)
    except TooManyStatesError:
        if policy == "best" and plan.has_decisions:
            return Counted(None, partial(rough_policy, solver), floor=True)
        # Far fewer states may be within this one policy's reach.
        ledger = _forwards(plan, Policy(policy), history, work) if plan.is_solved else None
        return Counted(ledger, partial(Policy, policy), few_states=bool(ledger))
    if history:
        ledger = _forwards(plan, solution.policy, history, work)
        return Counted(ledger, lambda: solution.policy, few_states=bool(ledger))
    few = np.count_nonzero(solution.visits) < _FEW_STATES
    exact = solution.ledger if plan.odds_are_exact else None
    return Counted(exact, lambda: solution.policy, few_states=bool(few))


def _counts_events_in_vain(plan: Plan) -> bool:
    """Whether it may be only the count of events that made the states too many."""
    return plan.odds_are_exact and any(step.in_loop for step in plan.steps)


def _forwards(plan: Plan, policy: Policy, history: Watched, work: int | None) -> Ledger | None:
    with suppress(TooManyStatesError):
        if plan.odds_are_exact:
            exact = Exact(min(work or MAX_WORK, MAX_WORK))
            ledger = Stepper(plan, exact, policy, history=history).play(1.0)
            return ledger if plan.odds_are_exact else None
    return None


def rough_policy(solver: Solver) -> Policy:
    """Past exact reach: whichever of a few likely policies does best in a pilot."""

    def goal(policy: Policy) -> float:
        pilot = Sampled(stream(DEFAULT_SEED, "pilot"), 0)
        return Stepper(solver.plan, pilot, policy).play(_PILOT_RUNS).mean("goal")

    return max(_likely_policies(solver), key=goal)


def _likely_policies(solver: Solver) -> Iterator[Policy]:
    """Where each member has resources of their own, a coarse model is poor at spending them."""
    kinds = {step.decision for step in solver.plan.steps}
    solved, first = list(_solved_roughly(solver)), Policy("first")
    yield from (*solved, first, Policy("random"))
    if kinds & {"spend", "reroll"}:
        yield from (replace(one, eager=True) for one in [*solved * ("choice" in kinds), first])


def _solved_roughly(solver: Solver) -> Iterator[Policy]:
    if solver.uncounted:
        yield solver.uncounted.as_policy(counts=True, everywhere=False)
    elif solver.plan.widest_state <= _MOST_ROUNDED:
        # Rounding is noise, which can make idling look a little better than getting on with it.
        rough = solver.roughened()
        yield from (rough.solve(equal=equal).policy for equal in _ROUGHLY_EQUAL)


def simulated(
    plans: Sequence[Plan],
    counts: Sequence[Counted],
    sampling: Sampling,
    *,
    streams: Sequence[str] = (),
    history: Watched = False,
) -> list[Played]:
    """Simulate each plan. Unless `streams` are named they share one, so that equal odds tie."""
    if not sampling.trials:
        return [Played(counted.ledger, None, counted.floor) for counted in counts]
    # Chunks of twice the size cost one thread a little, but leave several less to queue for.
    runs = 2 * CHUNK_RUNS if sampling.trials >= _LONG_RUN else CHUNK_RUNS
    jobs = [
        Job(
            key,
            partial(_chunk, plan, counted.policy, history, counted.few_states),
            MAX_TRIALS if counted.few_states else runs,
        )
        for plan, counted, key in zip(
            plans, counts, streams or ["adventure"] * len(plans), strict=True
        )
    ]
    sums: dict[int, Ledger] = {}
    for job, ledger in run_chunks(jobs, sampling, "runs"):
        sums[id(job)] = sums[id(job)] + ledger if id(job) in sums else ledger
    return [Played(c.ledger, sums[id(job)], c.floor) for c, job in zip(counts, jobs, strict=True)]


def _chunk(
    plan: Plan,
    policy: Policy,
    history: Watched,
    few_states: bool,
    trials: int,
    rng: np.random.Generator,
) -> Ledger:
    method = Sampled(rng, math.inf if few_states else trials / _ROWS_A_STATE)
    return Stepper(plan, method, policy, history=history, rounded=not few_states).play(trials)

"""A course counted both ways: exactly where its states are few, and by simulated runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat

import numpy as np

from teladi_sim.adventure.course import Course
from teladi_sim.adventure.ledger import Ledger
from teladi_sim.adventure.methods import MAX_WORK, Exact, Sampled, TooManyStatesError
from teladi_sim.adventure.stepper import Stepper
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.sampling import MAX_TRIALS, Sampling

CHUNK_RUNS = 1 << 17
_LONG_RUN = 16 * CHUNK_RUNS
_ROWS_A_STATE = 64  # a weighted row costs about as much as this many plain ones


@dataclass(frozen=True)
class Played:
    """The two ledgers of one course. None stands for one that was not computed."""

    exact: Ledger | None
    simulated: Ledger | None

    @property
    def best(self) -> Ledger:
        ledger = self.exact or self.simulated
        assert ledger
        return ledger


def enumerated(course: Course, *, history: bool = False, work: int = MAX_WORK) -> Ledger | None:
    """Every state with its chance, or None if that is out of reach."""
    try:
        exact = Stepper(course, Exact(work), history=history)
        return exact.play(1.0) if course.odds_are_exact else None
    except TooManyStatesError:
        return None


def simulated(
    courses: Sequence[Course],
    exact: Sequence[Ledger | None],
    sampling: Sampling,
    *,
    streams: Sequence[str] = (),
    history: bool = False,
) -> list[Played]:
    """Simulate each course. Unless `streams` are named they share one, so that equal odds tie.

    A course that has an exact ledger has few states, and takes all its runs in one table.
    """
    # Chunks of twice the size cost one thread a little, but leave several less to queue for.
    runs = 2 * CHUNK_RUNS if sampling.trials >= _LONG_RUN else CHUNK_RUNS
    jobs = [
        Job(key, partial(_chunk, course, history, bool(few)), MAX_TRIALS if few else runs)
        for course, few, key in zip(courses, exact, streams or repeat("adventure"), strict=False)
    ]
    sums: dict[int, Ledger] = {}
    for job, ledger in run_chunks(jobs, sampling, "runs"):
        sums[id(job)] = sums[id(job)] + ledger if id(job) in sums else ledger
    return [Played(known, sums.get(id(job))) for known, job in zip(exact, jobs, strict=True)]


def _chunk(
    course: Course, history: bool, few_states: bool, trials: int, rng: np.random.Generator
) -> Ledger:
    method = Sampled(rng, math.inf if few_states else trials / _ROWS_A_STATE)
    return Stepper(course, method, history=history, rounded=not few_states).play(trials)

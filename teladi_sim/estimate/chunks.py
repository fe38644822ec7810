"""Running work in seeded chunks: in parallel, in bounded memory, and in a fixed order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

import numpy as np

from teladi_sim.estimate.progress import progress_bar
from teladi_sim.estimate.sampling import Sampling, stream

T = TypeVar("T")

_QUEUED_A_WORKER = 3
_LARGER_THAN_A_BATCH = 24 << 20  # bytes


@dataclass(frozen=True)
class Job(Generic[T]):
    """Something to simulate. For a cluster, `work` must be picklable."""

    key: str
    """What is rolled. It picks the random stream."""
    work: Callable[[int, np.random.Generator], T]
    """Simulates that many trials."""
    chunk_trials: int
    """Must follow from the job alone, or results would depend on where it runs."""


def run_chunks(
    jobs: Sequence[Job[T]], sampling: Sampling, unit: str = "rolls"
) -> Iterator[tuple[Job[T], T]]:
    """Give each job `sampling.trials` trials, and yield its chunks' results in order.

    Leaving the loop early, or Ctrl-C, cancels the chunks that have not started.
    """
    trials = sampling.trials
    chunks = (
        _Chunk(job, min(job.chunk_trials, trials - done), sampling.seed, number)
        for job in jobs
        for number, done in enumerate(range(0, trials, job.chunk_trials))
    )
    single_chunk = len(jobs) == 1 and trials <= jobs[0].chunk_trials
    if sampling.executor is None and (sampling.workers == 1 or single_chunk):
        results: Iterator[tuple[_Chunk[T], T]] = ((chunk, chunk.run()) for chunk in chunks)
    else:
        results = _in_parallel(chunks, sampling)
    with progress_bar(trials * len(jobs), unit, sampling.progress) as advance:
        for chunk, result in results:
            advance(chunk.trials)
            yield chunk.job, result


@cache  # a second block would come from the heap, which numpy would then mark for huge pages
def reuse_memory() -> None:
    """Once glibc has freed a block this large, it reuses the memory of smaller arrays instead of
    asking the kernel again for every batch. That more than doubles the speed of many dice."""
    np.empty(_LARGER_THAN_A_BATCH, np.uint8)


@dataclass(frozen=True)
class _Chunk(Generic[T]):
    job: Job[T]
    trials: int
    seed: int
    number: int

    def run(self) -> T:
        reuse_memory()
        return self.job.work(self.trials, stream(self.seed, self.job.key, self.number))


def _in_parallel(chunks: Iterable[_Chunk[T]], sampling: Sampling) -> Iterator[tuple[_Chunk[T], T]]:
    queued: deque[tuple[_Chunk[T], Future[T]]] = deque()
    with ExitStack() as cleanup:
        executor = sampling.executor or cleanup.enter_context(ThreadPoolExecutor(sampling.workers))
        cleanup.callback(lambda: [future.cancel() for _, future in queued])
        for chunk in chunks:
            queued.append((chunk, executor.submit(chunk.run)))
            if len(queued) > _QUEUED_A_WORKER * sampling.workers:
                oldest, future = queued.popleft()
                yield oldest, future.result()
        while queued:
            oldest, future = queued.popleft()
            yield oldest, future.result()

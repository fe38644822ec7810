"""How much to simulate, from which seed, and where."""

import hashlib
import os
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np

from teladi_sim.inputs.errors import at
from teladi_sim.inputs.numbers import Number, as_whole

DEFAULT_TRIALS = 10_000_000
DEFAULT_SEED = 2976
MAX_TRIALS = 10**13
MAX_SEED = 2**64 - 1
MAX_WORKERS = 1024
"""Threads of our own. An executor may have many more."""
MAX_REMOTE_WORKERS = 1_000_000

_CORES = os.cpu_count() or 1


class SamplingOptions(TypedDict, total=False):
    """The keywords of every function that simulates."""

    trials: Number
    """How many rolls or runs. 0 gives the exact answer alone."""
    seed: Number
    workers: Number
    """Threads; all cores by default. With an executor, how many chunks it can run at once."""
    executor: Executor
    """Where chunks run, instead of local threads."""
    progress: bool
    """Whether a long run shows a progress bar. By default it does in a terminal."""


@dataclass(frozen=True)
class Sampling:
    trials: int
    seed: int
    workers: int
    executor: Executor | None = None
    progress: bool | None = None

    @classmethod
    def of(cls, options: SamplingOptions, default_trials: int = DEFAULT_TRIALS) -> Self:
        if unknown := options.keys() - SamplingOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        with at("trials"):
            trials = as_whole(options.get("trials", default_trials), 0, MAX_TRIALS)
        with at("seed"):
            seed = as_whole(options.get("seed", DEFAULT_SEED), 0, MAX_SEED)
        with at("workers"):
            most = MAX_WORKERS if options.get("executor") is None else MAX_REMOTE_WORKERS
            workers = as_whole(options.get("workers", _CORES), 1, most)
        return cls(trials, seed, workers, options.get("executor"), options.get("progress"))


def stream(seed: int, key: str, chunk: int = 0) -> np.random.Generator:
    """One chunk's random numbers.

    `key` says what is rolled. So a result depends neither on the number of workers nor on what
    else is in the run.
    """
    digest = int.from_bytes(hashlib.blake2b(key.encode(), digest_size=16).digest())
    sequence = np.random.SeedSequence(seed, spawn_key=(digest, chunk))
    return np.random.Generator(np.random.SFC64(sequence))

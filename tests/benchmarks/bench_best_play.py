"""Best play, `play` with no trials, beside Storm building and solving. One thread.

Each side runs in a fresh process, once its libraries are loaded and a tiny model has been solved.
Memory is how far its peak rises above its size then. Storm stops at its default precision, 1e-6.
A short solve is at the mercy of the machine, so the sides take turns, and each gives its median.
"Again" is the next solve of the same model in that process, which reads and plans it anew.
"""

import gc
import math
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from tests.benchmarks.harness import Timing
from tests.storm.shapes import by_storm, climb, delve, gauntlet

CASES = [
    (gauntlet, (9, 8, 9, 5, 13)),
    (gauntlet, (10, 10, 12, 5, 15)),
    (gauntlet, (14, 12, 15, 6, 23)),
    (gauntlet, (25, 19, 27, 7, 44)),
    (delve, (10, 10, 7, 7)),
    (delve, (12, 12, 8, 8)),
    (delve, (26, 25, 16, 17)),
    (climb, (40, 20, 14, 4)),
]
_MOST_TURNS, _ENOUGH_SECONDS = 9, 4


class _Turn(NamedTuple):
    chance: float
    states: int
    seconds: float
    memory: float
    again: float


def _ours(shape):
    import teladi_sim
    from teladi_sim.adventure.load import from_table

    return teladi_sim.play(from_table(shape.table), trials=0, progress=False)["exact"][0], 0


def _storms(shape):
    with tempfile.TemporaryDirectory() as folder:
        return by_storm(shape.prism, Path(folder))


def _peak():
    """In megabytes. Linux's own figure starts afresh in a new process, as `ru_maxrss` does not."""
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _forget_peak():
    """Even a tiny model takes Storm to a peak 16 MB above where it rests, which would hide as much
    of its growth. Only Linux can do this."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def _measured(solve, shape):
    solve(gauntlet(1, 2, 2, 1, 2))
    gc.collect()  # or the libraries' objects may be walked in the middle of a short solve
    _forget_peak()
    before, started = _peak(), time.process_time()
    chance, states = solve(shape)
    seconds, memory, started = time.process_time() - started, _peak() - before, time.process_time()
    solve(shape)
    return _Turn(chance, states, seconds, memory, time.process_time() - started)


def afresh(solve, shape):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measured, solve, shape).result()


def _medians(turns):
    return _Turn(*map(median_low, zip(*turns, strict=True)))


def against_storm(shape, sizes):
    ours, theirs = [], []
    while len(theirs) < _MOST_TURNS and sum(one.seconds for one in theirs) < _ENOUGH_SECONDS:
        ours.append(afresh(_ours, shape(*sizes)))
        theirs.append(afresh(_storms, shape(*sizes)))
    ours, theirs = _medians(ours), _medians(theirs)
    assert math.isclose(ours.chance, theirs.chance, abs_tol=1e-5), (ours, theirs)
    note = f"{theirs.again / ours.again:.1f}x again, "
    note += f"{ours.memory:,.0f} MB against {theirs.memory:,.0f} MB"
    case = f"{shape.__name__}, {theirs.states:,} states"
    return Timing(case, ours.seconds, {"Storm": theirs.seconds}, note)


def run():
    return (against_storm(shape, sizes) for shape, sizes in CASES)

"""Timing our code beside its peers, in one run."""

import time
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Timing:
    case: str
    seconds: float
    peers: dict[str, float] = field(default_factory=dict)
    note: str = ""

    def __str__(self):
        ratios = [f"{seconds / self.seconds:,.1f}x {peer}" for peer, seconds in self.peers.items()]
        details = ", ".join(filter(None, [*ratios, self.note]))
        return f"  {self.case:<58}{1000 * self.seconds:>10,.1f} ms  {details}"


def fastest(work, repeats=3):
    """The best of a few runs, after one that compiles and fills caches."""
    work()
    return min(once(work) for _ in range(repeats))


def once(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(case, ours, peers=None, note="", repeats=3):
    """Time `ours` and each of `peers`, all of which are functions of no arguments."""
    others = {name: fastest(peer, repeats) for name, peer in (peers or {}).items()}
    return Timing(case, fastest(ours, repeats), others, note)

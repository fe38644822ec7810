"""Checks, dice, negotiations, votes and the sweep, beside numpy, Numba and icepool.

Our side is always the exported function, with its input checks and its DataFrame. Peers get
whichever integers numpy draws quickest, cache-sized batches and the same bit generator.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import icepool
import numba
import numpy as np
import tomlkit

import teladi_sim
from teladi_sim.dice.exact import exact
from tests.benchmarks.harness import Timing, race

CHECKS = 200_000_000
BATCH_DICE = 1 << 18
ONE_THREAD = {"workers": 1, "progress": False}


def run():
    yield from _checks()
    yield from _pool_checks()
    yield from _expressions()
    yield from _negotiations_and_votes()
    yield from _two_workers()
    yield _memory()
    yield from _sweeps()


def _numpy_counts(totals, dice_a_trial, trials):
    """`totals(rng, n)` gives `n` results that are 0 or more."""
    rng = np.random.Generator(np.random.SFC64(1))
    batch = max(BATCH_DICE // dice_a_trial, 1 << 12)
    return [np.bincount(totals(rng, min(batch, trials - n))) for n in range(0, trials, batch)]


def _dice(rng, sides, *shape):
    """Bytes are slower to draw than 16 bits, and 16 bits slower than 32 for the largest dice."""
    return rng.integers(1, sides + 1, shape, dtype=np.uint16 if sides <= 2000 else np.uint32)


def _added(dice):
    return (
        dice[0]
        if len(dice) == 1
        else dice.sum(axis=0, dtype=np.promote_types(dice.dtype, np.uint16))
    )


def _best(count, rng, n):
    return _dice(rng, 6, count, n).max(axis=0) if count > 1 else _dice(rng, 6, n)


def _summed(count, sides, rng, n):
    return _added(_dice(rng, sides, count, n))


def _highest(dice, keep):
    if keep == len(dice) - 1:
        return _added(dice) - dice.min(axis=0)
    if keep == 1:
        return dice.max(axis=0)
    pools = dice.reshape(-1, len(dice)).astype(np.int32)  # 32 bits sort with SIMD
    pools.sort()
    return np.einsum("ij->i", pools[:, -keep:])


def _kept(count, sides, keep, rng, n):
    return _highest(_dice(rng, sides, count, n), keep)


def _compounded(count, sides, rng, n):
    dice = _dice(rng, sides, count * n)
    rolling = np.flatnonzero(dice == sides)
    while rolling.size:
        rerolls = _dice(rng, sides, rolling.size)
        dice[rolling] += rerolls
        rolling = rolling[rerolls == sides]
    return dice.reshape(count, n)


def _exploded(count, sides, rng, n):
    return _added(_compounded(count, sides, rng, n))


def _rerolled(count, rng, n):
    first, second = _dice(rng, 6, 2, count, n)
    return _added(first + (first <= 2) * (second - first))


def _successes(count, rng, n):
    return (_dice(rng, 10, count, n) >= 8).sum(axis=0, dtype=np.uint8)


def _exploding_successes(count, rng, n):
    dice = _compounded(count, 10, rng, n)
    tens = dice // 10
    return _added(tens + (dice - 10 * tens >= 8))


def _wild_die(rng, n):
    return np.maximum(_exploded(1, 8, rng, n), _exploded(1, 6, rng, n))


def _blades(count, rng, n):
    dice = _dice(rng, 6, count, n)
    sixes = (dice == 6).sum(axis=0, dtype=np.uint8)
    return (dice.max(axis=0) >= 4).view(np.uint8) + (sixes >= 1) + (sixes >= 2)


def _numba_best(count):
    """A loop compiled for this many dice: an inlined SFC64, and two dice to each of its words."""

    @numba.njit
    def counts(trials):
        u = np.uint64
        a, b, c, step = u(0x9E3779B97F4A7C15), u(0xBF58476D1CE4E5B9), u(0x94D049BB133111EB), u(1)
        faces = np.zeros((2, 6), np.int64)
        for _ in range(trials // 2):
            first = second = u(0)
            for _ in range(count):
                word = a + b + step
                step += u(1)
                a, b, c = b ^ (b >> u(11)), c + (c << u(3)), ((c << u(24)) | (c >> u(40))) + word
                first, second = max(first, word >> u(32)), max(second, word & u(0xFFFFFFFF))
            faces[0, first * u(6) >> u(32)] += 1
            faces[1, second * u(6) >> u(32)] += 1
        return faces.sum(axis=0)

    return counts


def _numba_plain(count):
    """The usual loop: an inlined SFC64, and one of its words to a die."""

    @numba.njit
    def counts(trials):
        u = np.uint64
        a, b, c, step = u(0x9E3779B97F4A7C15), u(0xBF58476D1CE4E5B9), u(0x94D049BB133111EB), u(1)
        faces = np.zeros(6, np.int64)
        for _ in range(trials):
            best = u(0)
            for _ in range(count):
                word = a + b + step
                step += u(1)
                a, b, c = b ^ (b >> u(11)), c + (c << u(3)), ((c << u(24)) | (c >> u(40))) + word
                best = max(best, (word >> u(32)) * u(6) >> u(32))
            faces[best] += 1
        return faces

    return counts


def _rate(timing, trials):
    return Timing(
        timing.case, timing.seconds, timing.peers, f"{trials / timing.seconds / 1e6:,.0f}M/s"
    )


def _checks():
    cases = {
        1: {"stat": "morale", "value": 3.4},
        2: {"stat": "piloting", "value": 3.4, "role": "Pilot"},
        5: {"stat": "engineering", "value": 5, "role": "Engineer", "repeat_repair": True},
    }
    for count, who in cases.items():
        ours = partial(teladi_sim.check, difficulty=8.5, trials=CHECKS, **who, **ONE_THREAD)
        peers = {
            "numpy": partial(_numpy_counts, partial(_best, count), count, CHECKS),
            "Numba": partial(_numba_plain(count), CHECKS),
            "Numba, two dice a word": partial(_numba_best(count), CHECKS),
        }
        yield _rate(
            race(f"check, best of {count}d6, {CHECKS:,} rolls", ours, peers, repeats=2), CHECKS
        )


EXPRESSIONS = {
    "3d6": (3, partial(_summed, 3, 6)),
    "1d20": (1, partial(_summed, 1, 20)),
    "d%": (1, partial(_summed, 1, 100)),
    "1d256": (1, partial(_summed, 1, 256)),
    "1d10000": (1, partial(_summed, 1, 10_000)),
    "2d%": (2, partial(_summed, 2, 100)),
    "3d%": (3, partial(_summed, 3, 100)),
    "5d1000": (5, partial(_summed, 5, 1000)),
    "6d10000": (6, partial(_summed, 6, 10_000)),
    "50d1000": (50, partial(_summed, 50, 1000)),
    "3d997": (3, partial(_summed, 3, 997)),
    "8d6": (8, partial(_summed, 8, 6)),
    "10d20": (10, partial(_summed, 10, 20)),
    "100d6": (100, partial(_summed, 100, 6)),
    "100d%": (100, partial(_summed, 100, 100)),
    "1000d10": (1000, partial(_summed, 1000, 10)),
    "4d6kh3+2": (4, lambda rng, n: _kept(4, 6, 3, rng, n) + 2),
    "2d20kh1": (2, partial(_kept, 2, 20, 1)),
    "10d%kh1": (10, partial(_kept, 10, 100, 1)),
    "8d20kh7": (8, partial(_kept, 8, 20, 7)),
    "20d10kh3": (20, partial(_kept, 20, 10, 3)),
    "16d%kh8": (16, partial(_kept, 16, 100, 8)),
    "30d20kh12": (30, partial(_kept, 30, 20, 12)),
    "100d20kh50": (100, partial(_kept, 100, 20, 50)),
    "1000d%kh500": (1000, partial(_kept, 1000, 100, 500)),
    "1d6!": (1, partial(_exploded, 1, 6)),
    "d%!": (1, partial(_exploded, 1, 100)),
    "5d10!": (5, partial(_exploded, 5, 10)),
    "4d6!!kh3": (4, lambda rng, n: _highest(_compounded(4, 6, rng, n), 3)),
    "{1d8!!,1d6!!}kh1": (2, _wild_die),
    "2d6ro<=2": (2, partial(_rerolled, 2)),
    "8d6ro<=2": (8, partial(_rerolled, 8)),
    "10d10>=8": (10, partial(_successes, 10)),
    "5d10x count>=8": (5, partial(_exploding_successes, 5)),
}


def _expressions():
    for dice, (count, totals) in EXPRESSIONS.items():
        trials = 10_000_000 if count <= 20 else 40_000_000 // count
        ours = partial(teladi_sim.roll, dice, trials=trials, **ONE_THREAD)
        peer = partial(_numpy_counts, totals, count, trials)
        yield _rate(race(f"roll {dice}, {trials:,} rolls", ours, {"numpy": peer}), trials)


_POOL_GAMES = {
    "Blades in the Dark": (
        "(stat)d6",
        ["count(roll == 6) >= 2", "highest(roll) == 6", "highest(roll) >= 4"],
        _blades,
    ),
    "three successes": ("(stat)d10", ["count(roll >= 8) >= 3"], _successes),
}


def _pool_checks():
    trials = 10_000_000
    for game, (dice, tests, totals) in _POOL_GAMES.items():
        outcomes = [{"name": test, "when": test, "worth": 1} for test in tests]
        check = {"dice": dice, "outcomes": [*outcomes, {"name": "miss", "worth": 0}]}
        with TemporaryDirectory() as folder:
            game_file = Path(folder, "pool.toml")
            creation = {"experience": 10, "cap": 10}
            game_file.write_text(
                tomlkit.dumps({"stats": ["grit"], "creation": creation, "check": check})
            )
            rules = teladi_sim.load_rules(game_file)
        for count in (4, 10):
            ours = partial(
                teladi_sim.check, "grit", value=count, rules=rules, trials=trials, **ONE_THREAD
            )
            peer = partial(_numpy_counts, partial(totals, count), count, trials)
            yield _rate(race(f"check, {game}, {count} dice", ours, {"numpy": peer}), trials)


def _negotiations_and_votes():
    trials = 10_000_000
    steps = np.array([0, 0, 0, 1, 1, 1, 2], np.uint8)  # by face, at Management 3

    def haggled(rng, n):
        return steps.take(_dice(rng, 6, n)) + steps.take(_dice(rng, 6, n))

    def voted(rng, n):
        lead = (_summed(5, 6, rng, n) + 9 - _summed(7, 6, rng, n)).view(np.int16)
        return np.sign(lead) + 1

    def strongest(rng, n):
        tenths = 10 * _dice(rng, 6, 12, n) + np.arange(0, 48, 4, np.uint16)[:, None]
        return np.sign((tenths[:5].max(axis=0) - tenths[5:].max(axis=0)).view(np.int16)) + 1

    highest = teladi_sim.load_rules(changes={"vote.count": "highest"})
    morale = np.arange(12) * 0.4
    cases = {
        "negotiate, a Quartermaster": (
            partial(teladi_sim.negotiate, value=3, role="Quartermaster"),
            haggled,
            2,
        ),
        "vote of 12": (partial(teladi_sim.vote, [5, 4, 3, 2, 2], [1] * 7), voted, 12),
        "vote of 12, strongest decides": (
            partial(teladi_sim.vote, morale[:5], morale[5:], rules=highest),
            strongest,
            12,
        ),
    }
    for case, (ours, totals, count) in cases.items():
        peer = partial(_numpy_counts, totals, count, trials)
        ours = partial(ours, trials=trials, **ONE_THREAD)
        yield _rate(race(f"{case}, {trials:,} rolls", ours, {"numpy": peer}), trials)


def _two_workers():
    cases = {
        "check": partial(teladi_sim.check, "morale", 6.5, value=3.4, trials=4e9),
        "roll 20d10kh3": partial(teladi_sim.roll, "20d10kh3", trials=4e7),
        "roll 1d6!": partial(teladi_sim.roll, "1d6!", trials=3e8),
        "roll d%": partial(teladi_sim.roll, "d%", trials=5e8),
        "vote of 12": partial(teladi_sim.vote, [3] * 5, [1] * 7, trials=2e8),
        "sweep": partial(teladi_sim.sweep, trials=1e8),
    }
    for case, work in cases.items():
        one, two = (partial(work, workers=workers, progress=False) for workers in (1, 2))
        yield race(f"{case}, two workers", two, {"one worker": one}, repeats=4)


_TEN_BILLION = """
import resource, time, teladi_sim
check = teladi_sim.check
started = time.perf_counter()
check("piloting", 6.5, value=3.4, role="Pilot", trials=1e10, progress=False)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def _memory():
    # A shell forks it: a child of this process would start with this process's peak.
    command = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", _TEN_BILLION]
    seconds, peak = map(float, subprocess.check_output(command).split())
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing("check, ten billion rolls, all cores", seconds, note=f"peak {megabytes:.0f} MB")


def _icepool_sweep(checks):
    """Each die is built once, and each row is one or two look-ups in its cumulative table."""
    rows = []
    for value, rolls in checks:
        total = icepool.d6.highest(rolls) * 10 + value
        for difficulty in range(101):
            success = total.probability(">", difficulty)
            failure = total.probability("<=", difficulty // 10 * 10)
            rows.append((float(success), float(1 - success - failure), float(failure)))
    return rows


def _exact_sweep():
    exact.cache_clear()
    return teladi_sim.sweep(trials=0)


def _sweeps():
    table = _exact_sweep()
    checks = [
        (round(10 * row.value), 2 if (row.role, row.stat) == ("Pilot", "piloting") else 1)
        for row in table[:: 3 * 101].itertuples()
    ]
    peer = partial(_icepool_sweep, checks)
    assert np.allclose(np.ravel(peer()), table["exact"]), "the peer computes another table"
    yield race(f"exact sweep, {len(table):,} rows", _exact_sweep, {"icepool": peer})
    yield race("sweep, 10,000,000 rolls a check", partial(teladi_sim.sweep, **ONE_THREAD))

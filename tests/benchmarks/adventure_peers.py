"""Each adventure written out by hand, as someone after speed would: in Numba, or in numpy.

The Numba loops inline their generator and have every threshold worked out beforehand. Each peer
returns the chance to win and the mean final account, and keeps less than `play` does.
"""

import numba
import numpy as np

import teladi_sim

inline = numba.njit(forceinline=True, _nrt=False)  # no reference counting in the loop

GAIN = np.array([-10, -10, 0, 0, 0, 0, 5, 5, 5, 10, 10, 10])  # by total


def _boarding(crew, **operation):
    """A whole fight is one draw here too: the ends of `won` and `beaten back`, in millionths."""
    chances = teladi_sim.board(crew, enemy_hits=2, hits=4, rounds=4, trials=0, **operation)["exact"]
    return (chances.cumsum() * 10**6).round().to_numpy(np.int64)


BRIDGE = _boarding(
    "Split Marine: boarding=1.2; Argon Engineer: boarding=1.1; Yaki Pilot: boarding=0.7",
    difficulty=5.5,
    progress_needed=7,
)
BOARDERS = _boarding(
    "Teladi Quartermaster; Terran Captain; Yaki Engineer: boarding=2.4",
    difficulty=4.5,
    progress_needed=4,
)


@inline
def die(state, sides=6):
    x = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    state[0] = x
    return 1 + np.int64(((x >> np.uint64(32)) * np.uint64(sides)) >> np.uint64(32))


@inline
def best_of(state, rolls):
    best = 0
    for _ in range(rolls):
        best = max(best, die(state))
    return best


@inline
def haggled(state, management):
    return GAIN[die(state) + management] + GAIN[die(state) + management]


@inline
def retried(state, credits, partial_at, partial, failure, rolls=1):
    """A check that is made again after a failure. Returns the account and the last die."""
    while True:
        roll = best_of(state, rolls)
        if roll >= partial_at:
            return credits - partial * (roll == partial_at), roll
        credits -= failure
        if credits < 0:
            return credits, roll


@inline
def courier(state):
    price = 1000 - 10 * haggled(state, 3)
    units = min(300, 300_000 // price)
    credits, roll = retried(state, 300_000 - units * price, 3, 2000, 8000)
    if credits < 0:
        return 0, credits
    if die(state) < 4:
        credits -= 5000
        if credits < 0 or best_of(state, 3 if roll > 3 else 1) < 4:
            return 0, credits
    credits += units * (1100 + 11 * haggled(state, 3))
    roll = die(state)
    return 1, credits + (15_000 if roll > 4 else 12_000 if roll == 4 else 10_000)


@inline
def salt_and_scripture(state):
    credits = 60_000
    roll = die(state)
    if roll == 3:
        credits -= 2000
    elif roll < 3:
        roll = die(state)
        credits -= 8000 if roll == 2 else 4000
        if roll == 1:
            return 0, credits
    credits -= 400 * (100 - haggled(state, 4))
    met = die(state, 8)
    if met == 4:
        credits -= 2000
    elif met > 4:
        roll = best_of(state, 2)
        if roll == 4:
            credits -= 2000
        elif roll < 4:
            credits, _ = retried(state, credits - 6000, 3, 2000, 8000)
    if credits < 0 or die(state) < 2:
        return 0, credits
    credits += 600 * (100 + haggled(state, 4))
    roll = die(state)
    credits += 20_000 if roll > 4 else 14_000 if roll == 4 else 10_000
    return 1, credits - (6000 if die(state) + 4 >= die(state) + die(state) else 24_000)


@inline
def the_silent_freighter(state):
    credits = 20_000
    credits, _ = retried(state, credits, 3, 2000, 6000, 2)
    if credits < 0:
        return 0, credits
    met = die(state, 4)
    if met == 2:
        roll = die(state)
        credits -= 4000 * (roll == 4)
        met += roll < 4
    while met > 2 and credits >= 0:
        fight = die(state, 10**6)
        if fight <= BRIDGE[0]:
            break
        if fight <= BRIDGE[1]:
            return 0, credits
        credits -= 6000
    if credits < 0:
        return 0, credits
    credits, roll = retried(state, credits, 3, 2000, 4000)
    if credits < 0:
        return 0, credits
    roll = best_of(state, 3 if roll > 3 else 1)
    credits -= 4000 * (roll == 3)
    if roll < 3 or credits < 0:
        return 0, credits
    credits += 40_000 if die(state) > 4 else 30_000
    return 1, credits - (credits + 1) // 2 // 3 * 3


@inline
def the_long_way_round(state):
    """Without the personal trades, which do not touch the company account."""
    credits = 30_000 - 200 * (100 - haggled(state, 3))
    credits, _ = retried(state, credits, 3, 0, 3000)
    if credits < 0:
        return 0, credits
    met = die(state, 5)
    if met < 3:
        roll = die(state)
        credits -= 6000 if roll < 3 else 2000 if roll == 3 else 0
    elif met == 5:
        credits += 3000
    else:
        fight = die(state, 10**6)
        if BOARDERS[0] < fight <= BOARDERS[1]:
            return 0, credits
        credits -= 5000 * (fight > BOARDERS[1])
    if credits >= 0:
        credits -= 1000 * (die(state) == 1)
    if credits < 0:
        return 0, credits
    return 1, credits + 400 * (100 + haggled(state, 3))


def in_numba(one_run):
    @numba.njit
    def loop(runs):
        state, wins, total = np.full(1, 2976, np.uint64), 0, 0
        for _ in range(runs):
            won, credits = one_run(state)
            wins += won
            total += credits
        return wins / runs, total / runs

    return loop


def ring_in_numpy(runs, chunk=1 << 16):
    rng, wins, total = np.random.Generator(np.random.SFC64(0)), 0, 0
    for done in range(0, runs, chunk):
        credits = np.full(min(chunk, runs - done), 40_000)
        repaired = np.zeros(credits.size, bool)
        for trip in range(24):
            credits, repaired, debts = _round_trip(rng, credits, repaired, trip)
            total += debts
        wins += credits.size
        total += credits.sum()
    return wins / runs, total / runs


def _round_trip(rng, credits, repaired, trip):
    """Stats are in tenths, and each trip adds one."""

    def dice(count=1, size=credits.size):
        return rng.integers(1, 7, (count, size), np.uint8)

    def cost(stat, difficulty, *by_outcome):
        totals = 10 * np.arange(7) + stat
        return np.select([totals > difficulty, totals > difficulty // 10 * 10], *by_outcome)

    gain = GAIN[(26 + trip) // 10 :]
    for bought, sold, most in ((83, 87, 1500), (209, 221, 200)):
        price = bought * (100 - gain.take(dice(2)).sum(axis=0))
        units = np.minimum(credits * 100 // price, most)
        credits = credits - (units * price + 50) // 100
        credits += (units * sold * (100 + gain.take(dice(2)).sum(axis=0)) + 50) // 100
    met = rng.integers(0, 10, credits.size, np.uint8)
    credits += 2500 * (met == 5)
    chased = np.flatnonzero(met >= 8)
    lost = cost(24 + trip, 76, [0, 3100], 11_300).take(dice(2, chased.size).max(axis=0))
    credits[chased] -= lost
    hit = chased[(lost == 11_300) & (credits[chased] >= 0)]
    broken = np.concatenate([np.flatnonzero((met == 6) | (met == 7)), hit])
    rolls = dice((27 + trip) // 10, broken.size)
    roll = np.where(repaired[broken], rolls.max(axis=0), rolls[0])
    bill = cost(27 + trip, 68, [0, 1700], 6900).take(roll)
    credits[broken] -= bill
    repaired[broken] |= bill == 0
    credits -= cost(14, 45, [6500, 7500], 8500).take(dice()[0]) * (credits >= 0)
    debts = 0
    if not (solvent := credits >= 0).all():
        debts, credits, repaired = credits[~solvent].sum(), credits[solvent], repaired[solvent]
    votes = dice(3, credits.size)
    share = np.where(votes[0] >= votes[1] + votes[2], 5, 15)  # Morale 1.4 against 0.6
    return credits - (credits * share + 50) // 100 // 3 * 3, repaired, debts

"""Keeping the highest or the lowest dice of many pools at once."""

import numpy as np

from teladi_sim.dice.rolls import Array, Keep

_MOST_RANKED = 8  # to keep more dice than this, sorting is quicker than ranking one by one


def kept_sum(dice: Array, pool: Keep) -> Array:
    """Deal the dice into pools, along whichever axis is quicker, and add up those kept."""
    dropped = pool.count - pool.keep
    if min(pool.keep, dropped) > _MOST_RANKED:
        ranked = dice.reshape(-1, pool.count).astype(np.int32)  # 32 bits sort with SIMD
        ranked.sort()
        return np.einsum("ij->i", ranked[:, dropped:] if pool.highest else ranked[:, : pool.keep])
    dice = dice.reshape(pool.count, -1)
    if dropped < pool.keep:
        everything = dice.sum(axis=0, dtype=np.int32)
        return everything - _extreme_sum(dice, dropped, highest=not pool.highest)
    return _extreme_sum(dice, pool.keep, highest=pool.highest)


def _extreme_sum(dice: Array, keep: int, *, highest: bool) -> Array:
    better, worse = (np.maximum, np.minimum) if highest else (np.minimum, np.maximum)
    best: list[Array] = []
    for die in dice:
        for rank, holder in enumerate(best):
            best[rank], die = better(holder, die), worse(holder, die)
        if len(best) < keep:
            best.append(die)
    return np.array(best).sum(axis=0, dtype=np.int32)

"""Reading and judging the table of an estimate."""

import pytest

from teladi_sim.estimate.intervals import disagreements


def exact_chances(result):
    """By the first column, leaving out what cannot happen."""
    return {key: p for key, p in zip(result.iloc[:, 0], result["exact"], strict=True) if p}


def approx(chances):
    """Fractions, as `exact_chances` should give them."""
    floats = {
        key if isinstance(key, str) else float(key): float(p) for key, p in chances.items() if p
    }
    return pytest.approx(floats, rel=1e-12, abs=1e-15)


def agrees(result):
    """Whether luck explains every gap between simulated and exact."""
    columns = result[["exact", "simulated", "trials"]]
    assert columns.notna().all(axis=None)
    return not disagreements(*columns.to_numpy().T).any()

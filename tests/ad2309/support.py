"""What the AD 2309 tests share."""

import pytest
from hypothesis import strategies as st

from teladi_sim import load_rules
from teladi_sim.estimate.intervals import disagreements

RULES = load_rules("ad-2309")

ratings = st.integers(-15, 15)
stress_levels = st.sampled_from(list(RULES.stress))
weapons = st.sampled_from(list(RULES.weapons))
locations = st.sampled_from(list(RULES.body))


def exact(analysis, *arguments, **keywords):
    """The exact chance of each outcome that can come up."""
    result = analysis(*arguments, trials=0, **keywords)
    return {name: p for name, p in result.groupby("outcome")["exact"].sum().items() if p}


def close_to(chances):
    return pytest.approx({name: float(p) for name, p in chances.items() if p}, abs=1e-12)


def agrees(result):
    return not disagreements(
        *(result[k].to_numpy() for k in ("exact", "simulated", "trials"))
    ).any()

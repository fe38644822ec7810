"""Adventures for the tests: small ones by hand, and generated ones."""

from pathlib import Path

from hypothesis import strategies as st

import teladi_sim
from teladi_sim.adventure.model import Adventure
from teladi_sim.inputs.model import validate
from tests.adventure.reference import FACTIONS, OUTCOMES, ROLES, STATS

COURIER = Path(__file__).with_name("courier.toml")
SHORT = ("salt-and-scripture", "the-long-way-round", "the-silent-freighter")
CAMPAIGN = "a-year-on-the-ring"

ANN = {"name": "Ann", "faction": "Argon", "role": "Captain"}
"""Morale 1, and too poor a negotiator to try."""
BO = {"name": "Bo", "faction": "Boron", "role": "Quartermaster", "xp": {"management": 2}}


def table_of(*events, **keys):
    numbered = [{"id": f"e{number}"} | event for number, event in enumerate(events, 1)]
    return {"name": "Test", "crew": [ANN], "events": numbered} | keys


def adventure(*events, **keys):
    return validate(Adventure, table_of(*events, **keys))


def check(difficulty=3, stat="piloting", **keys):
    """For Ann, an even chance by default."""
    return {"kind": "check", "stat": stat, "difficulty": difficulty, **keys}


def trade(price, **keys):
    return {"kind": "trade", "price": price, **keys}


def measures(adventure, column="exact", **keywords):
    keywords = {"trials": 0} | keywords if column == "exact" else keywords
    return teladi_sim.play(adventure, **keywords).set_index("measure")[column]


def _tenths(low, high):
    return st.integers(10 * low, 10 * high).map(lambda tenths: tenths / 10)


def _table(required, **optional):
    strategies = {
        k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in required.items()
    }
    return st.fixed_dictionaries(strategies, optional=optional)


def _event(ids, names):
    way, who = st.sampled_from([*ids, "won", "lost"]), st.sampled_from(names)
    effect = {"credits": st.integers(-400, 200), "next": way}
    outcome = _table({}, **effect)
    rolled = {"stat": st.sampled_from(STATS), "difficulty": _tenths(3, 8)}
    outcomes = dict.fromkeys(OUTCOMES, outcome)
    deal = {"price": st.sampled_from([7, 12.5, 33])}
    units, ware = st.integers(1, 30), st.sampled_from(["ore", "ice"])
    size = st.one_of(_table({"amount": st.integers(0, 900)}), _table({"share": _tenths(0, 1)}))
    sides = [names[:1], names[1:]] if names[1:] else [names]
    fight = {"progress": st.integers(1, 4), "enemy_hits": 1, "hits": 1, "rounds": st.integers(1, 3)}
    repair = {"stat": "engineering", "repair": st.sampled_from(["hull", "drive"])}
    return st.one_of(
        _table({"kind": "check", **rolled}, who=who, next=way, **outcomes),
        _table({"kind": "check", **rolled, **repair}, **outcomes),
        _table({"kind": "contract", **rolled, "reward": 101, "ask": st.integers(0, 400)}, who=who),
        *(
            _table({"kind": kind, side: ware, **deal, **owner}, units=units)
            for side in ("buy", "sell")
            for kind, owner in (("trade", {}), ("personal-trade", {"who": who}))
        ),
        _table(
            {
                "kind": "encounter",
                "table": st.lists(_table({"weight": units}, **effect), min_size=1, max_size=3),
            }
        ),
        _table(
            {"kind": "boarding", "difficulty": _tenths(3, 8), **fight},
            party=st.just(names[-1:]),
            success=outcome,
            failure=outcome,
            out_of_time=outcome,
        ),
        st.tuples(*[size] * len(sides)).map(
            lambda sizes: {
                "kind": "payout",
                "proposals": [s | {"voters": side} for s, side in zip(sizes, sides, strict=True)],
            }
        ),
    )


@st.composite
def _events(draw, names, most):
    ids = [f"e{number}" for number in range(draw(st.integers(2, most)))]
    kinds = _event(ids, names)
    events = [draw(kinds) | {"id": id_} for id_ in ids]
    for event in [event for event in events if "sell" in event]:
        purchase = {key: value for key, value in event.items() if key not in ("sell", "units")}
        events.insert(0, purchase | {"id": f"for-{event['id']}", "buy": event["sell"], "price": 9})
    return events


@st.composite
def tables(draw):
    """A valid adventure or campaign, short enough for every run of it to be listed."""
    names = ["A", "B", "C"][: draw(st.integers(1, 3))]
    stats = st.sampled_from(STATS)
    member = {
        "faction": st.sampled_from(list(FACTIONS)),
        "role": st.sampled_from(list(ROLES)),
        "xp": st.fixed_dictionaries(dict.fromkeys(STATS[1:4], _tenths(0, 1))),
        "credits": st.integers(0, 200),
        "learns": st.lists(stats, max_size=1),
    }
    crew = [draw(_table(member)) | {"name": name} for name in names]
    top = {"name": "Generated", "credits": st.integers(0, 1000)}
    table = draw(_table(top, capacity=st.integers(0, 40))) | {"crew": crew}
    if draw(st.booleans()):
        return table | {"events": draw(_events(names, 4)), "max_events": draw(st.integers(3, 5))}
    part = {"name": "Leg", "repeat": 2, "experience": draw(_tenths(0, 4))}
    return table | {"adventures": [part | {"events": draw(_events(names, 2))}], "max_events": 3}

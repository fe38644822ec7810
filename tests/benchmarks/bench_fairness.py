"""Fairness and what rests on it, each from cold, against its goal where it has one."""

from functools import partial

import teladi_sim
from teladi_sim.balance.strength import measure
from teladi_sim.balance.strength.generated import stock
from teladi_sim.balance.strength.search import check_demand
from teladi_sim.inputs.files import DATA
from tests.benchmarks.harness import Timing, once
from tests.large import large_rules

ON_THE_DRAFT = {"fairness": 2, "verdict": 2, "rebalance": 10} | dict.fromkeys(
    ["builds", "factions", "mixes", "crews", "abilities", "next_experience", "growth"]
)


def cold(case, work, goal=None):
    measure._measure.cache_clear()
    check_demand._table.cache_clear()
    stock.shared_stock.cache_clear()
    return Timing(case, once(work), note=f"goal: {goal} s" if goal else "")


def edit(rules):
    """What a notebook asks when a slider moves."""
    edited = rules.changed({"factions.Argon.engineering": 1})
    teladi_sim.fairness(rules=edited), teladi_sim.builds(rules=edited)


def run():
    draft, large = teladi_sim.load_rules(), large_rules()
    teladi_sim.verdict(rules=draft)  # for its imports
    for name, goal in ON_THE_DRAFT.items():
        yield cold(f"{name}, draft", partial(getattr(teladi_sim, name), rules=draft), goal)
    yield cold("an edit: fairness and builds, draft", partial(edit, draft), 0.5)
    for name, goal in (("fairness", 30), ("builds", None), ("verdict", None)):
        work = partial(getattr(teladi_sim, name), rules=large)
        yield cold(f"{name}, 40 factions, 20 roles, 10 stats", work, goal)
    for template in ("2d6", "pool", "d20"):
        rules = teladi_sim.load_rules(DATA / "templates" / template / "my-game.toml")
        for name in ("fairness", "verdict"):
            work = partial(getattr(teladi_sim, name), rules=rules)
            yield cold(f"{name}, {template} template, with limited abilities", work)
        each = rules.changed(
            {f"resources.{n}": {"start": 2, "each": True} for n in rules.resources}
        )
        work = partial(teladi_sim.verdict, rules=each)
        yield cold(f"verdict, {template} template, with a resource for each member", work)
    yield cold("fairness in the-derelict", partial(teladi_sim.fairness, adventure="the-derelict"))

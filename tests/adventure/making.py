"""Games and adventures for the tests, small enough to work out by hand."""

import tempfile
from pathlib import Path

import tomlkit
from hypothesis import strategies as st

import teladi_sim
from teladi_sim.adventure.load import prepared
from teladi_sim.adventure.model import Adventure
from teladi_sim.inputs.model import validate
from tests.adventure.generating import DRAFT, on_the_draft

COURIER = Path(__file__).with_name("courier.toml")
SHORT = ("salt-and-scripture", "the-long-way-round", "the-silent-freighter")
CAMPAIGN = "a-year-on-the-ring"

ANN = {"name": "Ann", "faction": "Argon", "role": "Captain"}
"""Morale 1, and too poor a negotiator to try."""
BO = {"name": "Bo", "faction": "Boron", "role": "Quartermaster", "xp": {"management": 2}}
LOSE = {"failure": {"next": "lost"}}


def table_of(*events, **keys):
    numbered = [{"id": f"e{number}"} | event for number, event in enumerate(events, 1)]
    return {"name": "Test", "crew": [ANN], "events": numbered} | keys


def adventure(*events, **keys):
    return validate(Adventure, table_of(*events, **keys))


def plan_of(source):
    read, planner = prepared(source, None)
    return planner.plan(read)


def choice(**options):
    return {"kind": "choice", "options": [{"name": name} | one for name, one in options.items()]}


def effect(**changes):
    return {"kind": "effect", "effect": changes}


def check(difficulty=3, stat="piloting", **keys):
    """For Ann, an even chance by default."""
    return {"kind": "check", "stat": stat, "difficulty": difficulty, **keys}


def trade(price, **keys):
    return {"kind": "trade", "price": price, **keys}


def measures(adventure, column="exact", **keywords):
    keywords = {"trials": 0} | keywords if column == "exact" else keywords
    return teladi_sim.play(adventure, **keywords).set_index("measure")[column]


def tables():
    """Generated adventures and campaigns for Teladi Gain, as the tables of their files."""
    return st.integers(0, 10**6).map(on_the_draft)


def loaded(game, table):
    """An adventure with its rules, each read from a file as a user's would be."""
    with tempfile.TemporaryDirectory() as folder:
        rules, file = Path(folder, "game.toml"), Path(folder, "adventure.toml")
        file.write_text(tomlkit.dumps(table))
        if game is not DRAFT:
            rules.write_text(tomlkit.dumps(game))
        return teladi_sim.load_adventure(file, rules=None if game is DRAFT else rules)


TWO_GATES = adventure(check(2, **LOSE), check(4, **LOSE), check(3))
"""Won 4/6 x 2/6 of the time."""

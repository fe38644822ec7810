"""The search against trying every crew, and against any change of names and order."""

import json
import random
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import teladi_sim
from teladi_sim.balance.strength import measure as measuring
from teladi_sim.balance.strength.generated.trial import Generated
from teladi_sim.balance.strength.measure import measured
from teladi_sim.balance.strength.search.search import Search
from teladi_sim.inputs.files import DATA
from tests.large import large_rules
from tests.strength import oracle
from tests.strength.games import STATS, game, roles_for_each, seeded_game
from tests.strength.planted import shortfall


@pytest.fixture
def searching(monkeypatch):
    """Small games too are searched, instead of being played in full."""
    monkeypatch.setattr(Search, "every_crew", None)
    measuring._measure.cache_clear()
    yield
    measuring._measure.cache_clear()


@pytest.mark.parametrize(
    ("seed", "limited"), [*((n, False) for n in (2, 6, 22, 26, 38)), (0, True), (4, True)]
)
def test_the_search_finds_what_trying_every_crew_does(seed, limited):
    assert shortfall(seed, limited=limited) == 0


@pytest.mark.usefixtures("searching")
@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_that_of_a_separate_brute_force(seed):
    rng = random.Random(seed)
    table = {
        "stats": STATS,
        "creation": {"experience": 2, "cap": 4, "step": 1},
        "roles": roles_for_each(STATS)
        | {"Ace": {"abilities": [{"name": "Ace", "stat": "wits", "rolls": 2}]}},
        "factions": {name: {stat: rng.randint(-4, 3) / 2 for stat in STATS} for name in "AB"},
    }
    best, losses = oracle.fairness(table)
    result = teladi_sim.fairness(rules=game(**table))
    assert result["best"].tolist() == pytest.approx([best] * 6, abs=0.005)  # sized to a hundredth
    assert result[["ban", "insist"]].to_numpy() == pytest.approx(
        np.array([*losses.values()]), abs=0.001
    )


def disguised(rules, names, seed):
    """With these names changed, and the stats, factions and roles in another order."""
    text, rng = json.dumps(rules.as_table() | {"assumed": {}}), random.Random(seed)
    for old, new in names.items():
        text = text.replace(f'"{old}"', f'"{new}"')
    table = json.loads(text)
    rng.shuffle(table["stats"])
    for key in ("factions", "roles"):
        table[key] = dict(rng.sample(list(table[key].items()), len(table[key])))
    return type(rules).standalone(table)


@pytest.mark.parametrize("seed", range(2))
def test_names_and_order_change_no_figure_of_the_draft(seed):
    draft = teladi_sim.load_rules()
    names = {"Yaki": "Aardvark", "Captain": "Zed", "morale": "zeal", "piloting": "aim"}
    first, second = (measured(rules) for rules in (draft, disguised(draft, names, seed)))
    assert {names.get(s.name, s.name): s[2:] for s in first.standings} == {
        s.name: s[2:] for s in second.standings
    }
    assert sorted(first.strengths()) == sorted(second.strengths())


@pytest.mark.usefixtures("searching")
def test_nor_of_a_game_with_limited_abilities():
    rules, names = seeded_game(7, stats=3, experience=2), {"Role 0": "Zed", "dark": "bright"}
    first, second = (measured(one) for one in (rules, disguised(rules, names, 1)))
    assert {names.get(s.name, s.name): s[2:] for s in first.standings} == {
        s.name: s[2:] for s in second.standings
    }


def test_another_process_gives_the_same_figures():
    rules = seeded_game(2)
    here = measured(rules).standings
    measuring._measure.cache_clear()
    with ProcessPoolExecutor(1) as executor:
        assert measured(rules, sampling={"executor": executor}).standings == here


def test_one_strong_faction_is_found_among_eight_hundred_builds():
    plain = {"creation.step": 1, "mixes.even.difficulties": [{"from": 4, "to": 8}]}
    rules = large_rules(plain | {"factions.Faction 3": {"stealth": 3, "science": 3, "gunnery": 3}})
    strongest = max(measured(rules).standings, key=lambda one: one.ban)
    assert (strongest.name, strongest.verdict) == ("Faction 3", "overpowered")


def test_where_plays_are_costly_an_option_that_may_be_accused_gets_a_closer_look(monkeypatch):
    """The score's favourites alone put one of these bans 1.5 points too high."""
    template = teladi_sim.load_rules(DATA / "templates" / "2d6" / "my-game.toml")
    rules = template.changed({"resources.luck": {"start": 1, "each": True}})
    costly = measured(rules, crew_size=5)
    assert costly.trial.is_costly
    monkeypatch.setattr(Generated, "is_costly", False)
    thorough = measured(rules.changed({"name": "Again"}), crew_size=5, like=costly)
    assert [one.ban for one in costly.standings] == pytest.approx(
        [one.ban for one in thorough.standings], abs=0.005
    )

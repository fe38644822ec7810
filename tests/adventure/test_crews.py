"""Crews that share a graph get the chances that they would get alone."""

import pickle
import random

import pytest

from teladi_sim.adventure.crews import Crews
from teladi_sim.adventure.exploring.explorer import Explorer
from teladi_sim.adventure.load import load_adventure, prepared
from teladi_sim.adventure.plan import Planner
from teladi_sim.adventure.solver import Solver
from teladi_sim.game.character import Character, all_builds, with_experience
from teladi_sim.game.loading import game_rules
from tests.adventure.generating import generated
from tests.adventure.known import TABLES
from tests.adventure.making import loaded

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing leads to")


def some_crews(rules, seats, count):
    """Of few builds, so that layouts recur, and with stats from hopeless to certain."""
    rng = random.Random(count)
    builds = [with_experience(rules, build, {}) for build in all_builds(rules)]
    builds = rng.sample(builds, min(len(builds), 2))

    def member():
        one = rng.choice(builds)
        stats = {stat: value + rng.choice([0, 0, 1, 2, 4]) for stat, value in one.stats.items()}
        return Character(one.build, stats, one.abilities)

    return [[member() for _ in range(seats)] for _ in range(count)]


def assert_as_alone(source, count):
    adventure, planner = prepared(source, None)
    together = Crews(adventure)
    for crew in some_crews(planner.rules, len(adventure.crew), count):
        alone = Solver(planner.plan(adventure, characters=crew), False).solve(to_win=True)
        assert together.won(planner, crew) == pytest.approx(alone.won, abs=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_generated_adventures(seed):
    assert_as_alone(loaded(*generated(seed)), 4)


@pytest.mark.parametrize("name", TABLES)
def test_known_adventures(name):
    assert_as_alone(loaded(*TABLES[name]), 8)


@pytest.mark.parametrize("name", ["the-derelict", "the-salt-road"])
def test_boardings_and_trades(name):
    assert_as_alone(name, 8)


def test_a_graph_is_explored_once_and_is_not_sent_to_workers(monkeypatch):
    rules, adventure, explored = game_rules(None), load_adventure("the-derelict"), []
    explore = Explorer.explore
    monkeypatch.setattr(Explorer, "explore", lambda self: explored.append(self) or explore(self))
    crews = Crews(adventure)
    size = len(pickle.dumps(crews))
    chances = {crews.won(Planner(rules), crew) for crew in some_crews(rules, 3, 6)}
    assert (len(chances), len(explored)) == (6, 1)
    assert len(pickle.dumps(crews)) < 2 * size

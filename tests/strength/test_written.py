"""Fairness in a designer's own adventures."""

from itertools import product

import pytest

import teladi_sim
from teladi_sim.adventure.load import from_table
from teladi_sim.balance.strength import written
from teladi_sim.balance.strength.fairness import where_it_holds
from teladi_sim.balance.strength.measure import measured
from tests.strength.games import STATS, game, roles_for_each

HEIST = game(
    stats=["nerve", "hands", "wits"],
    creation={"experience": 3, "cap": 3, "step": 1},
    mixes={"even": {}},
    resources={"luck": 2},
    check={
        "dice": "(stat if stat > 0 else 2)d6",
        "let": {"die": "highest(roll) if stat > 0 else lowest(roll)"},
        "outcomes": [
            {"name": "critical", "when": "stat > 0 and count(roll == 6) >= 2", "worth": 1.5},
            {"name": "clean", "when": "die == 6", "worth": 1},
            {"name": "messy", "when": "die >= 4", "worth": 0.5},
            {"name": "botched", "worth": 0},
        ],
    },
    checks={
        "contest": {
            "dice": {"ours": "1d6", "theirs": "1d6"},
            "outcomes": [
                {"name": "success", "when": "ours + stat > theirs + difficulty", "worth": 1},
                {"name": "failure", "worth": 0},
            ],
        }
    },
    abilities=[{"name": "Push", "bonus": 1, "cost": {"luck": 1}}],
    roles={
        "Cracker": {
            "bonus": {"hands": 1},
            "abilities": [{"name": "Ear", "tag": "lock", "rolls": 2}],
        },
        "Lookout": {
            "bonus": {"wits": 1},
            "abilities": [{"name": "Wait", "helps": "others", "reroll": True, "uses": 1}],
        },
        "Bruiser": {
            "bonus": {"nerve": 1},
            "abilities": [{"name": "Grit", "stat": "nerve", "when": "luck == 0", "bonus": 1}],
        },
    },
)
NOISY = {"kind": "check", "partial": {"alarm": 1}, "failure": {"alarm": 2}}
VAULT = {
    "name": "The vault",
    "lose_when": "alarm >= 4",
    "resources": {"alarm": {"start": 0, "max": 4}},
    "crew": [{"name": "Fen", "role": "Cracker"}, {"name": "Ode", "role": "Lookout"}],
    "events": [
        {
            "id": "in",
            "kind": "choice",
            "options": [{"name": "roof", "next": "roof"}, {"name": "desk"}],
        },
        NOISY
        | {
            "id": "bluff",
            "check": "contest",
            "stat": "nerve",
            "difficulty": "1 + alarm",
            "next": "cameras",
        },
        NOISY | {"id": "roof", "stat": "hands", "who": "Ode"},
        NOISY | {"id": "cameras", "stat": "wits", "critical": {"alarm": -1}},
        NOISY
        | {
            "id": "safe",
            "stat": "hands",
            "tags": ["lock"],
            "failure": {"alarm": 1, "next": "safe"},
        },
        NOISY | {"id": "guard", "when": "alarm >= 2", "stat": "nerve", "who": "Fen"},
    ],
}
RULES = game(roles=roles_for_each(STATS, 2), creation={"experience": 0, "cap": 4, "step": 1})


def gates(*checks, crew="AB", name="Gates"):
    """Each check, given as (stat, who), must succeed."""
    lost = {"partial": {"next": "lost"}, "failure": {"next": "lost"}}
    events = [
        {
            "id": str(n),
            "kind": "check",
            "stat": stat,
            "difficulty": 3,
            **lost,
            **({"who": who} if who else {}),
        }
        for n, (stat, who) in enumerate(checks)
    ]
    return from_table(
        {"name": name, "crew": [{"name": one, "role": "Grace"} for one in crew], "events": events}
    )


def test_the_known_values_of_the_vault():
    table = teladi_sim.fairness(adventure=from_table(VAULT), rules=HEIST)
    assert table["best"].tolist() == pytest.approx([0.952947] * 3, abs=1e-6)
    assert table["ban"].tolist() == pytest.approx([0, 0.092633, 0], abs=1e-6)
    assert table["insist"].tolist() == pytest.approx([0.004799, 0, 0.024295], abs=1e-6)
    assert table["verdict"].tolist() == ["fair", "overpowered", "fair"]


@pytest.mark.parametrize(("tolerance", "is_in_doubt"), [(0.5, False), (0.105, True)])
def test_every_crew_is_played_only_to_settle_a_doubt(monkeypatch, tolerance, is_in_doubt):
    """The best crew passes 5 times in 6 and then 4. Without a Might, it passes 4 and then 4."""
    monkeypatch.setattr(written.Written, "plays", 90)
    rules = game(
        roles=roles_for_each(STATS[:1]) | {"Plain": {}, "Slow": {"bonus": {"grace": -1}}},
        creation={"experience": 1, "cap": 4, "step": 1},
        strength={"tolerance": tolerance},
    )
    measure = measured(rules, adventures=gates(("might", "A"), ("wits", "B")))
    assert measure.standings[0].ban == pytest.approx(1 / 6 * 4 / 6)
    assert (len(measure.search.played) == 81) == is_in_doubt
    assert measure.standings[0].verdict == ("overpowered" if is_in_doubt else "fair")


def test_a_files_crew_gives_only_the_seats():
    rules = game(roles={"Strong": {"bonus": {"might": 1}}}, creation={"experience": 0, "cap": 4})
    assert teladi_sim.fairness(adventure=gates(("might", "A")), rules=rules)["best"][
        0
    ] == pytest.approx(4 / 6)
    with pytest.raises(teladi_sim.InputError, match=r"events.*unknown stat 'luck'"):
        teladi_sim.fairness(adventure=gates(("luck", "A")), rules=rules)


def test_past_exact_reach_a_chance_is_a_floor_and_a_near_thing_is_undecided(monkeypatch):
    monkeypatch.setattr(written, "_MOST_STATES", 1)
    monkeypatch.setattr(written, "RUNS", 500)
    rules = RULES.changed({"strength.tolerance": "33%"})
    table = teladi_sim.fairness(adventure=gates(("might", "A"), crew="A", name="Far"), rules=rules)
    assert table["best"][0] == pytest.approx(5 / 6, abs=4 * 0.5 / 500**0.5)
    assert table["verdict"][0] == "undecided"
    assert "floor" in " ".join(table.about.notes)


def test_a_named_seat_must_make_its_own_checks():
    # A specialist beats 3 five times in six, and anybody else half the time.
    shared, named = (gates(("might", who), ("wits", who)) for who in (None, "A"))
    best = [teladi_sim.fairness(adventure=one, rules=RULES)["best"][0] for one in (shared, named)]
    assert best == pytest.approx([25 / 36, 5 / 12])


@pytest.mark.parametrize("crew", ["AB", "BA", "A"])
def test_one_crew_is_made_for_several_adventures_and_keeps_its_seats(crew):
    both = [gates(("might", "A")), gates(("wits", "A"), crew=crew, name="Other")]
    assert teladi_sim.fairness(adventure=both, rules=RULES)["best"][0] == pytest.approx(
        (5 / 6 + 1 / 2) / 2
    )


def test_a_search_finds_the_best_of_too_many_crews_to_play():
    rules = RULES.changed({"creation": {"experience": 1, "step": 0.1}, "check.partial": 0})
    checks = [("might", "A"), ("might", "A"), ("wits", "A"), ("grace", None), ("wits", "B")]
    table = teladi_sim.fairness(adventure=gates(*checks), rules=rules)

    def chance(roles):
        """A tenth in each stat is worth a whole point here, and everybody can afford that."""
        odds = [{s: 1 if role == s else 4 / 6 for s in STATS} for role in roles]
        first, second = odds
        return first["might"] ** 2 * first["wits"] * max(o["grace"] for o in odds) * second["wits"]

    crews = list(product(STATS, repeat=2))
    best = max(map(chance, crews))
    bans = [best - max(chance(crew) for crew in crews if stat not in crew) for stat in STATS]
    assert table["best"][0] == pytest.approx(best)
    assert table["ban"].tolist() == pytest.approx(bans)


def test_the_verdict_says_where_it_holds():
    table = where_it_holds(RULES, gates(("might", None), ("might", None)))
    assert list(dict.fromkeys(table["setting"])) == [
        "Gates",
        *(f"crew of {n}" for n in (3, 4, 5)),
    ]
    assert table.about.headline.startswith("In Gates, Might is overpowered")


def test_builds_in_play_sets_a_written_adventure_beside_the_generated_one():
    table = teladi_sim.builds_in_play(gates(("might", "A"), crew="A"), rules=RULES).set_index(
        "role"
    )
    assert table["exact"].to_dict() == pytest.approx(
        {"Might": 5 / 6, "Wits": 1 / 2, "Grace": 1 / 2}
    )
    assert table["rank_in_play"]["Might"] == 1
    with pytest.raises(teladi_sim.InputError, match="name one"):
        teladi_sim.builds_in_play(rules=RULES)


def test_an_adventure_has_its_own_seats_and_events(refused):
    assert "crew_size" in refused("fairness --adventure the-derelict --crew-size 3")
    assert "nowhere.toml" in refused("fairness --adventure nowhere.toml")

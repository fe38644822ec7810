"""What a log shows, against tables whose habits are known."""

import itertools
import math
import tomllib
from collections import Counter

import numpy as np
import pytest

from teladi_sim import load_rules, playtest
from teladi_sim.balance.playtest.surprise import Draws, scored
from tests.playtest.logs import (
    HEADER,
    PEOPLE,
    POOL_GAME,
    by_the_draft,
    of_kind,
    played,
    written,
)

ALARMS = ("lucky", "unlucky", "uneven")


@pytest.fixture
def read(tmp_path):
    def run(rows, header=HEADER, game=None, **keywords):
        if game:
            keywords["rules"] = tmp_path / "game.toml"
            keywords["rules"].write_text(game)
        return playtest(written(tmp_path / "log.csv", rows, header), **keywords)

    return run


def test_exactly_the_rulings_that_were_changed_are_found(read):
    rows = played(300)
    for place in (0, 17, 299):
        rows[place][6] = "partial" if rows[place][6] != "partial" else "failure"
    found = read(rows)
    assert list(of_kind(found, "misruled")) == ["2", "19", "301"]
    assert "another reading" not in found.about.headline


def test_a_tie_in_decimals_is_a_tie(read):
    found = read([[1, "Ada", "morale", -0.7, 0.3, 1, ruled] for ruled in ("partial", "success")])
    assert list(of_kind(found, "misruled")) == ["3"]


def test_without_the_roll_only_an_impossible_ruling_is_wrong(read):
    found = read([[0, 7, "success"], [0, 5, "success"]], ["value", "difficulty", "outcome"])
    assert list(of_kind(found, "misruled")) == ["2"]


@pytest.mark.parametrize(
    ("ruling", "reading"),
    [
        (lambda t, d: "success" if t >= d else by_the_draft(t, d), "a tie succeeds"),
        (lambda t, d: "success" if t > d else "failure", "there are no partials"),
        (
            lambda t, d: "success" if t >= d else "partial" if d - t <= 1 else "failure",
            "a tie succeeds, and a partial misses by up to 1",
        ),
    ],
)
def test_a_tables_own_reading_is_named(read, ruling, reading):
    found = read(played(400, ruling=ruling))
    assert of_kind(found, "reading") == {reading: 1}
    assert f"another reading: {reading}." in found.about.headline


def pool_outcome(stat, faces):
    die = max(faces) if stat else min(faces)
    if stat and faces.count(6) > 1:
        return "critical"
    return "clean" if die == 6 else "messy" if die > 3 else "botched"


@pytest.mark.parametrize("every_die", [True, False])
def test_a_pool_is_judged_by_all_its_dice_or_the_one_that_counts(read, every_die):
    rows, wrong = [], []
    for stat in range(4):
        falls = list(itertools.product(range(1, 7), repeat=stat or 2))
        counts = max if stat else min
        for faces, ruled in itertools.product(falls, ["critical", "clean", "messy", "botched"]):
            alike = [faces] if every_die else [f for f in falls if counts(f) == counts(faces)]
            rows.append([stat, " ".join(map(str, faces)) if every_die else counts(faces), ruled])
            if ruled not in {pool_outcome(stat, fall) for fall in alike}:
                wrong.append(str(len(rows) + 1))
    found = read(rows, ["value", "roll", "outcome"], POOL_GAME)
    assert list(of_kind(found, "misruled")) == wrong


def test_another_kind_of_check_is_judged_by_its_own_rules_and_readings(read):
    rows = [
        [1, 1, f"{ours} vs {theirs}", "Won" if ours >= theirs else "fail", "Duel"]
        for ours, theirs in itertools.product(range(1, 7), repeat=2)
    ]
    rows.append([2, "", 6, "clean", ""])
    found = read(rows, ["value", "difficulty", "roll", "outcome", "check"], POOL_GAME)
    assert list(of_kind(found, "misruled", "unread")) == [str(2 + 7 * tie) for tie in range(6)]
    assert "ours + stat >= theirs + difficulty" in next(iter(of_kind(found, "reading")))


def test_a_slip_that_the_rules_cannot_answer_spoils_only_its_row(read):
    rows = [[2, 6, "clean"], [30000, 6, "clean"], [2, 1, "clean"]]
    found = read(rows, ["value", "roll", "outcome"], POOL_GAME)
    assert (list(of_kind(found, "unread")), list(of_kind(found, "misruled"))) == (["3"], ["4"])


def test_an_abilitys_other_dice_are_allowed_for(read):
    ability = {"name": "Big die", "stat": "morale", "dice": "1d8", "uses": 1}
    rows = [[1, "Ada", stat, 0, 7, 8, "success"] for stat in ("morale", "boarding")]
    found = read(rows, rules=load_rules(None, {"abilities": [ability]}))
    assert list(of_kind(found, "unread")) == list(of_kind(found, "misruled")) == ["3"]


def test_ad_2309_is_judged_by_the_stress_of_each_roll(read):
    rows = [[0, 6, "success", "high"], [0, 5, "success", "high"], [9, 2, "success", "high"]]
    rows += [[0, "", "success", "none"], [-1, "", "success", "none"]]
    found = read(rows, ["value", "roll", "outcome", "Stress"], rules="ad-2309")
    assert list(of_kind(found, "misruled", "unread")) == ["3", "4", "6"]
    assert "3 of 5 rulings" in found.about.headline


def test_fair_tables_are_seldom_accused_of_anything(read):
    """Each log has about 140 tests. At a rate of 5%, over 7 of 40 logs is a 1 in 1,400 event."""
    people = [f"Player {number}" for number in range(12)]
    found = (read(played(400, seed, people=people)) for seed in range(40))
    assert sum(bool(of_kind(one, *ALARMS)) or "clearly" in one.about.headline for one in found) <= 7


def test_the_bound_holds_for_every_total_of_four_unlike_rolls():
    chances = np.array([[0.9, 0.05, 0.05], [0.2, 0.3, 0.5], [0.01, 0.98, 0.01], [1 / 3] * 3])
    falls = np.array(list(itertools.product(range(3), repeat=4)))
    cases, groups = np.tile(range(4), len(falls)), np.repeat(range(len(falls)), 4)
    draws = Draws(cases, falls.ravel(), cases, chances[:, None])
    surprise = scored(draws, np.array([0.0, 1, 5]), groups).surprise
    odds = chances[range(4), falls].prod(axis=1)
    assert all(odds[surprise >= level].sum() <= 2 * math.exp(-level) for level in surprise)
    assert surprise.max() == pytest.approx(-math.log(odds[-1]), abs=0.01)


def test_one_loaded_die_is_found_and_its_owner_named(read):
    def die(rng, who, stat):
        return rng.choice([3, 4, 5, 5, 6, 6]) if who == "Cleo" else rng.randint(1, 6)

    accused = of_kind(read(played(400, die=die)), "lucky")
    assert {subject for subject in accused if subject.split()[-1] in PEOPLE} <= {
        "dice: Cleo",
        "results: Cleo",
    }
    assert "dice: Cleo" in accused


def test_a_loaded_die_with_the_right_average_is_found(read):
    found = read(played(400, die=lambda rng, *_: rng.choice([1, 1, 1, 2, 3, 4, 5, 6, 6, 6])))
    assert {"dice: 1", "dice: 6"} <= set(of_kind(found, "uneven"))
    assert not of_kind(found, "lucky", "unlucky")


def test_a_kind_game_master_shows_in_the_results_and_not_in_the_dice(read):
    found = read(played(400, ruling=lambda total, difficulty: by_the_draft(total + 1, difficulty)))
    assert "results: the table" in of_kind(found, "lucky")
    assert "The dice are within what chance allows" in found.about.headline


def pilots_die(rng, who, stat):
    return max(rng.randint(1, 6) for _ in range(2 if stat == "piloting" else 1))


def test_a_pilots_two_dice_raise_no_alarm(read):
    rows = played(600, die=pilots_die, stats=["piloting", "morale"])
    found = read(rows)
    assert not of_kind(found, *ALARMS)
    assert "dice: the table" in of_kind(found, "abilities")
    told = [[*row, 2 if row[2] == "piloting" else 1] for row in rows]
    assert not of_kind(read(told, [*HEADER, "Best of"]), "abilities", *ALARMS)


def test_abilities_do_not_hide_a_die_that_is_loaded_for_every_stat(read):
    found = read(
        played(
            600,
            die=lambda rng, *_: pilots_die(rng, "", "piloting"),
            stats=["engineering", "piloting", "morale"],
        )
    )
    assert "dice: the table" in of_kind(found, "lucky")


def test_low_dice_are_lucky_where_one_rolls_under(read):
    outcomes = [
        {"name": "made", "when": "roll <= stat", "worth": 1},
        {"name": "missed", "worth": 0},
    ]
    rules = load_rules(None, {"check.outcomes": outcomes})
    found = read(
        [["morale", 3, 1 + n % 2] for n in range(50)], ["stat", "value", "roll"], rules=rules
    )
    assert "dice: the table" in of_kind(found, "lucky")


def test_the_rolls_that_it_asks_for_are_enough_to_notice_the_lean(read):
    """It promises four times in five. Under 13 of 20 would then be a 1 in 30 event."""
    needed = 10 + int(of_kind(read(played(10)), "enough")["dice"])

    def half_a_pip_high(rng, *_):
        return rng.choices(range(1, 7), [1 + 6 / 35 * (face - 3.5) for face in range(1, 7)])[0]

    found = (read(played(needed, seed, half_a_pip_high)) for seed in range(20))
    assert sum("dice: the table" in of_kind(one, "lucky") for one in found) >= 13
    assert of_kind(read(played(needed)), "enough")["dice"] == 0


def test_a_share_is_known_to_five_points_from_385_rolls(read):
    def more(rolls):
        return of_kind(read([["morale"], ["piloting"]] * (rolls // 2), ["stat"]), "enough")["mix"]

    assert (more(100), more(384), more(386)) == (290, 10, 0)


def test_a_hog_is_named_and_someone_who_was_away_is_not(read):
    rows = played(400, people=["Ada"] * 4 + ["Bram", "Cleo", "Dov"])
    shares = {who: rolls / 400 for who, rolls in Counter(row[1] for row in rows).items()}
    assert of_kind(read(rows), "spotlight") == shares
    assert "Ada made" in read(rows).about.headline
    away = [row for row in played(800) if row[1] != "Esme" or row[0] < 4]
    assert "clearly" not in "".join(read(away)["finding"])


def test_the_saved_mix_has_the_stats_and_difficulties_of_the_log(read, tmp_path):
    rows = played(500, stats=["morale", "morale", "piloting"])
    found = read(rows, save_mix=tmp_path / "ours.toml")
    rules = load_rules(tmp_path / "ours.toml")
    mix = rules.mixes[rules.mix_named()]
    stats, difficulties = (Counter(row[column] for row in rows) for column in (2, 4))
    assert [mix.check_weight(s) for s in rules.stats] == pytest.approx(
        [stats[s] / 100 for s in rules.stats]
    )
    values, chances = rules.mix_difficulties(mix)
    assert dict(zip(values.as_float(), 500 * chances, strict=True)) == pytest.approx(difficulties)
    assert "too few" not in found.about.headline


def test_saving_a_mix_keeps_a_file_unless_told_and_then_its_comments(cli, refused, tmp_path):
    written(tmp_path / "log.csv", played(20))
    assert "too few rolls" in " ".join(cli("playtest log.csv --save-mix ours.toml").stdout.split())
    file = tmp_path / "ours.toml"
    file.write_text(f"# Mine\n{file.read_text()}")
    assert "the file exists" in refused("playtest log.csv --save-mix ours.toml")
    written(tmp_path / "log.csv", played(20, stats=["piloting"]))
    assert cli("playtest log.csv --save-mix ours.toml --overwrite").exit_code == 0
    assert file.read_text().startswith("# Mine")
    assert load_rules(file).mixes["playtest"].check_weight("morale") == 0


@pytest.mark.parametrize(
    ("dice", "when", "rolls"),
    [
        ("4dF", "roll > 0", ["1 -1 1 0", "+1 -1 -1 0", "1 0 0 0"]),
        ("2d20kh1", "roll > 10", ["4 17", "9 3", "11 11"]),
        ("3d6kl2", "roll > 6", ["6 4 3", "6 1 5", "5 5 5"]),
        ("d%", "roll > 50", ["00", "07", "Nat 51!"]),
    ],
)
def test_dice_are_read_as_players_write_them(read, dice, when, rolls):
    game = f"""
    stats = ["grit"]
    creation = {{ experience = 3, cap = 4 }}
    check.dice = "{dice}"
    check.outcomes = [{{ name = "hit", when = "{when}", worth = 1 }}, {{ name = "no", worth = 0 }}]
    """
    found = read([[1, roll, "hit"] for roll in rolls], ["value", "roll", "outcome"], game)
    assert list(of_kind(found, "misruled", "unread")) == ["3"]


def test_an_unknown_word_for_one_outcome_does_not_make_the_rest_look_lucky(read):
    rows = [[*row[:6], row[6].replace("failure", "Botch")] for row in played(400)]
    found = read(rows)
    assert not of_kind(found, *ALARMS)
    assert "cannot be judged until 'botch'" in found.about.headline


def test_a_game_without_trades_or_boardings_is_saved_no_weights_for_them(read, tmp_path):
    read([["grit", 1]], ["stat", "value"], POOL_GAME, save_mix=tmp_path / "ours.toml")
    saved = tomllib.loads((tmp_path / "ours.toml").read_text())["mixes"]["playtest"]
    assert saved["checks"] == {"grit": 2, "guile": 0}
    assert not {"trades", "boardings"} & set(saved)


def test_the_saved_mix_has_each_kind_of_check_as_often_as_the_log(read, tmp_path):
    rows = [["grit", 1, kind] for kind in ("", "Duel", "", "")]
    read(rows, ["stat", "value", "check"], POOL_GAME, save_mix=tmp_path / "ours.toml")
    assert load_rules(tmp_path / "ours.toml").mixes["playtest"].other_checks == {"duel": 0.25}


def test_a_reading_that_leaves_most_rulings_unexplained_is_not_how_the_table_plays(read):
    rows = played(2000)
    for number, row in enumerate(rows):
        row[6] = ["success", "failure"][number % 2]
    found = read(rows)
    assert "some other cause" in found.query("kind == 'reading'")["finding"].item()
    assert "another reading" not in found.about.headline

"""Games unlike the bundled ones: step dice, opposed pools, starting stats and odd names."""

import pytest

import teladi_sim
from teladi_sim import InputError
from teladi_sim.balance.checks.remedies import check_findings
from tests.estimates import exact_chances
from tests.game.published import MOVE, game, outcomes

STEP_DIE = {
    "dice": "1d(stat)!",
    "outcomes": outcomes(("hit", "roll >= difficulty", 1), ("miss", 0)),
}
ANCESTRIES = {"Elf": {"grit": 4, "wits": 6}, "Dwarf": {"grit": 6, "wits": 4}}


def pass_or_fail(dice, when, **keys):
    return {"dice": dice, "outcomes": outcomes(("pass", when, 1), ("fail", 0)), **keys}


def test_step_dice_are_read_at_the_stats_that_characters_can_have():
    rules = game(STEP_DIE, 12, factions=ANCESTRIES).changed(
        {"creation.step": 2, "creation.experience": 4}
    )
    odds = teladi_sim.odds_map(rules=rules).query("difficulty == 4")
    assert list(odds["stat"]) == [4, 6, 8, 10, 12]
    assert list(odds["hit"]) == pytest.approx([1 / 4, 3 / 6, 5 / 8, 7 / 10, 9 / 12])
    tricky = teladi_sim.ladder(rules=rules).query("rung == 'tricky'")
    assert list(tricky["difficulty"]) == [5, 5]  # a d8
    assert "overpowered" not in set(teladi_sim.audit(rules=rules)["kind"])


def test_step_dice_from_nothing_start_at_the_first_die_that_exists():
    rules = game(STEP_DIE, 8)
    assert teladi_sim.odds_map(rules=rules)["stat"].min() == 2
    assert teladi_sim.tune("50%", stat="grit", value=6, rules=rules)["from"][0] == 4
    with pytest.raises(InputError, match=r"check: dice '1d\(stat\)!'.*not 0.*max\(\)"):
        teladi_sim.check("grit", 3, value=0, rules=rules)


def test_stats_that_nobody_can_have_are_not_faulted():
    percentile = game(pass_or_fail("d%", "roll == 1 or roll <= stat"), 90)
    assert [one.kind for one in check_findings(percentile)] == ["point-buys-nothing"]
    assert not list(check_findings(percentile.changed({"creation.step": 5})))


def test_an_opposing_pool_is_not_followed_down_its_long_tail():
    dice = {"ours": "(stat)d10", "theirs": "(difficulty)d10"}
    rules = game(pass_or_fail(dice, "count(ours >= 8) > count(theirs >= 8)"), 6)
    lowest, highest, _ = rules.span()
    assert lowest == 0
    assert 0.05 < rules.check_named().chances(6, highest)[0] < 0.2
    (dead,) = check_findings(rules)
    assert dead.severity == "medium"
    assert dead.finding.endswith("a stat of 0 cannot succeed at any difficulty.")


def test_a_few_successes_among_large_dice_get_a_range_of_a_few():
    rules = game(pass_or_fail("(stat + 1)d100", "count(roll > 50) >= difficulty"), 4)
    assert rules.span()[:2] == (0, 5)


def test_an_abilitys_dice_read_the_checks_names_that_come_before_the_roll():
    check = pass_or_fail("(pool)d6", "best == 6", let={"pool": "stat + 1", "best": "highest(roll)"})
    rules = game(check, abilities=[{"name": "Aid", "dice": "(pool + 1)d6"}])
    odds = exact_chances(teladi_sim.check("grit", value=1, rules=rules, trials=0))
    assert odds["pass"] == pytest.approx(1 - (5 / 6) ** 3)
    with pytest.raises(InputError, match=r"abilities\['Aid'\].dice.*not rolled yet"):
        game(check, abilities=[{"name": "Aid", "dice": "(best)d6"}])


@pytest.mark.parametrize(
    ("stats", "read"), [(["hit points", "hit-points"], "hit_points"), (["credits"], "credits")]
)
def test_a_name_that_could_mean_two_things_is_refused_only_where_it_is_read(stats, read):
    game(MOVE, stats=stats, abilities=[{"name": "Aid", "bonus": 1}])
    with pytest.raises(InputError, match=f"bonus.*'{read}' could mean two things"):
        game(MOVE, stats=stats, abilities=[{"name": "Aid", "bonus": read}])


def test_a_faction_brings_its_ability_to_a_final_value_and_any_tag_may_be_given():
    sly = {"grit": 2, "abilities": [{"name": "Sly", "tag": "lock", "bonus": 1}]}
    rules = game(pass_or_fail("1d6", "roll + stat > 6"), factions={"Fox": sly})

    def chance(tag):
        odds = teladi_sim.check("grit", value=1, faction="Fox", tag=tag, rules=rules, trials=0)
        return exact_chances(odds)["pass"]

    assert [chance("Lock"), chance("fight")] == pytest.approx([2 / 6, 1 / 6])
    with pytest.raises(InputError, match="Did you mean 'lock'"):
        chance("lokc")


def test_negotiation_and_votes_need_no_readings_and_say_which_are_assumed():
    table = [{"from": 0, "to": 4, "gain": 0}, {"from": 5, "to": 9, "gain": 10}]
    rolls = {"stat": "wits", "dice": "1d6"}
    rules = game(MOVE, negotiation=rolls | {"table": table}, vote=rolls)
    haggle = teladi_sim.negotiate(value=1.5, rules=rules, trials=0)
    assert list(haggle["exact"]) == pytest.approx([0.5, 0.5])
    assert "negotiation.fractions" in haggle.about.assumed
    assert "vote.count" in teladi_sim.vote([1], [1], rules=rules, trials=0).about.assumed
    assert "vote.count" not in game(MOVE).assumed


def test_a_range_whose_one_given_end_is_below_the_dice_still_answers():
    rules = teladi_sim.load_rules(None, {"check.dice": "1d6+20", "check.difficulties.to": 10})
    assert set(teladi_sim.odds_map(rules=rules)["difficulty"]) == {10}


def test_an_assist_that_everybody_has_reaches_a_lone_character():
    assist = {"name": "Assist", "helps": "others", "bonus": 1, "uses": 1}
    rules = game(pass_or_fail("1d6", "roll + stat > 6"), abilities=[assist])
    odds = teladi_sim.check("grit", value=1, use="Assist", rules=rules, trials=0)
    assert exact_chances(odds)["pass"] == pytest.approx(2 / 6)


def test_a_new_critical_is_not_reported_as_a_loss_of_success():
    plain = game(pass_or_fail("1d6", "roll + stat > 4"))

    def with_critical(needed):
        rows = [("critical", "roll == 6", 2), ("pass", f"roll + stat > {needed}", 1), ("fail", 0)]
        return plain.changed({"check.outcomes": outcomes(*rows)})

    assert "odds move" not in teladi_sim.compare(plain, with_critical(4)).about.headline
    harder = teladi_sim.compare(plain, with_critical(5)).about.headline
    assert "at a stat of 0: success goes from 33.3% to 16.7%" in harder

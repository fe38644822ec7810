"""The figures are those worked out by hand for the rules, or counted here on one die."""

from teladi_sim import load_rules
from teladi_sim.widgets.ad2309 import action_panel, attack_panel
from teladi_sim.widgets.difficulties import character_panel, crew_panel
from teladi_sim.widgets.trade import negotiation_panel, trade_loop_panel, vote_panel
from tests.widgets.using import complaints, shown, use


def test_a_character_at_a_difficulty_and_for_a_wanted_chance():
    panel = character_panel()
    use(panel, "Experience in that stat", 2.9)  # a Terran Captain's Morale is then 3.4
    assert "success 50.0%, partial 16.7% and failure 33.3%" in shown(panel)
    use(panel, "Wanted chance of success, %", 33)
    assert "difficulty 7.4 to 7.9" in shown(panel)


def test_the_member_with_the_best_odds_rolls():
    panel = crew_panel()
    use(panel, "Stat", "piloting")
    use(panel, "Difficulty", 6)
    use(panel, "The crew, one to a line", "terran marine: piloting=3\n\nArgon Pilot: piloting=2")
    assert shown(panel).startswith("Argon Pilot rolls.")
    assert "success 75.0%" in shown(panel)
    assert "Did you mean 'Argon Pilot'" in use(panel, "The crew, one to a line", "Argon Pilto")


def test_dice_past_exact_reach_are_simulated():
    panel = character_panel(load_rules(None, {"check.dice": "100d100kh50"}))
    assert not complaints(panel)
    assert "success 100%" in shown(panel)


def test_a_reading_changes_a_negotiation():
    panel = negotiation_panel()
    use(panel, "Management", 5)
    assert "15% in your favour" in shown(panel)
    use(panel, "How do two negotiation rolls combine?", "best")
    assert "8.75% in your favour" in shown(panel)


def test_a_spread_stops_the_trade_loop():
    panel = trade_loop_panel()
    assert "Nobody makes money" not in shown(panel)
    use(panel, "A ware resells below its price by, %", 30)
    assert "Nobody makes money" in shown(panel)


def test_a_vote():
    panel = vote_panel()
    assert "for 62.5%" in shown(panel)
    use(panel, "Morale of each voter against", "0, 0, 0, 0")
    use(panel, "Do a side's voters add up, or does the strongest decide?", "highest")
    assert "for 91.4%" in shown(panel)
    assert "above creation.cap" in use(panel, "Morale of each voter for", "9")
    assert not use(panel, "Morale of each voter for", ",".join("1" * 21))


def test_ad_2309():
    assert "success 58.3%, failure 25.0% and fumble 16.7%" in shown(action_panel())
    panel = attack_panel()
    assert "hit 55.0%" in shown(panel)
    use(panel, "The defender is unaware", True)
    assert "hit 100%" in shown(panel)

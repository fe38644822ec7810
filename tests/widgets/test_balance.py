import re
from pathlib import Path

import pytest

from teladi_sim import builds, load_rules
from teladi_sim.widgets.balance import BalancePanel
from tests.widgets.using import complaints, markup, shown, use

FILE = Path("house-rules.toml")


@pytest.fixture
def panel():
    return BalancePanel()


def edits(rules):
    return {".".join(key): after for key, _, after in rules.edits_from(load_rules())}


def test_each_slider_follows_the_chosen_faction_or_role(panel):
    use(panel, "Faction", "Yaki")
    assert panel.fields["Management modifier"].value == -2
    use(panel, "Management modifier", -0.1 - 0.2)
    use(panel, "Role", "Pilot")
    use(panel, "Morale bonus", 0.5)
    assert edits(panel.rules) == {"factions.Yaki.management": -0.3, "roles.Pilot.bonus.morale": 0.5}


def test_a_modifier_can_be_set_to_zero(panel):
    use(panel, "Piloting modifier", 0)
    assert edits(panel.rules) == {"factions.Terran.piloting": 0}


def test_an_edit_that_is_undone_leaves_no_trace(panel):
    before = shown(panel)
    use(panel, "Boarding modifier", 3)
    assert shown(panel) != before
    use(panel, "Boarding modifier", 0)
    assert (shown(panel), edits(panel.rules)) == (before, {})


def test_the_ranking_stands_beside_the_drafts(panel):
    use(panel, "Show", "Builds")
    use(panel, "Morale modifier", 3)
    now, draft = (
        builds(rules=rules).set_index(["faction", "role"]).loc["Terran", "Pilot"]
        for rules in (panel.rules, None)
    )
    assert now["rank"] < draft["rank"]
    row = f"{now['rank']} Terran Pilot {now.strength:.1%} {draft['rank']} {draft.strength:.1%}"
    assert row in shown(panel)


def test_findings_are_marked_as_mended_or_new(panel):
    use(panel, "Show", "Findings in full")
    use(panel, "Which totals short of success are a partial?", 1.0)
    assert re.search(r"mended \w+ A whole-number stat never", shown(panel))
    assert "create none" in shown(panel)
    use(panel, "Morale modifier", 3)
    assert re.search(r"new \w+ [^.]*Terran Captain", shown(panel))


def test_rebalancing_keeps_other_edits_and_moves_the_sliders(panel):
    use(panel, "Boarding modifier", 2)
    use(panel, "Does a total equal to the difficulty succeed?", "succeed")
    assert use(panel, "Rebalance the factions").startswith("Set ")
    assert len({sum(faction.values()) for faction in panel.rules.factions.values()}) == 1
    assert "unequal-factions 1 0" in shown(panel)
    assert panel.rules.check.ties == "succeed"
    sliders = [panel.fields[f"{stat.title()} modifier"].value for stat in panel.rules.stats]
    assert sum(sliders) == sum(panel.rules.factions["Terran"].values()) != 2.5


def test_bad_dice_change_nothing(panel):
    assert "cannot read" in use(panel, "Dice for a check", "2x6")
    use(panel, "Cap on a stat", 6)
    assert (complaints(panel), edits(panel.rules)) == ({}, {"creation.cap": 6})
    assert panel.fields["Dice for a check"].value == "1d6"


def test_saving_never_overwrites_unasked(panel):
    FILE.write_text("mine")
    use(panel, "Cap on a stat", 6)
    assert "the file exists" in use(panel, "Save")
    assert FILE.read_text() == "mine"
    use(panel, "Overwrite it if it exists", True)
    assert use(panel, "Save").startswith("Saved")
    assert edits(load_rules(FILE)) == {"creation.cap": 6}
    assert "the file exists" in use(panel, "Save")


def test_a_loaded_variant_can_be_edited_and_saved_over_itself(panel):
    FILE.write_text('extends = "teladi-gain"\n[factions."$5 & <b>"]\nmorale = 7\n')
    use(panel, "File", " house-rules ")
    assert use(panel, "Load") == "Loaded house-rules."
    assert "$5 &amp; &lt;b&gt;" in markup(panel)
    assert "& <b>" not in markup(panel)
    use(panel, "Faction", "$5 & <b>")
    assert panel.fields["Morale modifier"].value == 7
    use(panel, "Piloting modifier", 1)
    use(panel, "Overwrite it if it exists", True)
    use(panel, "Save")
    assert load_rules(FILE).factions["$5 & <b>"] == {"morale": 7, "piloting": 1}
    use(panel, "Back to the draft")
    assert edits(panel.rules) == {}


@pytest.mark.parametrize(
    ("typed", "message"), [(" ", "a name"), ("lost", "no such file"), ("ad-2309", "is for ad-2309")]
)
def test_a_file_that_cannot_be_loaded_costs_no_edits(panel, typed, message):
    use(panel, "Cap on a stat", 6)
    use(panel, "File", typed)
    assert message in use(panel, "Load")
    assert edits(panel.rules) == {"creation.cap": 6}

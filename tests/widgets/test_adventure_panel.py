from pathlib import Path

import pytest

from teladi_sim.widgets.adventures import AdventurePanel
from tests.widgets.using import complaints, shown, use

ONE_ROLL = """
credits = 100
crew = [{ name = "Sho", faction = "argon", role = "marine", xp = { engineering = 2.5 } }]

[[events]]
id = "repair"
kind = "check"
stat = "engineering"
difficulty = 6
success = { credits = 600 }
failure = { next = "lost" }
"""


@pytest.fixture
def panel():
    Path("one.toml").write_text(ONE_ROLL)
    return AdventurePanel("one.toml")


def test_each_change_is_set_beside_the_adventure_as_written(panel):
    use(panel, "Difficulty", 7)
    assert "Won 50.0% 33.3%" in shown(panel)
    assert "Average final account 400 Cr 300 Cr" in shown(panel)
    use(panel, "Role", "Engineer")
    assert "Won 50.0% 50.0%" in shown(panel)
    use(panel, "Faction", "Yaki")
    assert "Won 50.0% 66.7%" in shown(panel)
    use(panel, "Experience", "Engineering = 0")
    assert "Won 50.0% 33.3%" in shown(panel)
    use(panel, "Undo all changes")
    assert "Won 50.0% 50.0%" in shown(panel)
    assert [panel.fields[label].value for label in ("Difficulty", "Faction")] == [6, "Argon"]


def test_an_illegal_character_is_refused(panel):
    assert "gives only 3" in use(panel, "Experience", "engineering=4")
    assert panel.adventure.crew[0].xp == {"engineering": 2.5}
    assert not use(panel, "Experience", "Specialist")


def test_each_press_tells_another_run(panel):
    stories = {(use(panel, "Roll a new run"), shown(panel))[1] for _ in range(6)}
    assert len(stories) > 1
    assert all("one run: the crew" in story for story in stories)


def test_every_view_of_a_campaign():
    panel = AdventurePanel("a-year-on-the-ring")
    seen = set()
    for _, view in panel.fields["Show"].control.options:
        use(panel, "Show", view)
        assert not complaints(panel)
        seen.add(shown(panel))
    assert len(seen) == 4

"""No edit is lost, whether it was made in a panel or typed into the file."""

import shlex
import subprocess
from pathlib import Path

import ipywidgets
import pytest

from teladi_sim import load_rules
from teladi_sim.inputs.merging import carried
from teladi_sim.widgets.difficulties import character_panel
from teladi_sim.widgets.game import open_game
from teladi_sim.widgets.working_copy import JOURNALS
from tests.widgets.using import complaints, editing, edits, shown, slide, use

FILE = Path("house-rules.toml")
OFF_THE_SLIDERS = """extends = "teladi-gain"
factions.Terran.piloting = 0.75
trade.spread = 26.3
creation = { experience = 3.2, cap = 40 }
"""


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_values_between_a_sliders_steps_are_kept():
    FILE.write_text(OFF_THE_SLIDERS)
    panel = editing()
    use(panel, "Load")
    assert panel.fields["Piloting modifier"].value == 0.75
    slide(panel, "Boarding modifier")
    use(panel, "Save")
    assert edits(panel) == {
        "creation.experience": 3.2,
        "creation.cap": 40,
        "factions.Terran.piloting": 0.75,
        "factions.Terran.boarding": 0.1,
        "trade.spread": 26.3,
    }
    assert not load_rules(FILE).edits_from(panel.rules)


def test_each_step_is_undone_and_redone_and_a_slide_is_one_step():
    panel = editing()
    use(panel, "Cap on a stat", 6)
    for _ in range(3):
        slide(panel, "Piloting modifier")
    both = {"creation.cap": 6, "factions.Terran.piloting": 1.3}
    assert "Undo brings your edits back" in use(panel, "Back to the draft")
    use(panel, "File", "teladi-gain-revised")
    use(panel, "Load")
    for expected in ({}, both, {"creation.cap": 6}, {}):
        use(panel, "Undo")
        assert edits(panel) == expected
    assert panel.fields["Undo"].control.disabled
    use(panel, "Redo")
    use(panel, "Redo")
    assert edits(panel) == both


def test_edits_and_their_history_outlast_the_cell_and_the_kernel(restart):
    use(editing(), "Cap on a stat", 6)
    use(editing(), "Starting experience", 4)
    restart()
    panel = editing()
    assert edits(panel) == {"creation.cap": 6, "creation.experience": 4}
    assert "with unsaved edits" in panel.heading.value
    use(panel, "Undo")
    assert edits(panel) == {"creation.cap": 6}


def test_two_notebooks_share_their_edits(heist, restart):
    other = open_game()
    restart()
    panel = editing(heist)
    use(panel, "Cap on a stat", 6)
    other.set(("creation", "experience"), 2)
    use(panel, "Wits bonus", 2)
    assert len(edits(panel)) == 3
    assert other.rules == panel.rules


def test_a_panel_follows_an_open_game_but_shows_a_named_file_as_it_is_saved(heist):
    following, named = character_panel(open_game()), character_panel(heist)
    use(editing(heist), "Wits bonus", 2)
    use(named, "Stat", "Wits")
    assert "Wits 2: clean 50.0%" in shown(following)
    assert "Wits 1: clean 33.3%" in shown(named)
    assert named.heading.value == "Ruleset: Heist (my-game.toml)"


def test_a_game_is_saved_in_place_with_only_the_edit_changed(heist):
    before = heist.read_text()
    panel = editing(heist)
    use(panel, "It keeps the best of so many rolls", "3")
    assert use(panel, "Save").startswith("Saved")
    assert heist.read_text().startswith(before.replace("rolls = 2", "rolls = 3"))
    assert "unsaved" not in panel.heading.value
    use(panel, "Undo")
    use(panel, "Save")
    assert heist.read_text().startswith(before)


def test_saving_writes_out_no_default_that_was_not_touched(heist):
    before = heist.read_text()
    panel = editing(heist)
    use(panel, "Cap on a stat", 4)
    use(panel, "Players in a crew", 3)
    use(panel, "Save")
    wanted = before.replace("cap = 3", "cap = 4") + "\n[strength]\ncrew_size = 3\n\n#"
    assert heist.read_text().startswith(wanted)


def test_what_is_typed_into_a_saved_file_is_kept_even_by_undo():
    panel = editing()
    use(panel, "Cap on a stat", 6)
    use(panel, "Save")
    use(panel, "Starting experience", 4)
    FILE.write_text(f'{FILE.read_text()}\n# Ask Jo.\n[vote]\ncount = "highest"\n')
    use(panel, "Save")
    assert edits(panel) == {"creation.cap": 6, "creation.experience": 4, "vote.count": "highest"}
    use(panel, "Undo")
    use(panel, "Save")
    assert edits(panel) == {"creation.cap": 6, "vote.count": "highest"}
    assert not load_rules(FILE).edits_from(panel.rules)
    assert "# Ask Jo." in FILE.read_text()


def test_one_list_is_edited_in_the_panel_and_in_the_file(heist):
    panel = editing(heist)
    use(panel, "Owner of a new ability", "Cracker")
    use(panel, "Name of a new ability", "Steady")
    use(panel, "Add the ability")
    replace(heist, "rolls = 2", "rolls = 5")
    use(panel, "Save")
    ear, steady = load_rules(heist).roles["Cracker"].abilities
    assert (ear.rolls.text, steady.name) == ("5", "Steady")


def test_edits_that_no_longer_fit_the_file_are_one_undo_away(heist):
    panel = editing(heist)
    use(panel, "It costs, as in luck=1", "luck=1")
    replace(heist, "luck = 1", "fate = 1")
    use(panel, "Role", "Bruiser")
    assert (panel.rules, complaints(panel)) == (load_rules(heist), {})
    use(panel, "Undo")
    assert panel.rules.roles["Cracker"].abilities[0].cost == {"luck": 1}


def test_a_slip_in_the_file_is_shown_and_costs_no_edit(heist):
    panel = editing(heist)
    use(panel, "Cap on a stat", 6)
    replace(heist, "step = 1", "step = ")
    assert "my-game.toml: not valid TOML" in use(panel, "Save")
    replace(heist, "step = ", "step = 1")
    use(panel, "Save")
    assert load_rules(heist).creation.cap == 6


def test_a_copy_does_not_depend_on_the_file_that_was_loaded():
    FILE.write_text(OFF_THE_SLIDERS)
    panel = editing()
    use(panel, "Load")
    use(panel, "File", "second")
    use(panel, "Save")
    FILE.unlink()
    assert load_rules("second.toml").trade.spread == 26.3
    assert "(second.toml)" in panel.heading.value


def test_edits_outlast_the_file_that_they_were_saved_to(restart):
    panel = editing()
    use(panel, "Cap on a stat", 6)
    use(panel, "Save")
    FILE.unlink()
    restart()
    assert edits(editing()) == {"creation.cap": 6}


def test_another_file_is_overwritten_only_when_asked_and_only_once():
    for name in (FILE, Path("other.toml")):
        name.write_text('extends = "teladi-gain"\n')
    panel = editing()
    use(panel, "Cap on a stat", 6)
    assert "the file exists" in use(panel, "Save")
    assert FILE.read_text() == 'extends = "teladi-gain"\n'
    use(panel, "Overwrite it if it exists", True)
    use(panel, "Save")
    assert load_rules(FILE).creation.cap == 6
    use(panel, "File", "other.toml")
    assert "the file exists" in use(panel, "Save")


@pytest.mark.parametrize(
    ("typed", "message"), [(" ", "a name"), ("lost", "no such file"), ("ad-2309", "is for ad-2309")]
)
def test_a_file_that_cannot_be_loaded_costs_no_edits(typed, message):
    panel = editing()
    use(panel, "Cap on a stat", 6)
    use(panel, "File", typed)
    assert message in use(panel, "Load")
    assert edits(panel) == {"creation.cap": 6}


def test_rules_that_were_changed_in_python_are_edited_and_saved():
    panel = editing(load_rules(None, {"check.dice": "2d6"}))
    use(panel, "Cap on a stat", 6)
    use(panel, "Save")
    assert (load_rules(FILE).check.dice, load_rules(FILE).creation.cap) == ("2d6", 6)


@pytest.mark.parametrize("junk", ["", "[1]", '{"steps": [["x", {}]], "at": 3, "seen": {}}', "é"])
def test_a_damaged_journal_is_passed_over(junk, restart):
    use(editing(), "Cap on a stat", 6)
    (journal,) = JOURNALS.iterdir()
    journal.write_text(junk, "utf-8")
    restart()
    assert edits(editing()) == {}


def test_edits_work_where_no_journal_can_be_written():
    JOURNALS.write_text("a file, where the folder would be")
    use(editing(), "Cap on a stat", 6)
    assert edits(editing()) == {"creation.cap": 6}


def test_the_command_after_saving_is_found_with_nothing_on_the_path():
    command = shlex.split(use(editing(), "Save").partition("run: ")[2])
    assert command[1:] == ["report", "--rules", str(FILE.resolve())]
    subprocess.run([command[0], "--version"], env={"PATH": ""}, check=True, capture_output=True)


def test_loading_leaves_no_widgets_behind(heist):
    living = ipywidgets.widgets.widget._instances
    at_first = len(living)
    panel, counts = editing(), []
    for _ in range(3):
        use(panel, "File", str(heist))
        use(panel, "Load")
        use(panel, "Back to the draft")
        counts.append(len(living))
    assert len(set(counts)) == 1
    panel.close()
    assert len(living) == at_first


A, B, C = ({"name": name, "n": 0} for name in "abc")


@pytest.mark.parametrize(
    ("theirs", "before", "after", "wanted"),
    [
        ({"X": 1, "y": 5}, {"x": 1, "y": 2}, {"x": 3, "y": 2}, {"X": 3, "y": 5}),
        ({"x": 9, "y": 5}, {"x": 1}, {}, {"y": 5}),
        ([C, B, A], [A, B], [A | {"n": 1}, B], [C, B, A | {"n": 1}]),
        ([A | {"n": 1}, B], [A, B], [A | {"name": "z"}, B], [{"name": "z", "n": 1}, B]),
        ([A, B, C], [A, B], [B], [B, C]),
        ([A, C], [A], None, [C]),
        ([B], None, [A], [B, A]),
        ([9, 2], [1, 2], [1, 3], [9, 3]),
    ],
)
def test_a_change_is_carried_into_what_somebody_else_has_changed(theirs, before, after, wanted):
    assert carried(theirs, before, after) == wanted

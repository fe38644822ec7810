import pytest

from teladi_sim import InputError, Mechanic, check
from teladi_sim.inputs.numbers import as_whole
from teladi_sim.widgets import fields, views
from teladi_sim.widgets.mechanic import mechanic_panel
from teladi_sim.widgets.panel import Panel
from tests.widgets.using import complaints, shown, use


@pytest.fixture
def adder():
    first, second = fields.text("First", "1"), fields.slider("Second", 2, 0, 9, 1)
    return Panel([first, second], lambda: [f"sum {as_whole(first.value) + second.value}"])


def test_a_bad_value_is_explained_under_its_control_until_it_is_mended(adder):
    use(adder, "First", "<b>x")
    use(adder, "Second", 5)
    assert complaints(adder) == {"First": "expected a number, not '<b>x'"}
    assert shown(adder) == "sum 3"
    assert "teladi-stale" in adder.output._dom_classes
    use(adder, "First", "4")
    assert (complaints(adder), shown(adder)) == ({}, "sum 9")
    assert "teladi-stale" not in adder.output._dom_classes


def test_a_bug_is_not_passed_off_as_bad_input_and_the_panel_survives_it():
    divisor = fields.slider("Divisor", 1, 0, 9, 1)
    panel = Panel([divisor], lambda: [f"{6 // divisor.value}"])
    with pytest.raises(ZeroDivisionError):
        use(panel, "Divisor", 0)
    use(panel, "Divisor", 2)
    assert shown(panel) == "3"


def test_a_label_stays_text():
    assert fields.text("$5 & <b>").children[0].value == "$5 &amp; &lt;b&gt;"


def test_views_of_the_last_answer_do_not_linger():
    answers = {"long": ["a", b"png", "b"], "other": ["c", "d"], "short": ["e"]}
    which = fields.choice("Which", answers)
    panel = Panel([which], lambda: answers[which.value])
    for name in ("other", "short", "long"):
        use(panel, "Which", name)
        assert [view.value for view in panel.output.children] == answers[name]


def test_show_gives_the_conclusion_the_figure_and_the_basis():
    page = views.show(check("piloting", 6.5, value=3.4, trials=0))._repr_html_()
    assert page.index("success 50.0%") < page.index("image/png") < page.index("Rests on")


def test_a_mechanic_gets_a_control_for_each_range():
    def rule(die, stat, target, side):
        return {f"<{side}>": die + stat > target, "miss": True}

    panel = mechanic_panel(Mechanic(rule, {"die": "d6"}), stat=(0, 2.0), target=4, side=["i", "b"])
    assert list(panel.fields) == ["Stat", "Side"]
    assert "<i> 50.0%" in shown(panel)
    use(panel, "Stat", 1.1)
    use(panel, "Side", "b")
    assert "<b> 66.7%" in shown(panel)


@pytest.mark.parametrize("stat", [3, (1,), (5, 0), (0, 5, 0), ("a", "b")])
def test_a_mechanic_panel_refuses_what_is_no_range(stat):
    with pytest.raises(InputError, match="stat"):
        mechanic_panel(Mechanic(lambda die, stat: die > stat, {"die": "d6"}), stat=stat)

import pytest
from click.testing import CliRunner

import teladi_sim
from teladi_sim.cli.main import main


def test_chances_of_at_least_and_at_most():
    result = teladi_sim.roll("2d6", trials=0).set_index("total")
    assert result.loc[[2, 7, 12], "at_least"].tolist() == [1, 21 / 36, 1 / 36]
    assert result.loc[[2, 6, 12], "at_most"].tolist() == [1 / 36, 15 / 36, 1]


def test_a_small_tail_keeps_its_digits():
    assert teladi_sim.roll("30d6", trials=0)["at_least"].iloc[-1] == pytest.approx(
        6.0**-30, rel=1e-12, abs=0
    )


def test_out_of_exact_reach_the_tails_and_the_mean_are_simulated():
    result = teladi_sim.roll("1000d100kh500", trials=200)
    assert result["at_most"].tolist() == pytest.approx(result["simulated"].cumsum().tolist())
    assert "averages about 37," in result.about.headline


@pytest.mark.parametrize(
    ("dice", "words"),
    [
        ("4d6d1+2", "roll 4 six-sided dice; drop the lowest; add 2"),
        ("floor(d8/2)", "roll an eight-sided die; divide by 2; round down"),
        ("10 - 2d20kl", "take 10; subtract (2 twenty-sided dice; keep the lowest)"),
        ("5d10>=8", "roll 5 ten-sided dice; count those that show 8 or more"),
    ],
)
def test_it_says_what_it_rolled(dice, words):
    assert teladi_sim.roll(dice, trials=0).about.notes == (f"Read as: {words}.",)


def test_a_count_that_was_meant_as_a_test_of_the_total_is_pointed_out():
    assert "write (2d6)>=7" in teladi_sim.roll("2d6>=7", trials=0).about.notes[-1]


def test_several_texts_share_a_table_and_a_plot():
    result = teladi_sim.roll("2d6", "1d12", "2d6", trials=1000)
    assert result.about.headline == "2d6 averages 7; 1d12 averages 6.5."
    assert result["dice"].tolist() == ["2d6"] * 11 + ["1d12"] * 12
    chart = result.about.charts[0]
    assert chart.data.groupby(chart.series)["chance"].sum().tolist() == pytest.approx([1, 1])
    assert result.equals(teladi_sim.roll(["2d6", "1d12"], trials=1000))


@pytest.mark.parametrize(
    ("dice", "options", "cause"),
    [
        ([], {}, "from 1 to 12"),
        ([f"1d{sides}" for sides in range(2, 15)], {}, "from 1 to 12"),
        ("1d6", {"dialect": "avrae"}, "roll20 or foundry"),
    ],
)
def test_refusals(dice, options, cause):
    with pytest.raises(teladi_sim.InputError, match=cause):
        teladi_sim.roll(dice, **options)


def test_the_command_takes_a_dialect_and_several_texts():
    arguments = ["2d6r<2", "5d10>8", "--dialect", "Roll20", "--trials", "0"]
    assert (
        "averages 9; 5d10>8 averages 1.5." in CliRunner().invoke(main, ["roll", *arguments]).output
    )

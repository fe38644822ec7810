import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teladi_sim import InputError
from teladi_sim.dice.notation import MAX_DICE, MAX_LENGTH, MAX_SIDES, parse
from teladi_sim.dice.rolling import tally


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("1D6", "1d6"),
        ("d6", "1d6"),
        (" 2d6 + 1 ", "2d6+1"),
        ("2 d 6\t−\xa01", "2d6-1"),
        ("+2d6", "2d6"),
        ("4D6 KH 3", "4d6kh3"),
        ("2d20kh", "2d20kh1"),
        ("3d6kh3", "3d6"),
        ("4d6kh3!", "4d6!kh3"),
        ("4df", "4dF"),
        ("D%", "1d100"),
    ],
)
def test_spellings_of_one_roll(typed, clean):
    assert parse(typed) == parse(clean)


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("0d6", "roll from 1 to 1,000 dice, not 0"),  # some tools roll a silent 0
        ("2d6kh3", "cannot keep 3 of 2 dice"),  # some keep 2
        ("2d6kl0", "cannot keep 0 of 2 dice"),
        ("1d1!", "explode for ever"),
        ("1d0", "from 1 to 10,000 sides, not 0"),
        (f"1d{MAX_SIDES + 1}", "sides, not 10,001"),
        (f"{MAX_DICE + 1}d6", "dice, not 1,001"),
        (f"{MAX_DICE}d6kh3+1d4", "over the limit of 1,000 dice"),
        ("1d6+1000001", "a constant is at most 1,000,000"),
        ("1" + "+1" * (MAX_LENGTH // 2), "over the limit of 500 characters"),
        ("", "a die or a number is missing"),
        ("2d6+", "a die or a number is missing"),
        ("1 0d6", "cannot read '1 0d6'"),
        ("2d6*2", "cannot read"),
        ("1.5d6", "cannot read"),
        ("1d6!!", "cannot read"),
        ("4d6!kh3!", "cannot read"),
        ("1d٦", "cannot read"),
    ],
)
def test_refusals_name_the_cause(notation, cause):
    with pytest.raises(InputError, match=r"^dice '") as refusal:
        parse(notation)
    assert cause in str(refusal.value)


def test_the_limits_themselves_are_allowed():
    rolled = tally(
        parse(f"{MAX_DICE}d{MAX_SIDES}+1000000".ljust(MAX_LENGTH)), 100, np.random.default_rng(1)
    )
    deviation = MAX_SIDES * (MAX_DICE / 12 / 100) ** 0.5
    assert rolled.mean == pytest.approx(6_000_500, abs=5 * deviation)


PIECES = st.sampled_from([*"dDF%!+- 0126", "kh", "kl", "10", "d6", "2d6", "999"])


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=8).map("".join) | st.text(max_size=12))
def test_any_text_is_rolled_or_refused(text):
    with contextlib.suppress(InputError):
        assert tally(parse(text), 10, np.random.default_rng(1)).total == 10

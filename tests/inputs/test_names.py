import pytest

from teladi_sim import InputError
from teladi_sim.inputs.errors import at, quoted
from teladi_sim.inputs.names import as_name, clean, listed, pick

KNOWN = ["Élan Vital", "Straße", "Pilot"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("élan  VITAL ", "Élan Vital"), ("E\u0301lan\xa0Vital", "Élan Vital"), ("STRASSE", "Straße")],
)
def test_case_spacing_and_unicode_form_do_not_matter(typed, meant):
    assert pick(typed, KNOWN, "role") == meant


@pytest.mark.parametrize(
    ("typed", "known", "hint"),
    [
        ("pilto", KNOWN, "Did you mean 'Pilot'?"),
        ("x", KNOWN, "Choose from Élan Vital, Straße or Pilot."),
        ("x", [], "There are none."),
    ],
)
def test_an_unknown_name_gets_a_hint(typed, known, hint):
    with pytest.raises(InputError) as refusal:
        pick(typed, known, "role")
    assert str(refusal.value) == f"unknown role '{typed}'. {hint}"


def test_a_name_cannot_act_on_the_terminal():
    assert clean("\x1b[2Ja\u202eb\x9b\nc") == "[2Jab c"
    assert quoted("\x1b[2J") == r"'\x1b[2J'"


@pytest.mark.parametrize("name", ["", " \t", "x" * 201, 5])
def test_what_is_not_a_name(name):
    with pytest.raises(InputError, match="a name"):
        as_name(name)


def test_long_echoes_and_lists_are_cut_short():
    assert len(quoted("x" * 1000)) == 60
    assert listed("abcde", most=2) == "a, b and 3 more"
    assert listed("abc", most=2) == "a, b and c"


def test_places_are_named_from_the_outside_in():
    with pytest.raises(InputError, match=r"^file: key: cause$"), at("file"), at("key"):
        raise InputError("cause")

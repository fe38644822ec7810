"""Files written for a release open, whole, in every later one. Never edit those beside this."""

import tomllib
from pathlib import Path

import pytest

import teladi_sim

HERE = Path(__file__).parent
_INSTRUCTIONS = {"extends", "remove", "sourced"}


def assert_holds(loaded, written, key=""):
    if isinstance(written, dict):
        for name in written.keys() - _INSTRUCTIONS:
            assert_holds(loaded[name], written[name], f"{key}.{name}")
    elif isinstance(written, list):
        for entry, original in zip(loaded, written, strict=True):
            assert_holds(entry, original, key)
    elif isinstance(loaded, float) and isinstance(written, str):
        assert f"{loaded:.0%}" == written, key
    else:
        assert loaded == written, key


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.ruleset.toml")), ids=lambda path: path.name)
def test_a_ruleset_keeps_every_value(path):
    assert_holds(teladi_sim.load_rules(path).as_table(), tomllib.loads(path.read_text("utf-8")))


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/*.adventure.toml")), ids=lambda path: path.name
)
def test_an_adventure_keeps_every_value(path):
    assert_holds(teladi_sim.load_adventure(path).as_table(), tomllib.loads(path.read_text("utf-8")))

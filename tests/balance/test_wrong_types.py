"""A Python argument of the wrong type is bad input like any other."""

import pytest

import teladi_sim
from teladi_sim import InputError, check, ladder, load_rules, odds_map, playtest, plot
from tests.game.published import CONTEST, MOVE, game


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check("morale", 5, value=[1]), r"value: expected a number, not '\[1\]'"),
        (lambda: check("morale", None, value=1), "difficulty: this check needs one"),
        (lambda: check("morale", 5, value=1, tag=3), "tag: expected a name"),
        (lambda: check("morale", 5, value=1, use=3), "use: expected a name"),
        (lambda: check("morale", 5, xp={1: 2}), "xp: unknown stat '1'"),
        (lambda: ladder(3), "crew: unknown build '3'"),
        (lambda: ladder([None]), "crew: unknown build 'None'"),
        (lambda: odds_map(check=[1], rules=game(MOVE, checks={"a": MOVE})), "unknown check"),
        (lambda: load_rules(None, ["check.ties"]), "changes: expected values by dotted key"),
        (lambda: playtest(None), "'None' is not a file name"),
        (lambda: plot(teladi_sim.roll("1d6", trials=0), None), "chart: this result has"),
    ],
)
def test_it_is_named_in_one_message(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_check_without_a_difficulty_points_to_the_usual_one_if_that_has():
    with pytest.raises(InputError, match="Choose a check that does: the usual one"):
        ladder(check="move", rules=game(CONTEST, checks={"move": MOVE}))

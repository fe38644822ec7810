"""Looking a loop's moves up must give the graph that working each of them out does."""

from collections import defaultdict
from itertools import pairwise

import pytest

import teladi_sim
from teladi_sim.adventure.boxes import Keyed, Range, keys_in
from teladi_sim.adventure.exploring import loop
from teladi_sim.adventure.exploring.explorer import Explorer
from teladi_sim.adventure.load import from_table
from teladi_sim.adventure.states import CREDITS, PLAYED, Column
from tests.adventure.generating import DRAFT, generated
from tests.adventure.making import check, choice, effect, loaded, measures, plan_of, table_of
from tests.adventure.reference import Solved
from tests.storm.shapes import climb, delve, gauntlet

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing leads to")

AGAIN = effect(legs=-1, next="e1") | {"when": "legs > 0"}


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """Every loop gets an atlas that can have one, however little it pays."""
    monkeypatch.setattr(loop, "_A_LAYER", 10**9)
    monkeypatch.setattr(loop, "_FEWEST_LAYERS", 0)


def with_dice(dice):
    outcomes = [
        {"name": "success", "when": "margin >= 0", "worth": 1},
        {"name": "failure", "worth": 0},
    ]
    return {
        "name": "Plain",
        "stats": ["grit"],
        "creation": {"experience": 2, "cap": 2, "step": 1},
        "check": {
            "dice": dice,
            "let": {"margin": "roll + stat - difficulty"},
            "outcomes": outcomes,
        },
    }


def moves_of(graph):
    """Each option's outcomes in each state, whatever its number. Leaves out runs that are cut."""
    named = {}
    for layer in (*graph.layers, *graph.endings):
        columns = {c: values.tolist() for c, values in layer.states().columns.items()}
        kinds = ("used", "memory", "goods", "count") if layer.ending else ()
        for row, number in enumerate(range(layer.span.start, layer.span.stop)):
            held = {
                c: some[row] for c, some in columns.items() if some[row] and c.kind not in kinds
            }
            named[number] = layer.step.position, layer.ending, frozenset(held.items())
    moves = defaultdict(set)
    for layer in (layer for layer in graph.layers if PLAYED not in layer.states().columns):
        numbers = range(layer.span.start, layer.span.stop)
        for edges in layer.edges:
            chances = (edges.chances() * (edges.targets > 0)).round(12).T.tolist()
            rows = range(len(layer)) if edges.move.rows is None else edges.move.rows.tolist()
            for row, odds, targets in zip(rows, chances, edges.targets.T.tolist(), strict=True):
                outcomes = zip(edges.outcomes.tolist(), odds, targets, strict=True)
                moves[named[numbers[row]], edges.move.option].update(
                    (outcome, chance, named[target])
                    for outcome, chance, target in outcomes
                    if chance
                )
    return moves


def forms_of(graph):
    """Whether each layer between events was looked up, in the order that they were found."""
    return [isinstance(layer.kept, Keyed) for layer in graph.layers if layer.step.opens]


def compared(table, game=DRAFT, **options):
    """The graph that is found with atlases, once it is shown to be the one found without."""
    plan = plan_of(loaded(game, table))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("teladi_sim.adventure.exploring.explorer.regrouped", lambda graph: graph)
        looked_up = Explorer(plan, **options).explore()
        patch.setattr(loop, "touched_by", lambda _: None)
        worked_out = Explorer(plan, **options).explore()
    assert not any(forms_of(worked_out))
    assert moves_of(looked_up) == moves_of(worked_out)
    return looked_up


def three_times_over(seed):
    """A generated adventure that is played as a countdown, and has no other loop."""
    game, table = generated(seed)
    for part in table.get("adventures", [table]):
        events = part["events"]
        for place, event in enumerate(events):
            earlier = {one["id"] for one in events[: place + 1]}
            inner = (one for value in event.values() for one in [value] * isinstance(value, dict))
            for one in (event, *inner, *event.get("options", ()), *event.get("table", ())):
                if one.get("next") in earlier:
                    del one["next"]
        events.append(AGAIN | {"id": "again", "effect": {"legs": -1, "next": events[0]["id"]}})
        part |= {"max_events": 100, "resources": part["resources"] | {"legs": 2}}
    return game, table


def is_plain(table):
    kinds = {e["kind"] for part in table.get("adventures", [table]) for e in part["events"]}
    return kinds <= {"check", "contract", "choice", "effect", "encounter"} and "events" in table


SEEDS = [seed for seed in range(60) if is_plain(generated(seed)[1])]


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_countdowns(seed):
    game, table = three_times_over(seed)
    compared(table, game, any_odds=seed % 5 == 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_loops_of_any_shape(seed):
    game, table = generated(seed)
    compared(table, game)


def test_many_of_the_generated_countdowns_are_looked_up():
    plans = (plan_of(loaded(*three_times_over(seed))) for seed in SEEDS[:12])
    assert sum(any(forms_of(Explorer(plan).explore())) for plan in plans) >= 4


@pytest.mark.parametrize("shape", [gauntlet(3, 4, 4, 2, 6), delve(2, 4, 3, 3), climb(3, 3, 2, 1)])
def test_the_benchmarks_shapes(shape):
    assert forms_of(compared(shape.table))[-1]


def test_a_countdown_agrees_with_brute_force():
    table = delve(2, 4, 3, 3).table
    expected = {name: float(mean) for name, mean in Solved(DRAFT, table).measures().items()}
    assert measures(from_table(table))[list(expected)].to_dict() == pytest.approx(expected)


def test_play_that_outgrows_an_atlas_gets_another():
    table = table_of(check(success={"loot": 1}), AGAIN, resources={"loot": 0, "legs": 30})
    forms = forms_of(compared(table))
    changes = [now for before, now in pairwise(forms) if now != before]
    assert changes[:3] == [True, False, True]
    assert measures(from_table(table))["resource: loot"] == pytest.approx(31 / 2)


def test_an_amount_that_shows_only_late_may_be_finer_than_those_before():
    late = effect(credits=-7) | {"when": "legs == 2"}
    table = table_of(check(failure={"credits": -500}), late, AGAIN, credits=3007)
    table |= {"resources": {"legs": 5}}
    assert any(forms_of(compared(table)))
    assert measures(from_table(table))["credits"] == pytest.approx(3000 - 500 * 6 / 2)


def test_amounts_past_four_bytes():
    table = table_of(check(failure={"credits": -(10**13)}), AGAIN, credits=4 * 10**13)
    assert any(forms_of(compared(table | {"resources": {"legs": 5}})))


class TestStatesThatPlayNeverReaches:
    def table(self, event):
        resources = {"legs": 3, "heat": {"start": 1, "max": 30}}
        return table_of(choice(hot={"heat": 1}, cool={}), event, AGAIN, resources=resources)

    def test_a_formula_may_fail_there(self):
        table = self.table(effect(credits="60 / (heat - 20) + 10"))
        assert measures(from_table(table))["won"] == 1

    def test_but_not_where_play_goes(self):
        table = self.table(effect(credits="60 / (heat - 4) + 100"))
        with pytest.raises(teladi_sim.InputError, match=r"e2.*divi"):
            measures(from_table(table))

    @pytest.mark.parametrize(
        "event", [effect(credits="100d100kh50"), check(3000, "grit", rolled_by="random")]
    )
    def test_dice_that_are_too_many_to_count_there_leave_the_answer_exact(self, event):
        table = self.table(event | {"when": "heat > 20"}) | {"crew": [{"name": "A"}]}
        assert measures(loaded(with_dice("100d100kh50"), table))["won"] == 1

    def test_but_not_if_play_comes_to_them_late(self):
        table = self.table(effect(credits="100d100kh50") | {"when": "heat > 4"})
        assert measures(from_table(table), trials=10).isna().all()

    def test_dice_are_not_counted_there(self):
        plan = plan_of(from_table(self.table(effect(credits="(heat)d6"))))
        assert not any(forms_of(Explorer(plan).explore()))


def test_a_start_that_is_already_lost_is_still_tested_after_an_event_that_changes_nothing():
    events = choice(mend={"hull": 2}, wait={}), effect(), check(failure={"hull": -1}), AGAIN
    resources = {"hull": {"start": 0, "max": 3}, "legs": 4}
    assert any(forms_of(compared(table_of(*events, resources=resources, lose_when="hull == 0"))))


def test_keys_stand_for_their_states():

    box = {CREDITS: Range(-500, 1500, 1000), Column("resource", "hull"): Range(-1, 0, 1)}
    states = Keyed.whole(box).states()
    assert [values.tolist() for values in map(states.__getitem__, box)] == [
        [-500, -500, 500, 500, 1500, 1500],
        [-1, 0] * 3,
    ]
    assert keys_in(box, states).tolist() == list(range(6))


def test_at_its_real_price_a_long_countdown_gets_an_atlas_and_a_short_retry_none(monkeypatch):
    monkeypatch.undo()
    assert forms_of(compared(gauntlet(5, 5, 6, 4, 7).table))[-1]
    retry = table_of(check(failure={"hull": -1, "next": "e1"}), resources={"hull": 3})
    assert not any(forms_of(compared(retry)))


def test_the_odds_of_sums_that_play_never_has_are_not_worked_out(monkeypatch):
    """A guess at this account has every credit, each with its own bonus. Play comes to few."""
    monkeypatch.undo()
    game = with_dice("1d20") | {"abilities": [{"name": "Rich", "bonus": "credits / 10000"}]}
    wager = check(15, "grit", success={"credits": 1}, failure={"credits": -2000})
    table = table_of(wager, AGAIN, crew=[{"name": "A"}], credits=200_000, resources={"legs": 40})
    assert not any(forms_of(Explorer(plan_of(loaded(game, table))).explore()))


def test_a_group_check_that_reads_the_dice_still_merges_equal_states():
    climbing = check(50, "grit", rolled_by="everyone", failure={"hull": "margin // 25"})
    table = table_of(climbing, crew=[{"name": "A"}, {"name": "B"}], resources={"hull": 4})
    _, _, second, _ = Explorer(plan_of(loaded(with_dice("1d100"), table))).explore().layers
    assert sorted(second.states()[Column("resource", "hull")]) == [2, 3, 4]


def test_questions_about_an_account_that_falls_from_past_four_bytes():
    ruin = {key: {"credits": -2_999_990_000} for key in ("success", "partial", "failure")}
    again = AGAIN | {"effect": {"legs": -1, "next": "e2"}}
    events = check(**ruin), choice(fee={"credits": -100}, toll={"credits": -200}), again
    table = table_of(*events, credits=3 * 10**9, resources={"legs": 9})
    assert any(forms_of(compared(table)))
    profits = teladi_sim.sensitivity(from_table(table), trials=0)["profit"]
    assert profits[0] == pytest.approx(-2_999_990_000 - 100 * 10, abs=1e-3)

"""Adventure files: as people type them, and with each mistake."""

import contextlib
import tomllib

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

import teladi_sim
from teladi_sim import InputError
from teladi_sim.adventure.load import from_table
from teladi_sim.inputs.files import bundled
from tests.adventure.generating import generated
from tests.adventure.known import TABLES
from tests.adventure.making import (
    ANN,
    BO,
    COURIER,
    check,
    effect,
    loaded,
    measures,
    table_of,
    trade,
)

PAYOUT = {"kind": "payout"}
OWN = {"kind": "personal-trade", "who": "Ann"}
HULL = {"resources": {"hull": 1}}


def saved(table, path):
    path.write_text(tomlkit.dumps(table), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            table_of(check(failure={"next": "e11"})),
            "events['e1'].failure.next: unknown event 'e11'",
        ),
        (table_of(check(next="home")), "events['e1'].next: unknown event 'home'"),
        (table_of(check(who="Anne")), "events['e1']: who: unknown crew member 'Anne'. Did you"),
        (table_of(check(stat="luck")), "events['e1']: stat: unknown stat 'luck'"),
        (table_of(check(), check(id="E1")), "events['E1'].id: 'E1' is already the id of event 1"),
        (table_of(check(id="Won")), "'Won' is an ending"),
        (table_of(check(kind="chek")), "events['e1'].kind: unknown kind 'chek'"),
        (table_of(check(), crew=[]), "crew: needs at least 1"),
        (table_of(check(), crew=[ANN, ANN]), "crew: 'Ann' is given twice"),
        (
            table_of(check(), crew=[ANN | {"xp": {"morale": 3.1}}]),
            "crew['Ann']: xp: 3.1 experience",
        ),
        (table_of(check(), crew=[ANN | {"xp": 3}]), "crew['Ann'].xp: expected a table"),
        (table_of(check(), crew=[ANN | {"role": "Cook"}]), "crew['Ann']: unknown role"),
        (table_of(check(), crew=[ANN | {"learns": ["x"]}]), "learns: unknown stat"),
        (table_of(), "either [[events]], or [[adventures]]"),
        (table_of(trade(1, sell="ore")), "events['e1'].sell: the company never buys 'ore'"),
        (table_of(trade(1, buy="ore"), trade(1, sell="ore") | OWN), "Ann never buys 'ore'"),
        (table_of(trade(1, buy="ore", sell="ore")), "either `buy` or `sell`"),
        (table_of(trade(1, buy="ore", same_market=True)), "belongs on the sale"),
        (table_of(trade(0, buy="ore")), "events['e1'].price: must be from"),
        (table_of(check(), credits=10**15 + 1), "credits: must be from 0 to"),
        (table_of(check(), max_events=5001), "max_events: must be from 1 to 5,000"),
        (table_of(*[check()] * 1001), "events: over the limit of 1,000"),
        (table_of({"kind": "encounter", "table": [{"weight": 0}]}), "a weight of 0"),
        (table_of({"kind": "boarding", "difficulty": 5, "rounds": 0}), "['e1']: rounds: must be"),
        (table_of({"kind": "boarding", "difficulty": 5, "party": ["Ann", "ann"]}), "given twice"),
        (table_of(PAYOUT | {"proposals": [{}]}), "either an `amount` or a `share`"),
        (table_of(PAYOUT | {"proposals": [{"amount": 1}] * 2}), "each proposal needs `voters`"),
        (table_of(PAYOUT | {"proposals": [{"amount": 1, "voters": ["Ann"]}] * 2}), "given twice"),
        (
            table_of(check(failure={"hul": -1}), **HULL),
            "['e1']: failure.hul: unknown resource 'hul'",
        ),
        (table_of(check(failure={"credit": -1})), "failure.credit: unknown key 'credit'. Did you"),
        (table_of(check(failure={"credits": 2e15})), "['e1'].failure.credits: must be from"),
        (table_of(check(failure={"hull": "-fuel"}), **HULL), "failure.hull: '-fuel': unknown name"),
        (table_of(effect(hull="roll"), **HULL), "['e1']: effect.hull: 'roll': unknown name"),
        (table_of(check(when="fuel > 0"), **HULL), "['e1']: when: 'fuel > 0': unknown name"),
        (table_of(check("highest(hull)"), **HULL), "['e1']: difficulty: 'highest(hull)': unknown"),
        (table_of(check(), lose_when="hul < 1", **HULL), "lose_when: 'hul < 1': unknown name"),
        (table_of(check(), goal="wins"), "goal: 'wins': unknown name"),
        (table_of(check(), resources={"next": 1}), "resources.next: 'next' already means"),
        (table_of(check(), resources={"Morale": 1}), "resources: 'Morale' already means"),
        (table_of(check(), resources={"roll": 1}), "resources: 'roll' already means"),
        (table_of(check(), resources={"hull": -1}), "hull: it starts at -1, below its min of 0"),
        (table_of(check(), resources={"a": {"start": 4, "max": 3}}), "above its max of 3"),
        (table_of(check(sucess={})), "['e1']: sucess: unknown outcome 'sucess'. Did you mean"),
        (table_of(check(dificulty=3)), "['e1'].dificulty: unknown key 'dificulty'. Did you mean"),
        (table_of({"kind": "check", "stat": "morale"}), "['e1']: difficulty: this key is required"),
        (table_of(check(check="duel")), "['e1']: check: "),
        (table_of(check(stat=[])), "['e1'].stat: needs at least 1"),
        (table_of(check(rolled_by="all")), "['e1'].rolled_by: unknown value 'all'"),
        (table_of(check(kind="contract", reward=1, ask=2, rolled_by="everyone")), "one fee"),
        (table_of({"kind": "choice", "options": [{"name": "a"}] * 2}), "'a' is given twice"),
        (
            table_of(check(), crew=[{"name": "Ann", "role": "Pilot"}]),
            "faction: this key is required",
        ),
        (table_of(adventures=[{"file": "gone.toml"}]), "gone.toml: no such file"),
        (table_of(adventures=[{"file": "bad.toml"}]), "cannot hold another campaign"),
        (table_of(adventures=[{"file": str(COURIER), "events": [check()]}]), "not both"),
        (table_of(adventures=[{"file": str(COURIER), "repeat": 600}] * 2), "limit of 1,000"),
        (table_of(adventures=[{"file": "the-long-way-round"}]), "unknown crew member 'Yalos"),
    ],
)
def test_a_mistake_is_named(table, message, tmp_path):
    with pytest.raises(InputError) as refusal:
        teladi_sim.load_adventure(saved(table, tmp_path / "bad.toml"))
    assert str(refusal.value).startswith(f"{tmp_path / 'bad.toml'}: ")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("table", "place"),
    [
        (table_of(effect(hull=-1), check("3 / hull")), "events['e2']: difficulty: '3 / hull'"),
        (table_of(effect(hull=-1), check(when="1 / hull")), "events['e2']: when: '1 / hull'"),
        (table_of(check(failure={"hull": "1 / (roll - 2)"})), "events['e1']: failure.hull: "),
        (table_of(effect(hull="1 / (1d4 - 3)")), "events['e1']: effect.hull: "),
        (table_of(effect(hull=-1), lose_when="1 / hull < 0"), "events['e1']: lose_when: "),
        (table_of(effect(hull=-1), goal="1 / hull"), "goal: '1 / hull'"),
    ],
)
def test_a_formula_that_fails_in_play_is_named(table, place, tmp_path):
    path = saved(table | HULL, tmp_path / "bad.toml")
    with pytest.raises(InputError, match="division by zero") as refusal:
        teladi_sim.play(path)
    assert str(refusal.value).startswith(f"{path}: {place}")


def test_a_formula_may_fail_where_play_cannot_go():
    guarded = table_of(effect(hull=-1), check("3 / hull", when="hull > 0"), **HULL)
    assert measures(from_table(guarded))["won"] == 1
    falling = effect(hull=-1, credits="1 / hull", next="e1")
    cut_first = table_of(falling, resources={"hull": 9}, max_events=5)
    assert measures(from_table(cut_first))["unfinished"] == 1


@pytest.mark.filterwarnings("ignore:.*nothing leads to")
@pytest.mark.parametrize("seed", range(12))
def test_an_adventure_is_the_same_after_a_round_trip_through_its_table(seed):
    written = from_table(generated(seed)[1])
    again = from_table(tomllib.loads(tomlkit.dumps(written.as_table())))
    assert again.as_table() == written.as_table()
    game = generated(seed)[0]
    assert measures(loaded(game, again.as_table())).equals(measures(loaded(*generated(seed))))


def test_copies_with_another_start_or_a_shifted_formula():
    original = loaded(*TABLES["break-in"])
    (name,) = teladi_sim.load_rules(original._rules).resources
    spent = original.with_resource(name.upper(), 0)
    assert measures(spent)[f"resource: {name}"] == 0
    assert measures(spent)["won"] < measures(original)["won"]
    hull = from_table(table_of(check("2 + hull"), resources={"hull": {"start": 1, "max": 1}}))
    assert measures(hull.with_resource("hull", 3))["resource: hull"] == 3
    assert hull.with_shifts({"e1": -0.5}).difficulties == {"e1": "(2 + hull) - 0.5"}
    with pytest.raises(InputError, match="hull: it starts at -1, below its min"):
        hull.with_resource("hull", -1)


def test_the_command_line_refuses_without_a_traceback(refused):
    assert "Did you mean 'salt-and-scripture'?" in refused("play salt-and-scriptures")


def test_an_event_that_nothing_leads_to_is_pointed_out(tmp_path):
    table = table_of(check(next="e4"), check(), check(next="e2"), check())
    with pytest.warns(UserWarning, match="nothing leads to e2 and e3"):
        teladi_sim.load_adventure(saved(table, tmp_path / "island.toml"))


def test_a_file_as_people_type_it_gives_the_clean_result(tmp_path):
    text = COURIER.read_text().replace("6.5", '" 6.5"').replace('next = "sell"', 'Next = " SELL"')
    text = text.replace('"Argon"', '"argon "').replace('"check"', '"Check"').replace("crew", "CREW")
    text = text.replace('sell = "Coils"', 'Sell = "coils"').replace("piloting", "Piloting")
    (messy := tmp_path / "mon été.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert measures(messy).equals(measures(COURIER))


def test_a_campaign_chains_files_beside_it_with_its_own_crew_and_account(tmp_path):
    saved(table_of(check(success={"credits": 6}), crew=[BO], credits=999), tmp_path / "job.toml")
    parts = [
        {"file": "job.toml", "repeat": 2, "experience": 1},
        {"File": "job.toml", "name": "End"},
    ]
    table = table_of(adventures=parts, crew=[ANN | {"learns": ["piloting"]}], credits=100)
    campaign = teladi_sim.load_adventure(saved(table, tmp_path / "campaign.toml"))
    assert measures(campaign)["credits"] == pytest.approx(100 + 3 + 4 + 5)
    assert measures(campaign.with_difficulty("end: e1", 9))["credits"] == pytest.approx(107)


def test_a_copy_leaves_the_original_alone():
    original = teladi_sim.load_adventure(COURIER)
    changed = original.with_member("fitter", faction="Yaki").with_difficulty("Chase", 0.1 + 0.2)
    assert (changed.crew[0].faction, changed.difficulties["chase"]) == ("Yaki", 0.3)
    assert (original.crew[0].faction, original.difficulties["chase"]) == ("Argon", 4.5)
    with pytest.raises(InputError, match="unknown event with a difficulty"):
        original.with_difficulty("buy", 3)


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


WORDS = st.sampled_from(["won", "next", "kind", "file", "events", "credits", "trade", "50%", ""])
JUNK = st.recursive(
    st.one_of(WORDS, st.text(max_size=5), st.integers(), st.floats(), st.booleans(), st.dates()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.filterwarnings("ignore:.*nothing leads to")
@settings(max_examples=100)
@given(st.sampled_from(list(bundled("adventure").values())), st.data())
def test_a_damaged_file_plays_or_is_refused_in_our_words(tmp_path_factory, source, data):
    table = tomllib.loads(source.read_text(encoding="utf-8"))
    spots = list(places(table))
    node, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    damage = data.draw(st.sampled_from(["replace", "delete", "add"]))
    if damage == "delete":
        del node[key]
    else:
        node[data.draw(WORDS) if damage == "add" and isinstance(node, dict) else key] = data.draw(
            JUNK
        )
    path = saved(table, tmp_path_factory.getbasetemp() / "damaged.toml")
    with contextlib.suppress(InputError):
        endings = measures(path, "simulated", trials=10)[["won", "lost", "unfinished"]]
        assert endings.sum() == pytest.approx(1)

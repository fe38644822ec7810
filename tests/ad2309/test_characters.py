"""Rolled attributes, build points and skill pools."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teladi_sim import InputError, ad2309_characters, ad2309_skills
from tests.ad2309 import oracle
from tests.ad2309.support import RULES, agrees, close_to

ATTRIBUTES = [a + b - 10 for a, b in product(oracle.die(6), repeat=2)]


def test_known_attributes():
    result = ad2309_characters(trials=100_000)
    assert "averages −3, and is at or above the human average 16.7%" in result.about.notes[0]
    assert "18 build points" in result.about.notes[1]
    mean_shortfall = sum(max(-value, 0) for value in ATTRIBUTES) / 36
    assert result["build_points"] @ result["exact"] == pytest.approx(6 * mean_shortfall)
    assert agrees(result)


def test_build_points_match_brute_force():
    changes = {
        "remove": ["pools", "skills"],
        "attributes": ["brawn", "brains"],
        "pools": {"all": {"points": 1}},
        "skills": {"any": {"all": 1}},
        "creation": {"price": 2, "build_points": 12},
    }
    result = ad2309_characters(rules=RULES.extended(changes), trials=0)
    pairs = list(product(ATTRIBUTES, repeat=2))
    costs = sorted(2 * (max(-a, 0) + max(-b, 0)) for a, b in pairs)
    sums = sorted(map(sum, pairs))
    assert result.set_index("build_points")["exact"].to_dict() == close_to(oracle.shares(costs))
    assert f"enough for {sum(cost <= 12 for cost in costs) / 1296:.1%}" in result.about.notes[2]
    assert f"at least {sums[1166] - sums[129]} more" in result.about.headline
    assert f"and {costs[1166]} are enough" in result.about.headline


def test_attributes_modify_pools_and_a_skill_draws_on_several():
    result = ad2309_skills(
        attributes="Dexterity=-4, mind=2", raises={"dexterity": 3}, buy="dodge=1"
    )
    pools = result.set_index("pool")
    assert pools.loc["dexterity"].tolist() == [14, 4, 10]
    assert pools.loc["physical"].tolist() == [23, 12, 11]
    assert pools.loc["mental"].tolist() == [26, 0, 26]
    highest = result.about.charts[1].data.set_index("skill")["rating"]
    assert (highest["dodge"], highest["firearms"]) == (1 + 11 // 3, -3 + 10 // 2)


def test_the_last_point_may_be_spent_and_no_more():
    assert ad2309_skills(buy="perception=5", raises="will=20")["left"].min() == 0
    with pytest.raises(InputError, match=r"buy: .* 18 points from the intuition pool, .* holds 16"):
        ad2309_skills(buy="perception=6")
    with pytest.raises(InputError, match="27 points from the physical pool, which holds 26"):
        ad2309_skills(attributes="dexterity=2", buy="dodge=6")
    with pytest.raises(InputError, match="raises: this costs 21 build points, and there are 20"):
        ad2309_skills(raises="will=20,mind=1")
    with pytest.raises(InputError, match="costs 22 build points"):
        ad2309_skills(raises="will=11", rules=RULES.changed({"creation.price": 2}))


@pytest.mark.parametrize("given", [{"buy": "dodge=-4"}, {"raises": "will=-1"}])
def test_points_cannot_be_sold_back(given):
    with pytest.raises(InputError, match="must be from"):
        ad2309_skills(**given)


@given(
    st.dictionaries(st.sampled_from(RULES.attributes), st.integers(-12, 5)),
    st.dictionaries(st.sampled_from(list(RULES.skills)), st.integers(-3, 4), max_size=3),
)
def test_no_pool_is_overspent(attributes, buy):
    sizes = ad2309_skills(attributes=attributes).set_index("pool")["points"]
    costs = [
        sum(RULES.skills[skill].get(pool, 0) * (rating + 3) for skill, rating in buy.items())
        for pool in sizes.index
    ]
    if (sizes >= costs).all():
        assert ad2309_skills(attributes=attributes, buy=buy)["spent"].tolist() == costs
    else:
        with pytest.raises(InputError, match="pool, which holds"):
            ad2309_skills(attributes=attributes, buy=buy)

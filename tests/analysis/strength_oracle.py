"""Strength as docs/balance.md defines it, event by event in fractions, for rulesets with a d6."""

from fractions import Fraction

from tests import oracle
from tests.oracle import number

D6 = oracle.die(range(1, 7))


def member(rules, faction, role, xp):
    return role, {name: oracle.stat(rules, faction, role, xp, name) for name in rules["stats"]}


def _ability(rules, role):
    return rules["roles"][role].get("ability", {}) if role else {}


def _odds(rules, who, stat, difficulty, repeat):
    role, stats = who
    times = oracle.times_rolled(rules, role, stat, stats[stat], repeat) if role else 1
    return oracle.check(rules["check"], D6, stats[stat], difficulty, times)


def _check(rules, mix, crew, stat, difficulty, repeat):
    worth = number(mix.get("partial_worth", rules["check"]["partial_worth"]))
    odds = [_odds(rules, who, stat, difficulty, repeat) for who in crew]
    scores = [each.get("success", 0) + worth * each.get("partial", 0) for each in odds]
    stand_ins = [
        score
        for (role, _), score in zip(crew, scores, strict=True)
        if _ability(rules, role).get("kind") == "take-check"
        and _ability(rules, role)["stat"] == stat
    ]
    anyone = sum(max([score, *stand_ins]) for score in scores) / len(crew)
    personal = number(mix["personal"])
    return (1 - personal) * max(scores) + personal * anyone


def _trade(rules, who):
    role, stats = who
    table, twice = rules["negotiation"], _ability(rules, role).get("kind") == "second-negotiation"
    gains = [oracle.negotiate(table, D6, stats[table["stat"]], twice, s) for s in ("buy", "sell")]
    return (
        sum(max(oracle.mean(gain), 0) for gain in gains)
        / 2
        / number(rules["strength"]["trade_gain"])
    )


def strength(rules, crew):
    mix = rules["mixes"][rules["strength"]["mix"]]
    [band] = mix["difficulties"]
    levels = [Fraction(n, 10) for n in range(round(band["from"] * 10), round(band["to"] * 10) + 1)]
    repeats = number(mix["repeat_repairs"])
    events = [
        (
            number(mix["checks"].get(stat, 1)) * share / len(levels),
            _check(rules, mix, crew, stat, difficulty, repeat),
        )
        for stat in rules["stats"]
        for difficulty in levels
        for repeat, share in ((False, 1 - repeats), (True, repeats))
    ]
    successes = sum(
        _odds(rules, who, rules["boarding"]["stat"], difficulty, False).get("success", 0)
        * _ability(rules, who[0]).get("actions", 1)
        for who in crew
        for difficulty in levels
    ) / len(levels)
    events += [
        (number(mix["trades"]), max(_trade(rules, who) for who in crew)),
        (number(mix["boardings"]), successes / number(rules["strength"]["boarding_successes"])),
    ]
    return sum(weight * min(score, 1) for weight, score in events) / sum(
        weight for weight, _ in events
    )


def with_ordinary_mates(rules, who):
    even = number(rules["creation"]["experience"]) / len(rules["stats"])
    mate = None, dict.fromkeys(rules["stats"], even)
    return strength(rules, [who, *[mate] * (rules["strength"]["crew_size"] - 1)])

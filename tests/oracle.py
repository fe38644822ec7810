"""The rules by brute force, in fractions: every fall of the dice is listed and judged.

It imports nothing from the package. A ruleset here is the plain table of its file, and a
distribution is a dict from result to chance.
"""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations, product

D6 = dict.fromkeys(range(1, 7), Fraction(1, 6))


def number(value):
    """The decimal that was written, not the float nearest to it."""
    return Fraction(str(value))


def die(faces):
    return dict.fromkeys(faces, Fraction(1, len(faces)))


def joint(judge, *rolls):
    """The distribution of `judge(a, b, ...)` over independent rolls."""
    chances = defaultdict(Fraction)
    for fall in product(*(roll.items() for roll in rolls)):
        chances[judge(*(result for result, _ in fall))] += math.prod(p for _, p in fall)
    return dict(chances)


def pool(one, count, keep=None, highest=True):
    return joint(lambda *dice: sum(sorted(dice, reverse=highest)[:keep]), *[one] * count)


def exploding(faces, rerolls):
    if not rerolls:
        return die(faces)
    top = max(faces)
    return joint(lambda a, b: a + b if a == top else a, die(faces), exploding(faces, rerolls - 1))


def mean(roll):
    return sum(result * chance for result, chance in roll.items())


def rounded(value, reading):
    if reading == "up":
        return math.ceil(value)
    return math.floor(value + Fraction(1, 2) if reading == "nearest" else value)


def stat(rules, faction, role, xp, name):
    parts = (xp, rules["factions"][faction], rules["roles"][role].get("bonus", {}))
    return min(sum(number(part.get(name, 0)) for part in parts), number(rules["creation"]["cap"]))


def times_rolled(rules, role, name, value, repeat_repair):
    ability = rules["roles"][role].get("ability", {})
    if ability.get("stat") == name and ability["kind"] == "keep-highest":
        return ability["dice"]
    if ability.get("stat") == name and ability["kind"] == "repeat-repair" and repeat_repair:
        return max(1, rounded(value, rules["repair"]["fractions"]))
    return 1


def outcome(check, total, difficulty):
    if total > difficulty or (total == difficulty and check["ties"] == "succeed"):
        return "success"
    if check["partial"] == "floor":
        partial = total > math.floor(difficulty)
    elif check["partial"] == "floor-inclusive":
        partial = total >= math.floor(difficulty)
    else:
        partial = total > difficulty - number(check["partial"])
    return "partial" if partial else "failure"


def check(reading, dice, value, difficulty, times=1):
    best = dice
    for _ in range(times - 1):
        best = joint(max, best, dice)
    return joint(lambda rolled: outcome(reading, rolled + value, difficulty), best)


def gain(negotiation, total):
    total = rounded(total, negotiation["fractions"])
    rows = sorted(negotiation["table"], key=lambda row: row["from"])
    if negotiation["outside"] == "no-change" and not rows[0]["from"] <= total <= rows[-1]["to"]:
        return Fraction(0)
    reached = [row for row in rows if row["from"] <= total] or rows[:1]
    return number(reached[-1]["gain"])


def negotiate(negotiation, dice, value, twice=False, side="buy"):
    once = joint(lambda rolled: gain(negotiation, rolled + value), dice)
    reading = negotiation["second_roll"]
    if not twice or (reading != "best" and mean(once) <= 0):
        return once

    def compounded(first, second):
        way = -1 if side == "buy" else 1
        price = (1 + way * first / 100) * (1 + way * second / 100)
        return way * (price - 1) * 100

    rule = {"best": max, "add": lambda a, b: a + b, "compound": compounded}[reading]
    return joint(rule, once, once)


def vote(count, dice, ayes, noes):
    def side(values):
        weigh = sum if count == "sum" else max
        return joint(
            lambda *rolled: weigh(r + value for r, value in zip(rolled, values, strict=True)),
            *[dice] * len(values),
        )

    return joint(
        lambda a, b: "for" if a > b else "tie" if a == b else "against", side(ayes), side(noes)
    )


def board(operation, actions, any_defenders=False):
    """The chances of (won, beaten back, out of time) for a party that plays to win, then to last.

    Defenders are the weakest or the strongest, or with `any_defenders` whoever is best.
    """
    actions = sorted(actions)
    everyone = range(len(actions))
    choices = [
        set(chosen)
        for size in range(len(actions) + 1)
        for chosen in combinations(everyone, size)
        if any_defenders or list(chosen) in (list(everyone[:size]), list(everyone[-size:]))
    ]

    def after_round(progress, hits, rounds, defenders):
        ends = [0, 0, 0]
        for landed in product((True, False), repeat=len(actions)):
            chance = math.prod(p if hit else 1 - p for p, hit in zip(actions, landed, strict=True))
            cancelled = sum(landed[index] for index in defenders)
            taken = max(operation["enemy_hits"] - cancelled, 0)
            later = best(progress + sum(landed) - cancelled, hits + taken, rounds - 1)
            ends = [so_far + chance * end for so_far, end in zip(ends, later, strict=True)]
        return tuple(ends)

    @cache
    def best(progress, hits, rounds):
        if progress >= operation["progress"]:
            return 1, 0, 0
        if hits > operation["hits"]:
            return 0, 1, 0
        if not rounds:
            return 0, 0, 1
        ways = (after_round(progress, hits, rounds, defenders) for defenders in choices)
        return max(ways, key=lambda ends: (ends[0], ends[2]))

    return best(0, 0, operation["rounds"])

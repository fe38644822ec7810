"""What is likely to surprise the designer in an AD 2309 ruleset, and how to mend it."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from teladi_sim.balance.findings import Finding, severity
from teladi_sim.balance.variations import first_that_works
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.character import (
    CREATION_KEYS,
    SKILL_KEYS,
    attribute_roll,
    enough_build_points,
    highest_ratings,
    points_needed_roll,
    pool_sizes,
    tenths,
)
from teladi_sim.extras.ad2309.checks import (
    SUCCESS,
    action_chances,
    just_short,
    quickest,
    stress_dice,
    stress_effect,
    surest,
)
from teladi_sim.extras.ad2309.combat import HIT, Shot, added_to_hit, attack_chances
from teladi_sim.extras.ad2309.duel import attacks_by_aim
from teladi_sim.extras.ad2309.questions.attacks import affordable_weapons
from teladi_sim.extras.ad2309.questions.given import (
    ATTACK_KEYS,
    average_shot,
    damage_keys,
    every_prospect,
    skill_range,
    stress_keys,
)
from teladi_sim.extras.ad2309.ruleset import MAX_RATING, Ad2309Rules
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.tables import join_key, split_key
from teladi_sim.results import units

_ASSUMED = " This rests on assumed values."
_NOTICEABLE_SHORTFALL = 0.25  # of an attribute point
_NOTICEABLE_CHANCE = 0.02
_NOTICEABLE_SAVING = 0.1  # of the attacks that it takes to bring a defender down
_DEVIATIONS = (2, 3, 4, 5, 10)
_MOST_FRAME_RAISE = 4


def findings(rules: Ad2309Rules) -> list[Finding]:
    """Those that rest on sourced values alone come first."""
    searches = (
        *(_stress_helps, _stress_out_of_order, _below_average, _few_build_points),
        *(_sure_surprise, _idle_weapon_skills, _unaffordable_skills, _idle_time_frames),
    )
    found = [finding for search in searches for finding in search(rules)]
    return sorted(found, key=lambda finding: finding.finding.endswith(_ASSUMED))


def keys(rules: Ad2309Rules) -> tuple[str, ...]:
    tasks = ("stress", "action", "maneuver")
    return (*CREATION_KEYS, *SKILL_KEYS, *tasks, "weapons", *damage_keys(average_shot(rules)))


def _caveat(rules: Ad2309Rules, *read: str) -> str:
    return _ASSUMED if rules.assumed_among(*read) else ""


def _stress_helps(rules: Ad2309Rules) -> Iterator[Finding]:
    # Lowering one level's modifier would mend that level, and make the next one easier than it.
    skill, changes = just_short(rules), {"action.stress": "never-helps"}
    for name in rules.stress:
        gain = float(stress_effect(rules, name, skill))
        if gain > 0:
            yield Finding(
                "stress-helps",
                name,
                severity(gain, medium=0.1, high=0.3),
                gain,
                f"At skill {units.signed(skill)}, an action never succeeds when calm, and "
                f"succeeds {units.chance(gain)} of the time under {name} stress."
                + _caveat(rules, join_key(("stress", name))),
                "Let the stress die cancel the stress modifier but never exceed it, which "
                "keeps the odds of any action that succeeds when calm",
                "chance",
                changes,
            )


def _stress_out_of_order(rules: Ad2309Rules) -> Iterator[Finding]:
    """Only where calm succeeds: below that, a bigger die does better because stress helps."""
    skills = just_short(rules) + 1 + np.arange(skill_range(rules).size)
    success = {name: action_chances(rules, name, skills)[:, SUCCESS] for name in rules.stress}
    for name, milder in _milder_levels(rules).items():
        if not milder:
            continue
        gaps = np.array([success[name] - success[other] for other in milder])
        other, at = np.unravel_index(gaps.argmax(), gaps.shape)
        if (gap := float(gaps.max())) > _NOTICEABLE_CHANCE:
            lowered = _stress_in_order(rules, skills)
            changes = {join_key(("stress", level, "modifier")): n for level, n in lowered.items()}
            levels = listed(f"{units.signed(n)} for {level} stress" for level, n in lowered.items())
            yield Finding(
                "more-stress-is-easier",
                name,
                severity(gap, medium=0.1, high=0.3),
                gap,
                f"At skill {units.signed(int(skills[at]))}, an action succeeds "
                f"{units.chance(success[name][at], 0)} of the time under {name} stress, and only "
                f"{units.chance(success[milder[other]][at], 0)} under {milder[other]} stress, "
                "whose die is smaller."
                + _caveat(rules, *(join_key(("stress", each)) for each in (name, milder[other]))),
                f"Use a modifier of {levels}, so that more stress is never easier",
                "points",
                changes,
            )


def _milder_levels(rules: Ad2309Rules) -> dict[str, list[str]]:
    """For each level, from the mildest up, those below it. More stress means a bigger die."""
    sizes = {name: np.ptp(odds(stress_dice(level)).results) for name, level in rules.stress.items()}
    ranked = sorted(sizes, key=sizes.__getitem__)
    return {name: [other for other in ranked if sizes[other] < sizes[name]] for name in ranked}


def _stress_in_order(rules: Ad2309Rules, skills: Array) -> dict[str, int]:
    """The least lowering of modifiers that leaves no level easier than a milder one."""
    modifiers, success = {}, dict[str, Array]()
    for name, milder in _milder_levels(rules).items():
        key, now = join_key(("stress", name, "modifier")), rules.stress[name].modifier
        ceiling = np.min([np.ones(skills.size), *(success[other] for other in milder)], axis=0)
        for modifier in range(now, -MAX_RATING - 1, -1):
            lowered = rules.changed({key: modifier} if modifier < now else {})
            success[name] = action_chances(lowered, name, skills)[:, SUCCESS]
            if (success[name] - ceiling).max() <= _NOTICEABLE_CHANCE:
                break
        if modifier < now:
            modifiers[name] = modifier
    return modifiers


def _below_average(rules: Ad2309Rules) -> Iterator[Finding]:
    mean = odds(attribute_roll(rules)).mean
    shortfall = rules.scale.average - mean
    if shortfall > _NOTICEABLE_SHORTFALL:
        dice = _plus(rules.creation.dice, math.ceil(shortfall - _NOTICEABLE_SHORTFALL))
        changes = first_that_works(rules, [{"creation.dice": dice}])
        yield Finding(
            "below-average",
            "attributes",
            severity(shortfall, medium=1, high=4),
            shortfall,
            f"The mean rolled attribute is {units.signed(mean)}, which is "
            f"{units.number(shortfall)} below the stated human average of "
            f"{units.signed(rules.scale.average)}." + _caveat(rules, "creation.dice", "scale"),
            f"Say that build points are meant to close the gap, or roll {dice}",
            changes=changes,
        )


def _plus(dice: str, amount: int) -> str:
    """As a player would write it: 2d6-10 plus 3 is 2d6-7."""
    if constant := re.fullmatch(r"(.*[\w%!)]) ?([+-]) ?(\d+)", dice):
        dice, amount = constant[1], amount + int(constant[2] + constant[3])
    return f"{dice}{amount:+}" if amount else dice


def _few_build_points(rules: Ad2309Rules) -> Iterator[Finding]:
    stuck = 1 - enough_build_points(rules)
    enough = tenths(odds(points_needed_roll(rules)))[1]
    if enough > rules.creation.build_points:
        changes = first_that_works(rules, [{"creation.build_points": enough}])
        yield Finding(
            "few-build-points",
            "attributes",
            severity(stuck, medium=0.5, high=0.9),
            stuck,
            f"With {units.counted(rules.creation.build_points, 'build point')}, "
            f"{units.chance(stuck)} of characters must stay below average in some attribute."
            + _caveat(rules, *CREATION_KEYS),
            f"Give {enough} build points, enough for nine characters in ten",
            "chance",
            changes,
        )


def _sure_surprise(rules: Ad2309Rules) -> Iterator[Finding]:
    ambush, attack = replace(average_shot(rules), aware=False), rules.attack
    if attack_chances(rules, ambush)[HIT] == 1:
        harder = _margin(rules, ambush, 0.1) + 1
        raised = {"attack.needed": attack.needed + harder, "attack.aware": attack.aware + harder}
        changes = first_that_works(rules, [raised])
        yield Finding(
            "sure-surprise",
            "attack",
            "medium",
            1.0,
            "An average attacker always hits an unaware average defender exactly where aimed."
            + _caveat(rules, *ATTACK_KEYS),
            f"Make only attacks on an unaware defender harder, by {harder}",
            "chance",
            changes,
        )


def _margin(rules: Ad2309Rules, shot: Shot, share: float) -> int:
    """By how much the attack hits on the best roll among this share of the worst."""
    rolled = int(odds(parse(rules.attack.dice)).quantiles(np.array(share)))
    return rolled + added_to_hit(rules, shot) - rules.attack.needed


def _idle_weapon_skills(rules: Ad2309Rules) -> Iterator[Finding]:
    for name in affordable_weapons(rules):
        shot = replace(average_shot(rules), weapon=name)
        weak, strong = _attacks_by_skill(rules, shot)
        saving = 1 - strong / weak
        if saving >= _NOTICEABLE_SAVING:
            continue
        if strong > rules.duel.rounds and attack_chances(rules, shot)[HIT] > 0:
            continue  # a weapon that is too feeble to bring anyone down is no fault of the skill
        changes = _rewarding_skill(rules, shot)
        gives = listed(f"a {split_key(key)[-1]} of {units.number(n)}" for key, n in changes.items())
        yield Finding(
            "worthless-skill",
            f"fighting with the {name}",
            "medium" if saving > _NOTICEABLE_SAVING / 10 else "high",
            saving,
            f"With the {name}, skill is worth {'next to ' * (saving > 0)}nothing. At the best aim, "
            f"skill {units.signed(rules.scale.weak)} brings a defender down in "
            f"{units.counted(round(weak, 1), 'attack')}, and skill "
            f"{units.signed(rules.scale.strong)} in {units.number(strong, 1)}."
            + _caveat(rules, *damage_keys(shot)),
            f"Make a poor roll cost something, by giving the {name} {gives}"
            if changes
            else "Make a shot that deviates do less harm than one that hits where it was aimed",
            "chance",
            changes,
        )


def _attacks_by_skill(rules: Ad2309Rules, shot: Shot) -> list[float]:
    """How many the weakest and the strongest need, each at their best aim."""
    ends = (replace(shot, skill=skill) for skill in (rules.scale.weak, rules.scale.strong))
    return [min(attacks_by_aim(rules, end).values()) for end in ends]


def _rewarding_skill(rules: Ad2309Rules, shot: Shot) -> dict[str, Any]:
    """Either the roll decides too little about the hit, or a shot that deviates is as good."""
    weapon = rules.weapons[shot.weapon]
    deviation, modifier = (join_key(("weapons", shot.weapon, k)) for k in ("deviation", "modifier"))
    wider = [{deviation: more} for more in _DEVIATIONS if more > weapon.deviation]
    even = {modifier: weapon.modifier - _margin(rules, shot, 0.5)}

    def rewards(changed: Ad2309Rules) -> bool:
        weak, strong = _attacks_by_skill(changed, shot)
        return 1 - strong / weak >= 2 * _NOTICEABLE_SAVING

    return first_that_works(rules, [*wider, even, *(even | each for each in wider)], rewards)


def _unaffordable_skills(rules: Ad2309Rules) -> Iterator[Finding]:
    strong = rules.scale.strong
    sizes = pool_sizes(rules, dict.fromkeys(rules.attributes, strong))
    for name, rating in highest_ratings(rules, sizes, {}).items():
        if rating > rules.creation.untrained:
            continue
        short = {pool: cost for pool, cost in rules.skills[name].items() if cost > sizes[pool]}
        changes = {join_key(("skills", name, pool)): 1 for pool in short} | {
            join_key(("pools", pool, "points")): 1
            + abs(strong * sum(rules.pools[pool].per.values()))
            for pool in short
            if not sizes[pool]
        }
        pools = listed(f"the {pool} pool{'' if sizes[pool] else ', made larger'}" for pool in short)
        costs = (
            f"{cost:,} from the {pool} pool, which holds {sizes[pool]:,}"
            for pool, cost in short.items()
        )
        yield Finding(
            "worthless-skill",
            name,
            "medium",
            0.0,
            f"Nobody can afford a level of {name}. Even with every attribute at "
            f"{units.signed(strong)}, it takes {listed(costs)}." + _caveat(rules, *SKILL_KEYS),
            f"Have a level of {name} take 1 point from {pools}",
            "chance",
            changes,
        )


def _idle_frames(rules: Ad2309Rules) -> list[str]:
    options = every_prospect(rules)
    chosen = {choose(frames) for frames in options for choose in (quickest, surest)}
    return [name for name in rules.maneuver.frames if name not in chosen]


def _idle_time_frames(rules: Ad2309Rules) -> Iterator[Finding]:
    idle = _idle_frames(rules)
    for name in idle:
        frame, key = rules.maneuver.frames[name], join_key(("maneuver", "frames", name))
        raises = [{f"{key}.modifier": frame.modifier + n + 1} for n in range(_MOST_FRAME_RAISE)]
        others = set(idle) - {name}
        changes = first_that_works(rules, raises, lambda r: others.issuperset(_idle_frames(r)))  # noqa: B023 (called at once)
        better = [f"give it a modifier of {units.signed(n)}" for n in changes.values()]
        words = listed([f"Drop the {name} time frame", *better], "or")
        changes = changes or {"remove": [key]}
        yield Finding(
            "idle-time-frame",
            name,
            "low",
            frame.time,
            f"The {name} time frame is neither the quickest nor the surest at any skill and "
            "stress." + _caveat(rules, "maneuver", *stress_keys(rules, *rules.stress)),
            words,
            changes=changes,
        )

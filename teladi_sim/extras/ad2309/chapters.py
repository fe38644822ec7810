"""What AD 2309's reports show, in place of the chapters on stats, builds and checks."""

from teladi_sim.documents.calculator import Calculator, Control, Side, Tree
from teladi_sim.documents.document import (
    Basis,
    Block,
    Figure,
    Lead,
    Paragraph,
    Point,
    Points,
    headlines,
    listing,
    pictured,
    section,
    thinned,
)
from teladi_sim.documents.outline import Topic
from teladi_sim.documents.subject import Subject
from teladi_sim.extras.ad2309.checks import action_check
from teladi_sim.extras.ad2309.questions.actions import ad2309_stress
from teladi_sim.extras.ad2309.questions.assumptions import ad2309_assumptions
from teladi_sim.extras.ad2309.questions.attacks import ad2309_aim
from teladi_sim.extras.ad2309.questions.characters import ad2309_characters, ad2309_skills
from teladi_sim.extras.ad2309.questions.duels import ad2309_dodge
from teladi_sim.extras.ad2309.questions.maneuvers import ad2309_time_frames
from teladi_sim.extras.ad2309.questions.skill_or_luck import in_this_game, skill_or_luck
from teladi_sim.extras.ad2309.questions.trial_rolls import trial_rolls
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.game.loading import rules_for
from teladi_sim.inputs.tables import join_key
from teladi_sim.results import units
from teladi_sim.results.result import About, Result

_MODIFIERS = range(-10, 11)
_MOST_SKILLS = 40
_STRESS = (
    "A calm character rolls no die, so a task is either certain or impossible. Stress brings a die "
    "with it. That puts a certain task at risk, and can bring an impossible one in reach."
)
_NUDGES = (
    "The assumed numbers are changed, one sort at a time, and each answer is worked out again for "
    "average characters."
)


def overview(subject: Subject) -> list[Topic]:
    return [
        Topic("Who is strong, and why", _strength),
        Topic("Is it fun?", _fun),
        Topic("How to set difficulties", _difficulties),
        Topic("Does the advice hold?", _advice),
    ]


def details(subject: Subject) -> list[Topic]:
    return [
        Topic("Skill and luck", lambda one: section(one.ask(skill_or_luck), charts=[0])),
        Topic("Characters", _characters),
        Topic("Stress", _stress),
        Topic("Time frames", _time_frames),
        Topic("Aiming", _aiming),
        Topic("Dodge and surprise", lambda one: section(_dodge(one), charts=[0])),
        Topic("How far the assumptions move the answers", _nudges),
    ]


def rolled(subject: Subject) -> dict[str, list[Result]]:
    return trial_rolls(_rules(subject), subject.sampling)


def calculator(subject: Subject) -> list[Block]:
    """The odds of an action."""
    sides = [rules_for(Ad2309Rules, rules) for rules in subject.sides]
    scale, tree = _rules(subject).scale, Tree()
    levels = list(dict.fromkeys(level for rules in sides for level in rules.stress))
    skills = thinned(range(scale.weak, scale.strong + 1), _MOST_SKILLS)

    def under(rules: Ad2309Rules, stress: str) -> int:
        if stress not in rules.stress:
            return tree.answer((), "These rules have no such level of stress.")
        check = action_check(rules, stress)
        chances = check.chances([[skill + by for by in _MODIFIERS] for skill in skills]).tolist()
        return tree.branch(
            tree.branch(tree.answer(zip(check.names, one, strict=True)) for one in by_modifier)
            for by_modifier in chances
        )

    controls = [
        Control("An action under this stress", levels, len(levels) // 2),
        Control("Skill", list(map(units.number, skills)), len(skills) // 2, slider=True),
        Control("Modifiers", list(map(units.signed, _MODIFIERS)), _MODIFIERS.index(0), slider=True),
    ]
    roots = [Side(one.name, tree.branch(under(one, level) for level in levels)) for one in sides]
    basis = [About(assumed=one.assumed_among("action", "stress")) for one in sides]
    return [Calculator(controls, roots, tree), Basis(basis)]


def _rules(subject: Subject) -> Ad2309Rules:
    return rules_for(Ad2309Rules, subject.rules)


def _aim(subject: Subject) -> Result:
    return subject.ask(ad2309_aim, *[_rules(subject).scale.average] * 2)


def _dodge(subject: Subject) -> Result:
    return subject.ask(ad2309_dodge, *[_rules(subject).scale.average] * 2)


def _strength(subject: Subject) -> list[Block]:
    characters, dodge = subject.ask(ad2309_characters, trials=0).about, _dodge(subject).about
    return [
        Lead(characters.headline),
        Figure(characters.charts[0]),
        Points([Point("In a fight.", dodge.headline)]),
        Basis([characters, dodge]),
    ]


def _fun(subject: Subject) -> list[Block]:
    luck = in_this_game(subject.ask(skill_or_luck))
    signs = {
        "Is it skill or luck?": luck,
        "Is the time frame a real choice?": subject.ask(ad2309_time_frames).about,
        "Is where to aim a real choice?": _aim(subject).about,
    }
    points, basis = headlines(signs)
    why = Paragraph("Numbers cannot prove fun. They can show whether skill and choices matter.")
    return [why, points, Figure(luck.charts[0]), basis]


def _difficulties(subject: Subject) -> list[Block]:
    how = "A modifier counts as so much skill: add the two, and read off the chance."
    return pictured(subject.ask(ad2309_stress, trials=0).about, f"{_STRESS} {how}")


def _advice(subject: Subject) -> list[Block]:
    moved = subject.ask(ad2309_assumptions).about
    if not moved.charts:  # the designer has given every number
        return []
    return [Lead(moved.headline), Paragraph(_NUDGES), listing(moved.notes), Basis([moved])]


def _nudges(subject: Subject) -> list[Block]:
    moved = subject.ask(ad2309_assumptions)
    return section(moved, _NUDGES) if moved.about.charts else []


def _characters(subject: Subject) -> list[Block]:
    skills = subject.ask(ad2309_skills)
    return [
        *section(subject.ask(ad2309_characters, trials=0), charts=[1], rows=0),
        *section(skills, heading="An average character's skills", charts=[1], rows=0),
    ]


def _stress(subject: Subject) -> list[Block]:
    rules = _rules(subject)
    blocks = section(subject.ask(ad2309_stress, trials=0), _STRESS, rows=0)
    rolled = [name for name, level in rules.stress.items() if level.dice]
    sourced = [name for name in rolled if not rules.assumed_among(join_key(("stress", name)))]
    for name in sourced[:1] if sourced != rolled else []:
        alone = subject.ask(ad2309_stress, stress=name, trials=0)
        blocks += section(alone, heading=f"The sourced level, {name}, alone", charts=[], rows=0)
    return blocks


def _time_frames(subject: Subject) -> list[Block]:
    rules = _rules(subject)
    example = subject.ask(ad2309_time_frames, rules.scale.average, stress=list(rules.stress)[-1])
    return [
        *section(subject.ask(ad2309_time_frames), rows=0),
        *section(example, heading="One case in full", charts=[]),
    ]


def _aiming(subject: Subject) -> list[Block]:
    rules, aim = _rules(subject), _aim(subject)
    best = aim[aim["best"]].drop(columns="best").round({"blood": 1, "structure": 1, "attacks": 1})
    scale = rules.scale
    outclassed = subject.ask(ad2309_aim, scale.weak, scale.strong, aim=next(iter(rules.body)))
    return [
        *section(aim, table=best),
        *section(outclassed, heading="When the attacker is outclassed", rows=0),
    ]

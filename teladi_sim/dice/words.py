"""What a roll does, and what it never will, so that a designer can see it was read as meant."""

from dataclasses import replace
from fractions import Fraction

from teladi_sim.dice.exact import exact
from teladi_sim.dice.pools import Among
from teladi_sim.dice.syntax import (
    COUNTS,
    FUDGE,
    PRECEDENCE,
    ROLLING_AGAIN,
    Group,
    Hole,
    Made,
    Modifier,
    Node,
    Operation,
    Term,
    spelled,
    terms_in,
)
from teladi_sim.dice.totals import total_of

_SIGNS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply by",
    "/": "divide by",
    "%": "take the remainder after dividing by",
}
_FUNCTIONS = {
    "floor": "round down",
    "ceil": "round up",
    "round": "round to the nearest",
    "abs": "drop any minus sign",
    "negative": "change the sign",
}
_MODIFIERS = {
    "ro": "reroll a die once if it shows {faces}",
    "rr": "reroll a die for as long as it shows {faces}",
    "x": "roll an extra die whenever one shows {faces}",
    "xo": "roll an extra die, which cannot explode, for each that shows {faces}",
    "!p": "roll an extra die, less 1, whenever one shows {faces}",
    "!!": "add another roll to a die for as long as it shows {faces}",
    "!!o": "add one more roll to a die that shows {faces}",
    "min": "raise any below {number} to {number}",
    "max": "lower any above {number} to {number}",
    "kh": "keep the highest{several}",
    "kl": "keep the lowest{several}",
    "dh": "drop the highest{several}",
    "dl": "drop the lowest{several}",
    "count": "count those that show {faces}",
    "f": "take 1 off for each that shows {faces}",
}
_SIDES = {4: "four", 6: "six", 8: "eight", 10: "ten", 12: "twelve", 20: "twenty"}
_TESTS = {"=": "{}", ">=": "{} or more", "<=": "{} or less"}


def in_words(tree: Node) -> str:
    """A plain tree as an instruction: "roll 4 six-sided dice; keep the highest 3"."""
    first = tree
    while isinstance(first, Operation):
        first = first.operands[0]
    return f"{'take' if isinstance(first, Fraction) else 'roll'} {'; '.join(_steps(tree))}"


def _steps(node: Node) -> list[str]:
    """What is rolled, and then each thing that is done to it."""
    match node:
        case Fraction() | Hole() | Operation("negative", (Fraction(),)):
            return [spelled(node)]
        case Term(_, _, modifiers):
            return [_dice(node), *map(_modifier, modifiers)]
        case Group((roll,), (Modifier("count") as test,)):
            return [*_steps(roll), f"score 1 if that comes to {_faces(test)}, or else 0"]
        case Group((roll,), modifiers) if modifiers:
            return [*_steps(roll), "take the total as one die", *map(_modifier, modifiers)]
        case Group(rolls, modifiers):
            return [" and ".join(map(_operand, rolls)), *map(_modifier, modifiers)]
        case Operation(name, (left, right)) if name in PRECEDENCE:
            return [*_steps(left), f"{_SIGNS[name]} {_operand(right)}"]
        case Operation("min" | "max" as name, rolls):
            return _steps(Group(rolls, (Modifier("kh" if name == "max" else "kl"),)))
        case Operation(name, operands):
            return [*_steps(operands[0]), _FUNCTIONS[name]]


def _operand(node: Node) -> str:
    steps = _steps(node)
    return steps[0] if len(steps) == 1 else f"({'; '.join(steps)})"


def _dice(term: Term) -> str:
    count, dice = ("a", "die") if term.count == 1 else (_size(term.count), "dice")
    match term.die:
        case range() if term.die == FUDGE:
            return f"{count} Fudge {dice} (-1, 0 or 1)"
        case range(start=lowest, stop=stop):
            return f"{count} {dice} numbered {lowest} to {stop - 1}"
        case tuple() as faces:
            return f"{count} {dice} with the faces {', '.join(map(str, faces))}"
        case Made(roll):
            return f"{count} {dice} made of {_operand(roll)}"
        case Fraction() as sides if sides in _SIDES:
            article = "an" if count == "a" and sides == 8 else count
            return f"{article} {_SIDES[int(sides)]}-sided {dice}"
        case sides:
            return f"{count} {dice} of {_size(sides)} sides"


def _size(node: Node) -> str:
    return spelled(node) if isinstance(node, Fraction | Hole) else f"({'; '.join(_steps(node))})"


def _faces(modifier: Modifier) -> str:
    tests = [_TESTS.get(test.sign, "").format(test.number) for test in modifier.tests]
    return " or ".join(tests) or "its top face"


def _modifier(modifier: Modifier) -> str:
    return _MODIFIERS[modifier.word].format(
        faces=_faces(modifier),
        number=modifier.number,
        several=f" {modifier.number}" if modifier.number != 1 else "",
    )


def unmet_tests(tree: Node) -> list[str]:
    """A sentence for each reroll, explosion or count that no die can meet, as in `2d6>=7`."""
    sentences = []
    for term in terms_in(tree):
        for place, modifier in enumerate(term.modifiers):
            if modifier.word not in (*ROLLING_AGAIN, *COUNTS) or not modifier.tests:
                continue
            earlier = tuple(each for each in term.modifiers[:place] if each.word not in COUNTS)
            dice = replace(term, modifiers=earlier)
            if isinstance(dice, Term) and _never_shown(dice, modifier):
                sentence = f"No die of {spelled(dice)} can show {_faces(modifier)}."
                if modifier.word == "count":
                    sentence += f" To test the total, write {spelled(Group((dice,), (modifier,)))}."
                sentences.append(sentence)
    return sentences


def _never_shown(dice: Term, modifier: Modifier) -> bool:
    odds = [exact(die) for die in total_of(dice).singles]
    return bool(odds) and all(die and not Among(modifier.tests)(die.results).any() for die in odds)

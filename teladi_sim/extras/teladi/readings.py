"""What the game's text leaves open, in the words of the notebooks' editor and the reports."""

from teladi_sim.extras.teladi.ruleset import TeladiRules
from teladi_sim.results import units

READINGS = {
    "check.ties": "Does a total equal to the difficulty succeed?",
    "check.partial": "Which totals short of success are a partial?",
    "negotiation.fractions": "How is a total such as 5.5 looked up?",
    "negotiation.outside": "What does a total beyond the table give?",
    "negotiation.second_roll": "How do two negotiation rolls combine?",
    "repair.fractions": "How many dice is a stat such as 3.4?",
    "vote.count": "Do a side's voters add up, or does the strongest decide?",
}
NUMBERS = {("trade", "spread"): ("A ware resells below its price by, %", 0, 50, 0.5)}
"""By key: a slider's label, its ends and its step."""

_ANSWERS = {
    "fail": "no",
    "succeed": "yes",
    "floor": "above the whole number below",
    "floor-inclusive": "from the whole number below",
    "down": "rounded down",
    "nearest": "rounded to the nearest",
    "up": "rounded up",
    "clamp": "the nearest row",
    "no-change": "no change of price",
    "add": "they add up",
    "compound": "one after the other",
    "best": "the better one counts",
    "sum": "they add up",
    "highest": "the strongest decides",
}


def open_readings(rules: TeladiRules, under: str = "") -> list[str]:
    """Those of `READINGS` that the game has. A check with `outcomes` of its own has none."""
    tables = {key: getattr(rules, key.partition(".")[0]) for key in READINGS}
    return [
        key
        for key, table in tables.items()
        if key.startswith(under) and table and not getattr(table, "outcomes", None)
    ]


def in_words(reading: str | float) -> str:
    if isinstance(reading, str):
        return _ANSWERS[reading]
    return f"those short by less than {units.number(reading)}"

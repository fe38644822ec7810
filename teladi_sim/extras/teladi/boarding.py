"""Boarding operations. The game's text has none, so this whole model is assumed.

Each round, every action is a check, to attack (a success adds progress) or to defend (a success
cancels one of the round's enemy hits). A partial does neither. Reaching the progress wins, even
in the round that would have beaten the party back. The party plays well: each round, as many of
its weakest or its strongest defend as gives the best chance of winning. Between equal chances it
prefers to last.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial, reduce

import numpy as np

from teladi_sim.adventure.rounds import Round, played_out
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import as_chances
from teladi_sim.extras.teladi.ruleset import Operation, TeladiRules
from teladi_sim.formulas.formula import Scope
from teladi_sim.game.attempt import Attempt, attempt
from teladi_sim.game.character import Character
from teladi_sim.game.check import SUCCESS, Check
from teladi_sim.inputs.errors import InputError

MAX_ACTIONS = 60
OUTCOMES = ("won", "beaten back", "out of time")
WON, BEATEN, OUT_OF_TIME = range(3)

_WORTHS = np.array([1, 0, 1e-9])  # lasting only breaks ties


def round_of_actions(
    rules: TeladiRules,
    party: Sequence[Character],
    *,
    check: Check | None = None,
    tags: Collection[str] = (),
    scopes: Sequence[Scope] | None = None,
) -> list[tuple[int, Attempt]]:
    """Each action of a round: who takes it, and their check with the party's free abilities."""
    stat, check = rules.part("boarding").stat, check or rules.check_named()
    if sum(member.granted("actions") for member in party) > MAX_ACTIONS:
        raise InputError(f"a boarding party has at most {MAX_ACTIONS} actions a round")
    scopes = scopes or [rules.supplies_at_start] * len(party)
    return [
        action
        for seat, member in enumerate(party)
        for action in [(seat, attempt(check, party, seat, stat, tags, scopes))]
        * member.granted("actions")
    ]


def success_chance(made: Attempt, difficulty: Fraction | float) -> float:
    """That an action ends in an outcome that counts as a success."""
    return float(made.check.graded(made.chances(difficulty))[SUCCESS])


class Plan:
    """A party's best play in one operation, where the tracks are its progress and its hits.

    `actions` has each one's chance of success.
    """

    def __init__(self, operation: Operation, actions: Sequence[float]) -> None:
        self.operation = operation
        progress, hits = np.indices((operation.progress + 1, operation.hits + 2))
        self._outcomes = np.select(
            [progress == operation.progress, hits > operation.hits], [WON, BEATEN], OUT_OF_TIME
        )
        tactics, attacks, hurts = _tactics(actions), [], []
        for defenders in tactics:
            attacks.append(_successes(p for n, p in enumerate(actions) if n not in defenders))
            blocked = _successes(actions[n] for n in defenders)
            hurts.append(np.bincount(self._landed(np.arange(len(blocked))), blocked))
        fight = Round(self._outcomes != OUT_OF_TIME)
        fight.choose(points := fight.fill(attacks, hurts))
        self._defenders = dict(zip(points.tolist(), tactics, strict=True))
        self._play = fight.best_play(_WORTHS[self._outcomes], operation.rounds)

    def chances(self) -> Array:
        """Of each of `OUTCOMES`."""
        return as_chances(self._by_outcome(self._play.chances()))

    def simulate(self, trials: int, rng: np.random.Generator) -> Array:
        return self._by_outcome(self._play.counts(trials, rng))

    def rolled(self, roll: Callable[[int, Collection[int]], Sequence[int]]) -> int:
        """One of `OUTCOMES`, with real dice.

        `roll` is given a round's number and who defends, and gives each side's successes.
        """

        def play(number: int, run: Array) -> Array:
            attacks, blocked = roll(number, self._defenders[self._play.opening(number, *run[0])])
            return np.minimum(run + np.array([attacks, self._landed(blocked)]), ends)

        ends = np.subtract(self._outcomes.shape, 1)
        rounds = (partial(play, number) for number in range(self.operation.rounds))
        (run,) = played_out(np.zeros((1, 2), int), rounds, lambda run: (run == ends).any(axis=1))
        return int(self._outcomes[tuple(run)])

    def _landed(self, blocked: Array | int) -> Array:
        return np.maximum(self.operation.enemy_hits - blocked, 0)

    def _by_outcome(self, weights: Array) -> Array:
        return np.bincount(self._outcomes.ravel(), weights.ravel(), len(OUTCOMES))


def operation_chances(operation: Operation, actions: Sequence[float]) -> Array:
    """Of each of `OUTCOMES`, in best play."""
    return _chances(operation.model_copy(update={"difficulty": 0}), tuple(sorted(actions))).copy()


@lru_cache(maxsize=4096)
def _chances(operation: Operation, actions: tuple[float, ...]) -> Array:
    return Plan(operation, actions).chances()


def _tactics(actions: Sequence[float]) -> list[frozenset[int]]:
    """Who defends: each number of the weakest or of the strongest, the fewest first."""
    weakest_first = sorted(range(len(actions)), key=actions.__getitem__)
    tactics: dict[tuple[float, ...], frozenset[int]] = {}
    for count in range(len(actions) + 1):
        for defenders in (weakest_first[:count], weakest_first[::-1][:count]):
            tactics.setdefault(tuple(sorted(actions[n] for n in defenders)), frozenset(defenders))
    return list(tactics.values())


def _successes(actions: Iterable[float]) -> Array:
    return reduce(np.convolve, ([1 - p, p] for p in actions), np.ones(1))

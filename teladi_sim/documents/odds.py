"""The web page's controls for a game of stats and checks, and the odds behind them."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from teladi_sim.balance.checks.situation import Situation, Tries
from teladi_sim.balance.checks.wording import amount, stat_name
from teladi_sim.documents.calculator import Calculator, Control, Side, Tree
from teladi_sim.documents.document import Basis, Block, thinned
from teladi_sim.documents.subject import Subject
from teladi_sim.formulas.formula import identifier
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.character import Build, modifiers, speciality, with_experience
from teladi_sim.game.loading import game_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.results.result import About

_MOST_DIFFICULTIES = 130
_MOST_STEPS = 41
_MOST_OCCASIONS = 8
_MOST_ROLLS = 15_000  # worked out for one ruleset: about a second

T = TypeVar("T")


class _Occasion(NamedTuple):
    words: str
    tag: str | None = None
    use: str | None = None


class _Options(NamedTuple):
    """What each control offers, in the order that the tree follows them."""

    factions: list[str | None]
    roles: list[str | None]
    stats: list[str]
    checks: list[str | None]
    occasions: list[_Occasion]
    experience: list[Fraction]
    difficulties: list[Fraction]


def to_try(subject: Subject) -> list[Block]:
    games = [game_rules(rules) for rules in subject.sides]
    return [calculator(games), Basis([_basis(game) for game in games])]


def calculator(games: Sequence[Game]) -> Calculator:
    """Each control offers what any of the games has."""
    options, tree = _within_budget(_options(games), games), Tree()
    role = options.roles[0]
    stat = speciality(games[0], role) if role and role in games[0].roles else options.stats[0]
    middle = len(options.difficulties) // 2
    controls = [
        Control("Faction", [name or "" for name in options.factions]),
        Control("Role", [name or "" for name in options.roles]),
        Control("Stat", list(map(stat_name, options.stats)), options.stats.index(stat)),
        Control("Check", [name or "the usual one" for name in options.checks]),
        Control("Occasion", [one.words for one in options.occasions]),
        Control(
            "Experience spent on it",
            list(map(amount, options.experience)),
            len(options.experience) // 2,
            slider=True,
        ),
        Control("Difficulty", list(map(amount, options.difficulties)), middle, slider=True),
    ]
    sides = [Side(game.name, _Grower(game, options, tree).root()) for game in games]
    return Calculator(controls, sides, tree)


def _basis(rules: Game) -> About:
    abilities = [one for one in rules.all_abilities if not one.grants]
    keys = [key for check in rules.every_check.values() for key in check.keys]
    keys += [key for ability in abilities for key in ability.keys]
    return About(assumed=rules.assumed_among(*keys, "creation", "factions", "roles"))


def _options(games: Sequence[Game]) -> _Options:
    abilities = [one for game in games for one in game.all_abilities]
    occasions = [
        _Occasion("ordinary"),
        *(_Occasion(one.tag, tag=one.tag) for one in abilities if one.tag),
        *(
            _Occasion(f"using {one.name}", one.tag, one.name)
            for one in abilities
            if one.is_decision
        ),
    ]
    step = min(game.creation.search_step for game in games)
    budget = max(fraction(game.creation.experience) for game in games)
    difficulties = {
        value
        for game in games
        for name, check in game.every_check.items()
        if check.takes_difficulty
        for value in game.difficulties(name).tolist()
    }
    return _Options(
        _each_once([name for game in games for name in game.factions]) or [None],
        _each_once([name for game in games for name in game.roles]) or [None],
        _each_once([stat for game in games for stat in game.stats]),
        _each_once([name for game in games for name in game.every_check]),
        _each_once(occasions)[:_MOST_OCCASIONS],
        _to_the_last([step * n for n in range(budget // step + 1)], _MOST_STEPS),
        _to_the_last(sorted(difficulties), _MOST_DIFFICULTIES) or [Fraction(0)],
    )


def _each_once(items: list[T]) -> list[T]:
    return list(dict.fromkeys(items))


def _to_the_last(values: list[Fraction], most: int) -> list[Fraction]:
    return _each_once([*thinned(values, most), *values[-1:]])


def _within_budget(options: _Options, games: Sequence[Game]) -> _Options:
    """A very large game gets coarser steps of experience, and then only its first factions."""
    while True:
        unlike = max(len(_Grower(game, options, Tree()).unlike()) for game in games)
        steps = _MOST_ROLLS // (unlike * len(options.checks) * len(options.occasions))
        if steps >= 2 or len(options.factions) == 1:
            return options._replace(experience=_to_the_last(options.experience, max(steps, 2)))
        options = options._replace(factions=options.factions[: len(options.factions) // 2])


class _Grower:
    """Adds one ruleset's answers to the tree. What rolls alike is worked out once."""

    def __init__(self, rules: Game, options: _Options, tree: Tree) -> None:
        self._rules, self._options, self._tree = rules, options, tree
        self._difficulties = Rational.of(options.difficulties)
        self._by_likeness: dict[Hashable, int] = {}
        self._odds = cache(self._odds_of)
        self._answer = cache(tree.answer)

    def unlike(self) -> set[Hashable]:
        builds = [Build(f, r) for f in self._options.factions for r in self._options.roles]
        return {one for b in builds if not self._lacks(b) for one in self._likenesses(b).values()}

    def root(self) -> int:
        return self._tree.branch(
            self._tree.branch(self._build(Build(faction, role)) for role in self._options.roles)
            for faction in self._options.factions
        )

    def _lacks(self, build: Build) -> str | None:
        known = zip(build, (self._rules.factions.keys(), self._rules.roles.keys()), strict=True)
        return next((name for name, names in known if name and name not in names), None)

    def _likenesses(self, build: Build) -> dict[str, Hashable]:
        """For each stat, all that the build's rolls of it depend on."""
        adds, abilities = modifiers(self._rules, build), self._rules.abilities_of(*build)
        reads = frozenset().union(*(one.reads for one in abilities))
        read = tuple(add for stat, add in adds.items() if identifier(stat) in reads)
        likenesses: dict[str, Hashable] = {}
        for stat, add in adds.items():
            bearing = tuple(one for one in abilities if one.suits(stat, [one.tag or ""]))
            likenesses[stat] = (add, bearing, read, stat if stat in self._named_stats else None)
        return likenesses

    @cached_property
    def _named_stats(self) -> set[str]:
        """Those that some ability treats differently from the rest."""
        abilities = self._rules.all_abilities
        return {
            stat
            for stat in self._rules.stats
            if any(one.stat == stat or identifier(stat) in one.reads for one in abilities)
        }

    def _build(self, build: Build) -> int:
        if missing := self._lacks(build):
            return self._absent(missing)
        likenesses = self._likenesses(build)
        for stat, likeness in likenesses.items():
            if likeness not in self._by_likeness:
                checks = (self._check(build, stat, check) for check in self._options.checks)
                self._by_likeness[likeness] = self._tree.branch(checks)
        return self._tree.branch(
            self._by_likeness[likenesses[stat]] if stat in likenesses else self._absent(stat)
            for stat in self._options.stats
        )

    def _absent(self, name: str) -> int:
        return self._tree.answer((), f"These rules have no {name}.")

    def _check(self, build: Build, stat: str, check: str | None) -> int:
        if check is not None and check not in self._rules.checks:
            return self._absent(check)
        return self._tree.branch(
            self._tree.branch(
                self._roll(build, stat, check, occasion, xp) for xp in self._options.experience
            )
            for occasion in self._options.occasions
        )

    def _roll(
        self, build: Build, stat: str, check: str | None, occasion: _Occasion, xp: Fraction
    ) -> int:
        rules = self._rules
        if xp > fraction(rules.creation.experience):
            return self._tree.answer((), "These rules do not give that much experience.")
        crew, tags = (
            [with_experience(rules, build, {stat: xp})],
            frozenset(filter(None, [occasion.tag])),
        )
        try:
            situation = Situation(rules, rules.check_named(check), stat, tags, crew, 1)
            if occasion.use:
                situation = Situation.of(
                    rules, stat, crew, check=check, tag=occasion.tag, use=occasion.use
                )
            return self._odds(situation.candidates[0])
        except InputError:
            return self._tree.answer((), "These rules do not allow that roll.")

    def _odds_of(self, tries: Tries) -> int:
        made = tries.first
        kept = f"the {'best' if made.tries > 0 else 'worst'} of {abs(made.tries)} rolls"
        caption = (
            f"Stat {amount(made.value)}"
            + (f", {kept}" if abs(made.tries) > 1 else "")
            + (", rolled again if that is likely to help." if tries.second else ".")
        )
        if not made.check.takes_difficulty:
            chances = tries.chances(self._difficulties[:1])[0].tolist()
            unused = " The difficulty plays no part." * (len(self._difficulties) > 1)
            return self._tree.answer(zip(made.check.names, chances, strict=True), caption + unused)
        rows = tries.chances(self._difficulties).tolist()
        bars = (tuple(zip(made.check.names, row, strict=True)) for row in rows)
        return self._tree.branch(map(self._answer, bars), caption)

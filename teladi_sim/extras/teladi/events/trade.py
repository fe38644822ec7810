"""Trades: in bulk through the company account and the hold, or through a member's own account."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from teladi_sim.adventure.events.event import Event
from teladi_sim.adventure.money import MAX_CREDITS, at_most, packed, times
from teladi_sim.adventure.parts import CERTAIN, Action, Fixed, Odds, Part, Rolled
from teladi_sim.adventure.setting import Player, Setting
from teladi_sim.adventure.states import CREDITS, Column, States, own_account
from teladi_sim.dice.exact import exact
from teladi_sim.dice.faces import rolled, shown
from teladi_sim.dice.rolls import Array
from teladi_sim.extras.teladi.negotiation import Haggle, Side, haggle, negotiates_twice
from teladi_sim.formulas.rational import fraction, in_common
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.model import BadKeyError, Name, decimal, whole
from teladi_sim.inputs.names import fold
from teladi_sim.results import units

MAX_PRICE = 10**10


class Deal(Event):
    """The keys that both kinds of trade have."""

    buy: Name | None = None
    sell: Name | None = None
    price: Annotated[float, decimal(0.001, MAX_PRICE)]
    units: Annotated[int, whole(1, MAX_CREDITS)] | None = None
    who: Name | None = None
    same_market: bool = False
    """Whether a sale is made where the ware was bought, so that `trade.spread` applies."""

    @model_validator(mode="after")
    def _has_one_side(self) -> Self:
        if (self.buy is None) == (self.sell is None):
            raise InputError("a trade needs either `buy` or `sell`, with the name of a ware")
        if self.same_market and self.buy:
            raise InputError("`same_market` belongs on the sale, not on the purchase")
        return self

    @property
    def ware(self) -> str:
        return self.buy or self.sell or ""

    @property
    def owner(self) -> str | None:
        """Whose goods they are. None is the company."""
        return None

    def provides(self) -> Collection[Hashable]:
        return [(self.owner, fold(self.ware))] if self.buy else []

    def require(self, provided: Collection[Hashable]) -> None:
        if (self.owner, fold(self.ware)) not in provided:
            buyer = self.who if self.owner else "the company"
            raise BadKeyError(["sell"], f"{buyer} never buys {quoted(self.ware)}")

    @property
    def has_money(self) -> bool:
        return True

    def parts(self, setting: Setting) -> Sequence[Part]:
        side: Side = "buy" if self.buy else "sell"
        candidates = setting.named("who", [self.who] if self.who else None)
        owner = candidates[0] if self.owner else None
        best, deal = _negotiation(setting, candidates, side)
        prices, per, outcomes, chances, is_exact = setting.once(
            _prices, self.price, self.same_market, side, deal
        )
        odds, keys = CERTAIN, ["negotiation", *["trade"] * self.same_market]
        if deal:
            stat = setting.rules.part("negotiation").stat
            roll = partial(_roll, deal, stat, best.character.stats[stat])
            odds = Odds(chances, (best.name,), roll, is_exact)
        keys += [key for one in best.character.abilities if one.grants for key in one.keys]
        # Goods that take no room can be forgotten, once nothing is left to sell them.
        takes_room = not owner and setting.capacity is not None
        name = f"{fold(self.ware)} in store"
        goods = Column("goods" if takes_room else "memory", name, owner.name if owner else "")
        exchange = (_Purchase if self.buy else _Sale)(
            owner=owner,
            goods=goods,
            units=self.units,
            capacity=None if owner else setting.capacity,
            prices=prices,
            per=per,
        )
        action = Action(outcomes, [odds], exchange)
        return [_Dealing(action, keys, exchange=exchange, ware=self.ware)]


class Trade(Deal):
    kind: Literal["trade"]


class PersonalTrade(Deal):
    kind: Literal["personal-trade"]
    who: Name

    @property
    def owner(self) -> str:
        return fold(self.who)


@dataclass(frozen=True, eq=False)
class _Exchange:
    owner: Player | None
    goods: Column
    units: int | None
    capacity: int | None
    prices: Array
    """Each outcome's price for `per` units, so that it is a whole number."""
    per: int

    def price(self, outcome: Array) -> Array:
        return self.prices.take(outcome, mode="wrap")

    @property
    def account(self) -> Column:
        return own_account(self.owner.name) if self.owner else CREDITS


class _Purchase(_Exchange):
    def __call__(self, states: States, outcome: Array) -> None:
        price, owner = self.price(outcome), self.owner
        funds = states.earnings(owner.name) + owner.credits if owner else states[CREDITS]
        bought = times(funds, self.per, price, nearest=False)
        if self.units is not None:
            bought = at_most(bought, self.units)
        if self.capacity is not None:
            held = [units for column, units in states.columns.items() if column.kind == "goods"]
            room = self.capacity - np.array(held, np.int64).sum(axis=0) if held else self.capacity
            bought = at_most(bought, room)
        cost = times(bought, price, self.per, nearest=True)
        # Unlike the company's account, a member's gains may sink far below zero.
        states[self.account] = (states[self.account].astype(np.int64) if owner else funds) - cost
        states.add(self.goods, bought)


class _Sale(_Exchange):
    def __call__(self, states: States, outcome: Array) -> None:
        sold = states[self.goods]
        if self.units is None:
            states.columns.pop(self.goods, None)
        else:
            sold = at_most(sold, self.units)
            states[self.goods] = states[self.goods] - sold
        states.add(self.account, times(sold, self.price(outcome), self.per, nearest=True))


@dataclass(eq=False, kw_only=True)
class _Dealing(Fixed):
    exchange: _Exchange
    ware: str

    def __post_init__(self) -> None:
        super().__post_init__()
        self.layout = self.exchange.per, *self.exchange.prices.tolist()
        if isinstance(self.exchange, _Sale):
            self.memories = {self.exchange.goods: MAX_CREDITS}

    def remarks(self, before: States, after: States) -> Iterable[str]:
        goods, owner = self.exchange.goods, self.exchange.goods.owner
        now = int(after[goods][0])
        if change := now - int(before[goods][0]):
            deal = f"{'buys' if change > 0 else 'sells'} {abs(change):,} {self.ware}"
            yield f"{owner or 'The company'} {deal}, and now has {now:,}."
        if owner and (paid := int(after.earnings(owner)[0] - before.earnings(owner)[0])):
            yield f"{owner} {'receives' if paid > 0 else 'pays'} {units.credits(abs(paid))}."


def _negotiation(
    setting: Setting, candidates: list[Player], side: Side
) -> tuple[Player, Haggle | None]:
    """The best negotiator, who rolls only if that is expected to pay."""
    rules = setting.rules.part("negotiation")
    deals = [
        haggle(rules, one.stats[rules.stat], twice=negotiates_twice(one), side=side)
        for _, one, _ in candidates
    ]
    best, deal = max(zip(candidates, deals, strict=True), key=lambda pair: pair[1].mean)
    return best, deal if deal.mean > 0 else None


def _prices(
    rules: Game, base: float, same_market: bool, side: Side, deal: Haggle | None
) -> tuple[Array, int, list[str], Array, bool]:
    """Each outcome's price, per so many units; its name and chance; and whether those are exact."""
    price = fraction(base)
    if same_market:
        price *= 1 - fraction(rules.part("trade").spread) / 100
    gains = deal.gains if deal else [Fraction(0)]
    prices = [price * (1 + (won if side == "sell" else -won) / 100) for won in gains]
    names = [f"{units.number(float(each))} Cr each" for each in prices]
    wholes, per = in_common(prices)
    if not deal:
        return packed(wholes), per, names, CERTAIN.chances, True
    return packed(wholes), per, names, deal.chances, exact(deal.roll) is not None


def _roll(deal: Haggle, stat: str, value: Fraction, rng: np.random.Generator) -> Rolled:
    (outcome,), faces = rolled(deal.roll, rng)
    moved, skill = units.gain(float(deal.gains[outcome])), f"{stat} {units.number(float(value))}"
    return Rolled(
        int(outcome), shown(faces), f"At {skill}, the price moves {moved} in their favour."
    )

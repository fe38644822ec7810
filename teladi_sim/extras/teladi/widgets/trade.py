"""Controls for negotiating, trading in a loop, and voting. A reading set in one reaches all."""

from collections.abc import Iterator

from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.extras.teladi.negotiation import roles_that_haggle_twice
from teladi_sim.extras.teladi.questions.trade import negotiate, round_trips, trade
from teladi_sim.extras.teladi.questions.votes import vote, vote_power
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.widgets import saving, views
from teladi_sim.widgets.editor import Editor
from teladi_sim.widgets.form import Form
from teladi_sim.widgets.game import AnyRules, to_edit
from teladi_sim.widgets.panel import Panel


def negotiation_panel(rules: AnyRules = None) -> Panel:
    """What one negotiation brings, and who should not try, under each reading."""
    game = to_edit(rules)

    def draw(form: Form) -> Iterator[views.View]:
        rules = game.value
        stat, cap = rules.part("negotiation").stat, rules.creation.cap
        lowest, step = float(rules.lowest_values[stat]), float(rules.creation.search_step)
        value = form.number(stat_name(stat), cap // 2, lowest, cap, step)
        traders = iter(roles_that_haggle_twice(rules))
        role = form.choice("Role", rules.roles, next(traders, None)) if rules.roles else None
        side = form.choice("Side", ("buy", "sell"))
        Editor(form, game).readings("negotiation")
        saving.undo_controls(form, game)
        deal = negotiate(value=value, role=role, side=side, rules=rules, **views.QUICK)
        return views.pictured(deal)

    return Panel(draw, game)


def haggling_panel(rules: AnyRules = None) -> Panel:
    """Who gains by negotiating, and who should take the price as it stands."""
    game = to_edit(rules)
    return Panel(lambda _: views.pictured(trade(rules=game.value)), game)


def trade_loop_panel(rules: AnyRules = None) -> Panel:
    """How money grows by buying and reselling, and what stops it."""
    game = to_edit(rules)

    def draw(form: Form) -> Iterator[views.View]:
        game.value.part("negotiation")
        editor = Editor(form, game)
        editor.open_numbers()
        trips = form.number("Round trips", 10, 1, 30, 1)
        editor.readings("negotiation.second_roll")
        saving.undo_controls(form, game)
        return views.pictured(round_trips(trips=trips, rules=game.value))

    return Panel(draw, game)


def vote_panel(rules: AnyRules = None) -> Panel:
    """Who wins a vote, and how much each voter matters."""
    game = to_edit(rules)

    def draw(form: Form) -> Iterator[views.View]:
        rules = game.value
        stat = stat_name(rules.part("vote").stat)
        ayes = form.text(f"{stat} of each voter for", f"{rules.creation.cap:g}")
        noes = form.text(f"{stat} of each voter against", "0, 0")
        Editor(form, game).readings("vote")
        saving.undo_controls(form, game)
        return _ballot(rules, ayes, noes)

    return Panel(draw, game)


def _ballot(rules: Game, ayes: str, noes: str) -> Iterator[views.View]:
    odds = vote(ayes, noes, rules=rules, **views.QUICK)
    yield views.headline(odds)
    yield views.figure(odds.about.charts[0])
    try:
        yield from views.pictured(vote_power(f"{ayes},{noes}", rules=rules))
    except InputError:  # there are too many voters to weigh each one
        yield views.footnotes(odds)

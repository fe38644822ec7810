"""Controls for AD 2309: stress, time frames and attacks."""

from collections.abc import Iterator
from typing import Any

from teladi_sim.extras.ad2309.questions.actions import ad2309_action
from teladi_sim.extras.ad2309.questions.attacks import ad2309_aim, ad2309_attack
from teladi_sim.extras.ad2309.questions.maneuvers import ad2309_time_frames
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.game.loading import Rules
from teladi_sim.widgets import views
from teladi_sim.widgets.form import Form
from teladi_sim.widgets.game import to_show
from teladi_sim.widgets.panel import Panel


def action_panel(rules: Rules = None) -> Panel:
    """Success, failure and fumble, by skill and stress."""
    game = to_show(rules, Ad2309Rules)
    return Panel(
        lambda form: views.pictured(ad2309_action(**_effort(form, game.value), **views.QUICK)), game
    )


def time_frame_panel(rules: Rules = None) -> Panel:
    """Which time frame to attempt for a maneuver."""
    game = to_show(rules, Ad2309Rules)
    return Panel(lambda form: views.in_full(ad2309_time_frames(**_effort(form, game.value))), game)


def attack_panel(rules: Rules = None) -> Panel:
    """The odds of an attack, and where on the body it lands."""
    game = to_show(rules, Ad2309Rules)

    def draw(form: Form) -> Iterator[views.View]:
        rules = game.value
        shot: Any = {
            "skill": _rating(form, rules, "Attacker's skill"),
            "dodge": _rating(form, rules, "Defender's dodge"),
            "unaware": form.tick("The defender is unaware"),
            "weapon": form.choice("Weapon", rules.weapons),
            "aim": form.choice("Aim at", rules.body),
            "rules": rules,
        }
        armour = form.choice("Defender's armour", ["", *rules.armour], name=lambda n: n or "none")
        return _shots(shot, armour or None)

    return Panel(draw, game)


def _shots(shot: dict[str, Any], armour: str | None) -> Iterator[views.View]:
    yield views.headline(ad2309_attack(**shot, **views.QUICK))
    aims = ad2309_aim(**shot, armour=armour)
    yield views.figure(aims.about.charts[0])
    yield views.headline(aims)
    yield views.table(aims, aims.drop(columns=["weapon", "best"]))


def _rating(form: Form, rules: Ad2309Rules, label: str) -> int:
    return form.number(label, rules.scale.average, rules.scale.weak, rules.scale.strong, 1)


def _effort(form: Form, rules: Ad2309Rules) -> dict[str, Any]:
    return {
        "skill": _rating(form, rules, "Skill"),
        "modifier": form.number("Modifier", 0, -10, 10, 1),
        "stress": form.choice("Stress", rules.stress, "high"),
        "rules": rules,
    }

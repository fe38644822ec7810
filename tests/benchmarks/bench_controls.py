"""Each notebook control, from its use to the finished figures. The aim is 200 ms or less."""

import contextlib
import gc
import tempfile
from functools import partial

from teladi_sim import Mechanic
from teladi_sim.widgets import ad2309, difficulties, trade
from teladi_sim.widgets.adventures import AdventurePanel
from teladi_sim.widgets.balance import BalancePanel
from teladi_sim.widgets.mechanic import mechanic_panel
from tests.benchmarks.harness import Timing, once
from tests.large import large_rules
from tests.widgets.using import complaints, nudge, use


def panels():
    for size, rules in (("", None), (", large", large_rules())):
        yield f"character{size}", difficulties.character_panel(rules)
        yield f"crew{size}", difficulties.crew_panel(rules)
        yield f"balance{size}", BalancePanel(rules)
        yield f"negotiation{size}", trade.negotiation_panel(rules)
        yield f"trade loop{size}", trade.trade_loop_panel(rules)
        yield f"vote{size}", trade.vote_panel(rules)
        yield f"adventure{size}", AdventurePanel("the-silent-freighter", rules)
    yield "campaign", AdventurePanel("a-year-on-the-ring")
    yield "action", ad2309.action_panel()
    yield "time frame", ad2309.time_frame_panel()
    yield "attack", ad2309.attack_panel()
    pool = Mechanic(lambda pool: pool[-1] + pool[-2], lambda size: {"pool": ["d6"] * size})
    yield "mechanic", mechanic_panel(pool, size=(2, 12))


def run():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, panel in panels():
            for label in list(panel.fields):
                yield from timings(name, panel, label)


def timings(name, panel, label):
    """One use: a second would find its answer in a cache."""
    gc.collect()  # or this control might pay for the figures of all the others
    if label == "Show":  # each view is a different amount of work
        for _, view in reversed(panel.fields[label].control.options):
            yield Timing(f"{name}: {view}", once(partial(use, panel, label, view)))
    else:
        yield Timing(f"{name}: {label}"[:57], once(partial(nudge, panel, label)))
    assert not complaints(panel)

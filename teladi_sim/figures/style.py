"""The one visual style. Series differ in lightness and in shape as well as in hue."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from teladi_sim.figures.fonts import FAMILY, printable
from teladi_sim.inputs.names import capitalised
from teladi_sim.results.units import Unit, written

WIDTH = 6.7  # inches: the text width of a report's page
INK = "#1f2933"
FAINT = "#d9dee3"
COLOURS = ("#0b4f8a", "#e69f00", "#bfdff3", "#a63603", "#009e73", "#cc79a7", "#1f2933", "#8c8c8c")
LINE_COLOURS = tuple("#56b4e9" if colour == "#bfdff3" else colour for colour in COLOURS)
DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 2)), (0, (2, 3)))
MARKERS = "osD^vP*X"
HATCHES = ("", "", "", "", "///", "...", "xxx", "\\\\\\")
SEQUENTIAL = "cividis"
DIVERGING = "PuOr"

LONGEST_LABEL = 36
MOST_LABELS = 44

_SETTINGS: dict[Any, Any] = {
    "font.size": 8.5,
    "text.parse_math": False,  # a name's dollar signs are not mathematics
    "text.usetex": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#9aa5b1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": INK,
    "ytick.color": INK,
    "legend.frameon": False,
    "hatch.linewidth": 0.5,
    "svg.fonttype": "none",  # text stays text, and can be searched in the PDF
    "svg.hashsalt": "teladi-sim",  # the same figure gives the same bytes
}


class Plot(Figure):
    """A figure that keeps the house style whenever it is drawn, and shows itself in a notebook."""

    families: tuple[str, ...] = (FAMILY,)
    footnote = ""

    def __init__(self) -> None:
        with self.styled():
            super().__init__()

    def draw(self, renderer: RendererBase) -> None:
        with self.styled():  # ticks are made only now
            super().draw(renderer)

    def styled(self) -> AbstractContextManager[None]:
        """Starts from matplotlib's own defaults, so no matplotlibrc or style shows through."""
        return matplotlib.style.context(
            ["default", {**_SETTINGS, "font.family": list(self.families)}]
        )

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with self.styled():
            super().savefig(*args, **kwargs)

    def svg(self) -> bytes:
        return self._saved(format="svg", metadata={"Date": None, "Creator": None})

    def png(self) -> bytes:
        return self._saved(format="png", dpi=110, pil_kwargs={"compress_level": 1})

    def _saved(self, **options: Any) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, **options)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png()


def marks(series: int) -> dict[str, Any]:
    """The colour and the marker of a series' points."""
    return {
        "color": LINE_COLOURS[series % len(LINE_COLOURS)],
        "marker": MARKERS[series % len(MARKERS)],
    }


def by_series(data: pd.DataFrame, column: str | None) -> list[tuple[Any, pd.DataFrame]]:
    return list(data.groupby(column, sort=False)) if column else [("", data)]


def short(label: object, longest: int = LONGEST_LABEL) -> str:
    """A label that fits. The middle gives way, since long names tend to differ at an end."""
    text = printable(written(label))
    if len(text) <= longest:
        return text
    head = longest // 2
    return f"{text[:head]}…{text[head + 1 - longest :]}"


def at_most(labels: Sequence[Any], title: str) -> tuple[list[Any], str]:
    """As many labels as can be read, from both ends, and a title that says if some are left out."""
    if len(labels) <= MOST_LABELS:
        return list(labels), title
    half = MOST_LABELS // 2
    ends = [*labels[:half], *labels[-half:]]
    return ends, f"{title} (the first and last {half} of {len(labels):,})"


def axis_title(column: str) -> str:
    return capitalised(printable(column).replace("_", " "))


def round_ticks(most: int, *, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer)


def label_axis(axis: Axis, column: str, unit: Unit) -> None:
    suffix = {"points": " (percentage points)", "credits": " (Cr)"}.get(unit, "")
    axis.set_label_text(axis_title(column) + suffix)
    axis.set_major_formatter(tick_writer(unit))


def tick_writer(unit: Unit) -> FuncFormatter:
    def write(value: float, _: object) -> str:
        value = round(float(value), 10)
        if unit in ("chance", "points"):
            return written(100 * value) + ("%" if unit == "chance" else "")
        for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
            if 1e4 <= abs(value) < 1e15 and abs(value) >= size:
                return written(value / size) + letter
        text = f"{value:.0e}" if abs(value) >= 1e15 else written(value)
        return f"{text}%" if unit == "gain" else text

    return FuncFormatter(write)

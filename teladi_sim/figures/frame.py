"""The frame around a chart: its title, legend and margins.

Margins are worked out from the text. A layout engine would draw everything twice to find them.
"""

import math
import textwrap
from collections.abc import Iterable, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from teladi_sim.figures.fonts import printable
from teladi_sim.figures.style import WIDTH, Plot, short

LINE = 0.18  # inches: the height of a line of text

_TITLE_CHARACTERS = 86
_FOOTNOTE_CHARACTERS = 125
_LEGEND_KEY = 0.55


def text_width(labels: Iterable[str], size: float = 8.5) -> float:
    """The widest of the labels, in inches."""
    font = FontProperties(size=size)
    longest = sorted(set(labels), key=lambda label: (len(label), label))[-8:]
    widths = (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in longest)
    return max(widths, default=0) / 72


class Frame:
    """Lays out one set of axes, `height` inches tall, between the given margins."""

    def __init__(
        self,
        figure: Plot,
        title: str,
        *,
        height: float,
        left: float,
        right: float = 0.2,
        bottom: float = 0.45,
        series: Sequence[object] = (),
    ) -> None:
        self._figure = figure
        self._labels = [short(name) for name in series] if len(series) > 1 else []
        widths = [text_width([label]) + _LEGEND_KEY for label in self._labels]
        self._columns = max(len(widths) if sum(widths) < WIDTH else int(WIDTH // max(widths)), 1)
        lines = textwrap.wrap(printable(title), _TITLE_CHARACTERS)
        legend_rows = math.ceil(len(self._labels) / self._columns)
        footnote = textwrap.wrap(printable(figure.footnote), _FOOTNOTE_CHARACTERS)
        bottom += 0.75 * LINE * len(footnote)
        total = height + bottom + LINE * (len(lines) + legend_rows) + 0.2
        self._legend_top = 1 - (LINE * len(lines) + 0.04) / total
        figure.set_size_inches(WIDTH, total)
        figure.text(0.005, 1 - 0.03 / total, "\n".join(lines), va="top", weight="bold", size=9)
        figure.text(0.005, 0.03 / total, "\n".join(footnote), va="bottom", size=7)
        box = (left / WIDTH, bottom / total, (WIDTH - left - right) / WIDTH, height / total)
        self.axes: Axes = figure.add_axes(box)

    def legend(self, handles: Sequence[Artist]) -> None:
        if self._labels:  # they are passed explicitly, or one that starts with _ would vanish
            self._figure.legend(
                handles,
                self._labels,
                loc="upper left",
                bbox_to_anchor=(0, self._legend_top),
                ncols=self._columns,
                borderaxespad=0,
                columnspacing=1.2,
                labelspacing=0.4,
            )

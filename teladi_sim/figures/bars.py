"""Horizontal bars, and dots for values that lie close together."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from teladi_sim.figures import style
from teladi_sim.figures.frame import Frame, text_width
from teladi_sim.results.charts import Bars
from teladi_sim.results.units import written

_MOST_WRITTEN = 45
_LONGEST_ALIKE = 64
_VALUE_SIZE = 7.5
_USUAL_ROOM = 0.17


def draw_bars(figure: style.Plot, chart: Bars) -> None:
    labels, title = style.at_most(list(pd.unique(chart.data[chart.label])), chart.title)
    series = _series(chart, labels)
    abreast = 1 if chart.stacked or chart.dots else len(series)
    ticks = [style.short(label) for label in labels]
    if len(set(ticks)) < len(ticks):  # they differ only in the middle
        ticks = [style.short(label, _LONGEST_ALIKE) for label in labels]
    row = max(0.16, 0.12 * abreast + 0.05, min(0.32, 1.6 / max(len(labels), 1)))
    frame = Frame(
        figure,
        title,
        height=min(row * max(len(labels), 1), 6.6),
        left=text_width(ticks) + 0.2,
        right=0.45,
        series=list(series),
    )
    axes, rows = frame.axes, np.arange(len(labels))
    handles: list[Any] = []
    start = np.zeros(len(labels))
    for number, data in enumerate(series.values()):
        values = data[chart.value].to_numpy(float)
        colour, thickness = number % len(style.COLOURS), 0.76 / abreast
        middle = rows + (number % abreast - (abreast - 1) / 2) * thickness
        if chart.dots:
            handles += axes.plot(
                values, middle, linestyle="", markersize=4.5, **style.marks(number)
            )
        else:
            look: Any = {"color": style.COLOURS[colour], "hatch": style.HATCHES[colour]}
            handles.append(axes.barh(middle, values, thickness, start, edgecolor="white", **look))
        ends = np.array([data[end] for end in chart.interval or [chart.value] * 2], float)
        if chart.interval:
            axes.hlines(middle, ends[0], ends[1], color=style.INK, linewidth=1)
        # At the far end of a long interval, a bar's value would be taken for the interval's.
        is_tight = not (ends[1] - values > 0.1 * np.abs(np.nan_to_num(values)).max(initial=0)).any()
        if chart.stacked:
            start = start + np.nan_to_num(values)
        elif not chart.dots and len(labels) * abreast <= _MOST_WRITTEN and is_tight:
            _write_values(axes, chart, middle, values, ends)
    axes.margins(x=0 if chart.stacked else 0.04 if chart.dots else _room_for_values(axes))
    if chart.unit == "chance" and len(labels) <= 4 and np.isclose(chart.data[chart.value].sum(), 1):
        axes.set_xlim(0, 1)  # a roll's outcomes: the scale holds still as a slider moves
    if not chart.dots:
        axes.axvline(0, color=style.INK, linewidth=0.6)
    axes.set_yticks(rows, ticks)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(style.round_ticks(6))
    style.label_axis(axes.xaxis, chart.value, chart.unit)
    axes.grid(axis="both" if chart.dots else "x")
    frame.legend(handles)


def _write_values(axes: Axes, chart: Bars, rows: Any, values: Any, ends: Any) -> None:
    """Each goes past the end of its bar and of its interval."""
    lowest, highest = np.fmin(ends[0], values), np.fmax(ends[1], values)
    for y, value, low, high in zip(rows, values.tolist(), lowest, highest, strict=True):
        if not np.isnan(value):
            x, side = (low, "right") if value < 0 else (high, "left")
            label = f"\N{NO-BREAK SPACE}{written(value, chart.unit)}\N{NO-BREAK SPACE}"
            axes.text(x, y, label, ha=side, va="center", size=_VALUE_SIZE)


def _room_for_values(axes: Axes) -> float:
    """As a share of the bars' span. Values on the left must stay clear of the labels, and long
    labels leave the axes narrow."""
    leftward = (text.get_text() for text in axes.texts if text.get_horizontalalignment() == "right")
    share = text_width(leftward, _VALUE_SIZE) / (axes.get_position().width * style.WIDTH)
    return max(_USUAL_ROOM, share / max(1 - 2 * share, share, _USUAL_ROOM))


def _series(chart: Bars, labels: list[Any]) -> dict[Any, pd.DataFrame]:
    """Each series' rows, lined up with the labels."""
    return {
        name: rows.drop_duplicates(chart.label).set_index(chart.label).reindex(labels)
        for name, rows in style.by_series(chart.data, chart.series)
    }

"""Weighted points over outlines, drawn to scale."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.figures import style
from teladi_sim.figures.frame import Frame
from teladi_sim.results.charts import Spots
from teladi_sim.results.units import written

_HEIGHT = 3.6
_MARGIN = 1.5
_TOTAL_AREA = 2600  # square points, shared among the spots by weight
_LARGEST_AREA = 150


def draw_spots(figure: style.Plot, chart: Spots) -> None:
    series = style.by_series(chart.data, chart.series)
    totals = chart.data.groupby(chart.series, sort=False)[chart.weight].sum().round(CHANCE_PLACES)
    labels = [f"{name} {written(total, chart.unit)}" for name, total in totals.items()]
    frame = Frame(figure, chart.title, height=_HEIGHT, left=_MARGIN, right=_MARGIN, series=labels)
    axes = frame.axes
    outlines = PolyCollection(
        chart.outlines, facecolor="#eef1f4", edgecolor="#7b8794", linewidth=0.8
    )
    axes.add_collection(outlines)
    keys = []
    for number, (_, rows) in enumerate(series):
        look = style.marks(number)
        share = rows[chart.weight] / totals.sum()
        area = np.minimum(_TOTAL_AREA * share, _LARGEST_AREA)
        axes.scatter(rows[chart.x], rows[chart.y], area, linewidths=0, zorder=9 - number, **look)
        keys.append(Line2D([], [], linestyle="", **look))
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_xlabel(style.axis_title(chart.measure))
    axes.set_ylabel(style.axis_title(chart.measure))
    frame.legend(keys)

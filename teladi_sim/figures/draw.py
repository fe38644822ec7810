"""Drawing any chart, and the one-call plot of any result."""

import pandas as pd

from teladi_sim.figures.bars import draw_bars
from teladi_sim.figures.fonts import FAMILY, fallback_fonts
from teladi_sim.figures.heatmap import draw_heatmap
from teladi_sim.figures.lines import draw_lines
from teladi_sim.figures.spots import draw_spots
from teladi_sim.figures.style import Plot
from teladi_sim.inputs.errors import InputError
from teladi_sim.results.charts import Bars, Chart, Heatmap, Lines, Spots
from teladi_sim.results.result import Result


def plot(result: Result, chart: int = 0) -> Plot:
    """A matplotlib figure of a result. Some have several: `result.about.charts` lists them."""
    charts = result.about.charts if isinstance(result, Result) else ()
    if not charts:
        raise InputError(
            "this table has no chart. One that has been filtered or changed loses its own: "
            "plot the whole result, or use the table's .plot()"
        )
    if chart not in range(len(charts)):
        raise InputError(f"chart: this result has {len(charts)}, counted from 0")
    return draw(charts[chart], footnote=result.about.basis)


def draw(chart: Chart, footnote: str = "") -> Plot:
    figure = Plot()
    figure.footnote = footnote
    figure.families = (FAMILY, *(font.name for font in fallback_fonts(_text_of(chart))))
    with figure.styled():
        match chart:
            case Bars():
                draw_bars(figure, chart)
            case Lines():
                draw_lines(figure, chart)
            case Heatmap():
                draw_heatmap(figure, chart)
            case Spots():
                draw_spots(figure, chart)
    return figure


def _text_of(chart: Chart) -> str:
    names = (
        str(name)
        for _, column in chart.data.items()
        if not pd.api.types.is_numeric_dtype(column)
        for name in column.unique()
    )
    return "".join([chart.title, *map(str, chart.data.columns), *names])

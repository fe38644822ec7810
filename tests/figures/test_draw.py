"""Figures show their data, and names as they were typed."""

import shutil
from xml.etree import ElementTree

import matplotlib.style
import pandas as pd
import pytest
from matplotlib import font_manager

import teladi_sim
from teladi_sim.figures import fonts
from teladi_sim.figures.draw import draw
from teladi_sim.results.charts import Bars, Heatmap, Lines

NAMES = ["t'Krrt", "#let x", "$5 & <b> $x$", "_a", "Бороны"]
DATA = pd.DataFrame({"name": NAMES, "x": range(5), "value": [0.1, 0.2, 0.3, 0.4, 0.5]})


def texts(figure):
    return [text.text for text in ElementTree.fromstring(figure.svg()).findall(".//{*}text")]


@pytest.mark.parametrize(
    "chart",
    [
        Bars(data=DATA, title="t", label="name", value="value"),
        Lines(data=DATA, title="t", x="x", y="value", series="name"),
        Heatmap(data=DATA, title="t", x="x", y="name", value="value"),
    ],
)
def test_names_stay_text_and_the_same_chart_gives_the_same_bytes(chart):
    assert set(NAMES) <= set(texts(draw(chart)))
    assert draw(chart).svg() == draw(chart).svg()


def test_a_users_own_matplotlib_settings_change_nothing():
    chart = Lines(data=DATA, title="t", x="x", y="value", series="name")
    plain = draw(chart).svg()
    theirs = {"savefig.bbox": "tight", "figure.edgecolor": "red", "ytick.labelsize": 20}
    with matplotlib.style.context(["dark_background", "ggplot", theirs]):
        assert draw(chart).svg() == plain
        assert matplotlib.rcParams["ytick.labelsize"] == 20


def test_a_font_installed_since_matplotlib_made_its_list_is_found(tmp_path, monkeypatch):
    new_font = shutil.copy(fonts.BUNDLED_FONTS / "STIXGeneral.ttf", tmp_path)
    house_fonts = [font for font in font_manager.fontManager.ttflist if font.name == fonts.FAMILY]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", house_fonts)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(new_font)])
    monkeypatch.setattr(fonts, "_installed", fonts._installed.__wrapped__)
    found = fonts.font_with.__wrapped__("\N{MATHEMATICAL FRAKTUR CAPITAL A}")
    assert found.fname == str(new_font)


def test_bars_are_as_long_as_the_odds_and_the_plot_names_its_assumptions():
    figure = teladi_sim.plot(teladi_sim.vote(5, [0, 0], trials=0))
    widths = [bar.get_width() for bar in figure.axes[0].patches]
    assert widths == pytest.approx([5 / 8, 25 / 216, 7 / 27])
    assert any(text.startswith("Assumed: ") for text in texts(figure) if text)


@pytest.mark.parametrize("alike", ["", "An action under extreme stress"])
def test_the_values_of_bars_that_go_left_are_inside_the_figure(alike):
    names = [f"{alike} {n} {alike}" for n in range(len(DATA))] if alike else DATA["name"]
    data = DATA.assign(value=-0.13, name=names)
    figure = draw(Bars(data=data, title="t", label="name", value="value", unit="points"))
    figure.draw_without_rendering()
    [axes] = figure.axes
    assert len(axes.texts) == len(data)
    for text in axes.texts:
        assert (
            axes.bbox.x0 < text.get_window_extent().x0 < text.get_window_extent().x1 < axes.bbox.x1
        )


def test_a_heatmap_puts_each_value_at_its_own_labels():
    axes = teladi_sim.plot(teladi_sim.sweep(trials=0)).axes[0]
    rows, columns = (
        [t.get_text() for t in ticks()] for ticks in (axes.get_yticklabels, axes.get_xticklabels)
    )
    # At Management 2, n faces of six succeed at ten difficulties each, and all six at thirty.
    expected = (30 * 6 + 10 * (5 + 4 + 3 + 2 + 1)) / 6 / 101
    cell = axes.images[0].get_array()[rows.index("Yaki"), columns.index("Quartermaster")]
    assert cell == pytest.approx(expected)


def test_labels_that_differ_only_in_the_middle_can_be_told_apart():
    names = [f"An action succeeds under {level} stress, at weak skill" for level in ("low", "high")]
    data = pd.DataFrame({"name": names, "value": 0.5})
    assert set(names) <= set(texts(draw(Bars(data=data, title="t", label="name", value="value"))))


def test_too_many_labels_are_cut_and_the_title_says_so():
    data = pd.DataFrame({"name": [f"n{i}" for i in range(300)], "value": 0.5})
    shown = texts(draw(Bars(data=data, title="All", label="name", value="value")))
    assert {"n0", "n299", "All (the first and last 22 of 300)"} <= set(shown)
    assert "n150" not in shown


def test_a_chart_that_is_not_there_is_refused():
    with pytest.raises(teladi_sim.InputError, match="has 2"):
        teladi_sim.plot(teladi_sim.roll("1d6", trials=0), 2)

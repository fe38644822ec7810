import pytest
from playwright.sync_api import expect

import teladi_sim
from tests.browser.lab import browsing, field, run_all, serving


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("my game")
    teladi_sim.init(path)
    return path


@pytest.fixture(scope="module")
def open_panel(folder, tmp_path_factory):
    """Runs the notebook of that number, and returns its first panel."""
    with serving(folder, tmp_path_factory.mktemp("jupyter")) as address, browsing() as page:

        def opened(number):
            run_all(page, address(next(folder.glob(f"{number}-*.ipynb")).name))
            return page.locator(".teladi-panel:visible").first

        yield opened


def test_moving_a_slider_changes_the_odds(open_panel):
    panel = open_panel(2)
    # Morale 2.5 needs a 5 to beat 6.5, and a 4 to beat 6.4.
    expect(panel).to_contain_text("difficulty 6.5: success 33.3%, partial 16.7%")
    figure = panel.locator("img").first
    drawn = figure.get_attribute("src")
    field(panel, "Difficulty").locator(".noUi-handle").press("ArrowLeft")
    expect(panel).to_contain_text("difficulty 6.4: success 50.0%, partial 0%")
    expect(figure).not_to_have_attribute("src", drawn)
    expect(figure).not_to_have_js_property("naturalWidth", 0)


def test_a_variant_is_saved_and_loaded(open_panel, folder):
    panel = open_panel(3)
    readout = field(panel, "Piloting modifier").locator(".widget-readout")
    expect(readout).to_have_text("1")
    field(panel, "Piloting modifier").locator(".noUi-handle").press("ArrowRight")
    expect(readout).to_have_text("1.1")

    field(panel, "File").get_by_role("textbox").fill("my-variant.toml")
    panel.get_by_role("button", name="Save").click()
    expect(field(panel, "Save").get_by_role("alert")).to_contain_text("the file exists")

    field(panel, "File").get_by_role("textbox").fill("bold pilots")
    panel.get_by_role("button", name="Save").click()
    expect(field(panel, "Save").get_by_role("status")).to_contain_text("Saved")
    assert teladi_sim.load_rules(folder / "bold pilots.toml").factions["Terran"]["piloting"] == 1.1

    panel.get_by_role("button", name="Back to the draft").click()
    expect(readout).to_have_text("1")
    panel.get_by_role("button", name="Load").click()
    expect(readout).to_have_text("1.1")

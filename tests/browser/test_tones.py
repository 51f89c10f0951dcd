"""A survey goes from a sheet to a checked chart of topics by tone."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.ingest.support import as_xlsx
from tests.support.opinions import opinions

TOPIC_KEYS = {"Food": "1", "Staff": "2"}
TONE_KEYS = {"positive": "g", "negative": "b"}
TRUTH = opinions(60, 5, several=False)
BOOK = {
    "name": "survey.xlsx",
    "mimeType": "application/octet-stream",
    "buffer": as_xlsx(Answers=[["Comment"], *([text] for text in TRUTH)]),
}


@pytest.mark.usefixtures("encoders")
def test_one_tick_adds_tones_and_a_spot_check_measures_them(page, accessible):
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(BOOK)
    page.get_by_role("button", name="Add 60 rows").click()
    page.get_by_label("Categories, one on each line").fill("Food\nStaff")
    page.get_by_role("button", name="Sort the texts").click()
    page.get_by_role("link", name="Read the rows").click(timeout=120_000)
    expect(page.locator("#row-0")).to_be_visible()
    page.get_by_label("Show the tone of each category").check()
    expect(page.locator("#tone-figures")).to_contain_text("guess", timeout=120_000)
    results = page.url
    accessible(page)

    menu = page.locator("#row-0 select")
    menu.select_option(label="mixed")
    page.locator("#row-0").get_by_role("button", name="Undo").click()
    expect(page.locator("#row-0 [data-undo]")).to_have_count(0)
    expect(menu.locator(":checked")).not_to_have_text("mixed")

    page.goto("/classifiers/survey/checks")
    page.get_by_role("button", name="Start a spot check").click()
    card = page.locator("[data-part=text]")
    for _ in range(25):
        text = card.inner_text()
        [(topic, tone)] = TRUTH[text].items()
        page.keyboard.press(TOPIC_KEYS[topic])
        expect(card).to_have_text(text)  # it waits for the tone
        page.keyboard.press(TONE_KEYS[tone])
        expect(card).not_to_have_text(text)
    expect(page.locator("#check")).to_contain_text("25 of 60 answered")
    expect(page.locator("#check")).to_contain_text("Right tones")
    accessible(page)

    page.get_by_role("link", name="Back to the results").click()
    expect(page.locator("#tone-figures")).to_contain_text("with its 95% range")
    true = Counter(pair for tones in TRUTH.values() for pair in tones.items())
    for each in page.request.get(results).json()["categories"]:
        for tone, found in each["tone_estimates"].items():
            assert found["value"] == pytest.approx(true[each["id"], tone] / 60, abs=0.15)

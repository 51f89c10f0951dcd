"""A screening, from a dropped file of references to the included rows in that file."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.piles import pile_of

TRUTH = pile_of(20, 100)
RECORDS = [f"TY  - JOUR\nTI  - Study {n}\nAB  - {text}\nPY  - 2020\nER  - \n" for n, text in enumerate(TRUTH)]
FILE = {"name": "references.ris", "mimeType": "text/plain", "buffer": "\n".join(RECORDS).encode()}


def abstract_in(text):
    return next(each for each in TRUTH if text.endswith(each))


def answer(page):
    card = page.locator("[data-part=text]")
    expect(card).to_be_visible()
    text = card.inner_text()
    page.keyboard.press("y" if TRUTH[abstract_in(text)] else "n")
    expect(card).not_to_have_text(text)
    return text


@pytest.mark.usefixtures("encoders")
def test_a_screening_ends_with_the_included_rows_in_the_own_file(page, accessible):
    page.goto("/")
    page.get_by_label("Or find the few that matter").fill("Cats and kittens that purr")
    page.get_by_role("button", name="Find", exact=True).click()
    expect(page.get_by_role("heading", name="Finding Relevant")).to_be_visible()
    page.get_by_label("Choose files").set_input_files(FILE)
    page.get_by_role("button", name="Add 120 rows").click()
    progress = page.get_by_role("complementary", name="Progress")
    expect(progress).to_contain_text("0 found in 0 read")

    first = answer(page)
    expect(progress).to_contain_text("1 found in 1 read")
    page.keyboard.press("u")
    expect(page.locator("[data-part=text]")).to_have_text(first)
    expect(progress).to_contain_text("0 found in 0 read")
    for _ in range(30):
        answer(page)
    expect(progress).to_contain_text("20 found in 30 read")
    accessible(page)

    page.get_by_role("link", name="80%").click()
    expect(progress).to_contain_text("To reach 80%")
    more = int(re.search(r"read (\d+) more", progress.inner_text())[1])
    assert more < 80
    for _ in range(more):
        answer(page)
    expect(progress).to_contain_text(f"20 found in {30 + more} read")
    expect(progress).to_contain_text("so you can stop")

    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="Download your file").click()
    head, *cells = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values
    rows = [dict(zip(head, each, strict=True)) for each in cells]
    assert [row["title"] for row in rows] == [f"Study {n}" for n in range(len(TRUTH))]
    included = [row["abstract"] for row in rows if (row["category"], row["verdict"]) == ("Relevant", "yours")]
    assert included == [text for text in TRUTH if TRUTH[text]]


def test_results_lead_to_a_search_for_something_new(page, site):
    page.request.post("/classifiers", data={"id": "c", "algorithm": "linear"})
    examples = [{"text": text, "category": text[0]} for text in ("a tax", "b budget", "c audit")]
    page.request.post("/classifiers/c/documents", data=[*examples, *({"text": text} for text in TRUTH)])
    page.goto("/classifiers/c/results")
    page.get_by_role("link", name="Find one kind").click()
    page.get_by_label("Name of the category").fill("cats")
    page.get_by_role("button", name="Start finding").click()
    expect(page.get_by_role("alert")).to_contain_text("Describe what you are looking for")
    page.get_by_label("Or paste one example").fill("a kitten purrs and meows at a mouse")
    page.get_by_role("button", name="Start finding").click()
    assert TRUTH[answer(page)]
    page.keyboard.press("s")
    answer(page)
    expect(page.get_by_role("complementary", name="Progress")).to_contain_text("1 text was passed over")

"""From an unlabelled workbook to a checked chart by month, and the person's own file back."""

import datetime

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.ingest.support import as_xlsx
from tests.support.piles import TRUTH, answer_of

KEYS = {"cats": "1", "dogs": "2", None: "0"}
ROWS = [
    [datetime.date(2026, n % 4 + 1, n % 27 + 1), f"p{n}@example.org", ("North", "South")[n % 3 == 0], text]
    for n, text in enumerate([*TRUTH, *list(TRUTH)[:20]])
]
BOOK = {
    "name": "survey.xlsx",
    "mimeType": "application/octet-stream",
    "buffer": as_xlsx(Answers=[["Sent", "From", "Region", "Comment"], *ROWS]),
}


def label(page, count, keys=KEYS):
    card = page.locator("[data-part=text]")
    for _ in range(count):
        expect(card).to_be_visible()
        text = card.inner_text()
        page.keyboard.press(keys[TRUTH[text]])
        expect(card).not_to_have_text(text)
    page.wait_for_function("() => !outbox.waiting().length")


@pytest.mark.usefixtures("encoders")
def test_one_upload_leads_to_a_checked_chart_by_month_and_the_file_back(page, accessible, tmp_path):
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(BOOK)
    expect(page.locator("#confirming")).to_contain_text(
        "kept until you delete it. Its other columns stay private"
    )
    expect(page.locator("main :is(input, select, .notice):visible")).to_have_count(0)
    page.get_by_role("button", name="Add 140 rows").click()
    page.get_by_label("Categories, one on each line").fill("cats\ndogs")
    page.get_by_role("button", name="Sort the texts").click()
    expect(page.get_by_role("heading", name="140 rows in survey.xlsx")).to_be_visible(timeout=120_000)
    results = page.url
    expect(page.locator("#results")).to_contain_text("Not checked yet")

    page.get_by_role("link", name="Correct a few").click()
    label(page, 10)
    page.get_by_role("navigation", name="Classifier").get_by_role("link", name="Results").click()
    older = page.context.new_page()
    older.goto(results)
    page.get_by_role("button", name="Start a spot check").click()
    label(page, 15)
    check = page.url
    page.get_by_role("link", name="Back to the results").click()
    expect(page.locator("#next-step")).to_contain_text("5 more answers")
    older.get_by_role("button", name="Start a spot check").click()
    expect(older).to_have_url(check)
    older.close()
    page.get_by_role("link", name="Go on with it").click()
    label(page, 15)
    page.get_by_role("link", name="Back to the results").click()

    expect(page).to_have_url(results)
    expect(page.get_by_role("link", name="a spot check of 30 texts")).to_be_visible()
    for month in ("Jan", "Feb", "Mar", "Apr"):
        expect(page.locator("#breakdown")).to_contain_text(f"{month} 2026")
    expect(page.locator("#rows")).to_contain_text(ROWS[0][-1])
    accessible(page)
    figures = page.request.get(f"{results}?by=Sent").json()
    assert all(group["estimates"] for group in figures["breakdown"]["groups"])
    for each in figures["categories"]:
        true_share = sum(TRUTH[row[-1]] == each["id"] for row in ROWS) / len(ROWS)
        assert each["estimate"]["value"] == pytest.approx(true_share, abs=0.2)

    with page.expect_download() as download:
        page.get_by_role("link", name="Download your file").click()
    download.value.save_as(tmp_path / "back.xlsx")
    _, *back = openpyxl.load_workbook(tmp_path / "back.xlsx")["Answers"].values
    assert [[row[0].date(), *row[1:4]] for row in back] == ROWS
    assert sum(row[4] == TRUTH[row[3]] for row in back if TRUTH[row[3]]) > 0.9 * sum(
        bool(TRUTH[row[3]]) for row in back
    )
    assert [each["name"] for each in page.request.get("/classifiers/survey/files").json()] == ["survey.xlsx"]


def test_a_category_is_added_from_the_results_and_enter_keeps_each_answer_of_the_check(page, accessible):
    at = "/classifiers/c"
    page.request.post("/classifiers", data={"id": "c", "algorithm": "linear"})
    examples = [{"text": f"my {text}", "category": name} for text, name in TRUTH.items() if name]
    page.request.post(f"{at}/documents", data=examples)
    file = page.request.post(f"{at}/files", multipart={"file": BOOK, "guess": "true"}).json()
    check = page.request.post(f"{at}/checks", data={"file": file["id"], "seed": 0}).json()
    answers = [answer_of(each) for each in check["documents"][:22]]
    assert [] in [each["categories"] for each in answers]
    page.request.put(check["href"], data={"answers": answers})

    page.goto(at)
    page.get_by_text("Add a category").click()
    page.get_by_label("Name of the new category").fill("birds")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("3 categories")
    page.get_by_role("link", name="Look them over").click()
    expect(page.locator("#check")).to_contain_text("22 answers to look over")
    accessible(page)
    for _ in answers:
        page.keyboard.press("Enter")
    page.wait_for_function("() => !outbox.waiting().length")
    page.get_by_role("link", name="See the results").click()
    expect(page.get_by_role("link", name="a spot check of 22 texts")).to_be_visible()
    kept = page.request.get(check["href"]).json()["documents"][:22]
    assert [each["categories"] for each in kept] == [each["categories"] for each in answers]


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (375, 667)])
def test_all_three_starts_are_in_view_and_the_example_ends_on_a_checked_chart(
    page, accessible, width, height
):
    page.set_viewport_size({"width": width, "height": height})
    page.goto("/")
    expect(page.locator(".dropzone")).to_have_count(1)
    for each in (
        page.locator(".dropzone"),
        page.get_by_role("textbox").first,
        page.get_by_text("See an example"),
    ):
        expect(each).to_be_in_viewport(ratio=1, timeout=1000)
    expect(page.get_by_text("model-written and model-labelled")).to_be_visible()
    accessible(page)
    page.get_by_role("button", name="See an example").click()
    expect(page.get_by_role("link", name="a spot check of 90 texts")).to_be_visible(timeout=120_000)
    expect(page.locator("#breakdown")).to_contain_text("Mar 2026")
    accessible(page)
    page.get_by_role("link", name="Try a text").click()
    expect(page.get_by_label("Paste or type a text")).to_be_focused()


def test_the_tabs_stay_on_a_phone_with_large_text(page, example):
    page.set_viewport_size({"width": 320, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    links = [*page.locator(".tabs a, .site a").all(), page.get_by_role("link", name="Try a text")]
    assert len(links) == 11
    for box in (each.bounding_box() for each in links):
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 320


def test_no_control_is_squeezed_or_cut_off_on_a_phone_with_large_text(page):
    page.set_viewport_size({"width": 360, "height": 640})
    at = page.request.post("/classifiers", data={"id": "c", "example": "results"}).json()["href"]
    for path, control in (
        ("review", "[data-do=accept], .choices button"),
        ("results/texts", ".picker input"),
    ):
        page.goto(f"{at}/{path}")
        page.evaluate("document.documentElement.style.fontSize = '175%'")
        controls = page.locator(f":is({control}):visible")
        expect(controls.first).to_be_visible()
        card = page.locator(".card:visible").first.bounding_box()
        for box in (each.bounding_box() for each in controls.all()):
            assert box["width"] > 200
            assert card["x"] < box["x"] < box["x"] + box["width"] < card["x"] + card["width"]

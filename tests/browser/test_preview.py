"""The preview of an import: pasted lines, merges, several files and several sheets."""

import pytest
from playwright.sync_api import expect

from tests.ingest.support import PAIRS, as_csv, as_xlsx


def drop(page, files):
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(
        [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data}
            for name, data in files.items()
        ]
    )


def unfold(page):
    expect(page.locator("#preview")).to_be_visible()
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")


def added(page, rows):
    """The categories' counts after confirming."""
    page.get_by_role("button", name=f"Add {rows} rows").click()
    expect(page.locator("#import")).to_contain_text(f"Added {rows} rows")
    summary = page.locator("#import a").get_attribute("href")
    return page.request.get(summary).json()["categories"]


def test_pasted_lines_keep_their_commas(page):
    lines = ["Hello, I need help", "Hi, my card is lost, or stolen", "Call me back, please"]
    page.request.post("/classifiers", data={"id": "desk", "algorithm": "linear"})
    page.goto("/classifiers/desk")
    page.get_by_text("Paste rows from a spreadsheet").click()
    page.get_by_label("Rows, or one text a line").fill("\n".join(lines))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("td.is-text")).to_have_text(lines)
    unfold(page)
    page.get_by_label("One category for every row").fill("help")
    assert added(page, 3) == {"help": 3}


def test_a_chain_of_merges_outlasts_another_tick(page):
    rows = [(f"message number {n} about things", f"re {n}", "abcd"[n % 4]) for n in range(8)]
    drop(page, {"a.csv": as_csv([("text", "remark", "category"), *rows]).encode()})
    unfold(page)
    page.get_by_label("Add a as").fill("b")
    page.get_by_label("Add b as").fill("c")
    page.get_by_label("remark holds the text").check()
    expect(page.locator("th.is-text")).to_have_count(2)
    assert added(page, 8) == {"c": 6, "d": 2}


@pytest.mark.parametrize("width", [1280, 375])
def test_each_file_has_its_own_category_and_columns(site, open_page, accessible, width):
    page = open_page(site, viewport={"width": width, "height": 900})
    table = as_csv([("text", "label", "team"), *((text, name, name[:2]) for text, name in PAIRS)])
    drop(page, {"a.csv": table.encode(), "b [1].csv": b"text\nwhere is it\n", "c.txt": b"great\nthank you"})
    unfold(page)
    page.get_by_label("team holds the category").check()
    expect(page.get_by_label("Add bi as")).to_be_attached()
    page.get_by_label("One category for every row").nth(1).press_sequentially("shipping")
    expect(page.get_by_label("Add shipping as")).to_be_attached()
    page.get_by_label("Category of c.txt").fill("praise")
    expect(page.get_by_label("Add praise as")).to_be_attached()
    page.get_by_label("One text on each line").check()
    expect(page.get_by_role("button", name="Add 7 rows")).to_be_visible()
    page.reload()
    accessible(page)
    assert added(page, 7) == {"bi": 2, "bu": 2, "shipping": 1, "praise": 2}


def test_any_or_all_sheets_with_their_names_as_categories(page, accessible):
    sheets = {
        name: [["text"], [f"one about {name}"], [f"more on {name}"]] for name in ("Bills", "Bugs", "Post")
    }
    drop(page, {"a.xlsx": as_xlsx(**sheets)})
    unfold(page)
    page.get_by_label("Bugs", exact=True).uncheck()
    expect(page.get_by_role("button", name="Add 4 rows")).to_be_visible()
    page.get_by_label("A sheet's name is the category").check()
    expect(page.get_by_label("Add Post as")).to_be_attached()
    page.get_by_label("All sheets").check()
    expect(page.get_by_label("Add Bugs as")).to_be_attached()
    accessible(page)
    assert added(page, 6) == {"Bills": 2, "Bugs": 2, "Post": 2}


def test_a_file_to_sort_keeps_its_purpose_and_sheets(page):
    page.request.post("/classifiers", data={"id": "desk", "algorithm": "linear"})
    page.request.post(
        "/classifiers/desk/documents", data=[{"text": text, "category": name} for text, name in PAIRS]
    )
    book = as_xlsx(**{name: [["text"], [f"the app crashes in {name}"]] for name in ("March", "April", "May")})
    file = {"name": "a.xlsx", "mimeType": "application/octet-stream", "buffer": book}
    staged = page.request.post("/classifiers/desk/uploads", multipart={"file": file}).json()
    page.goto(f"{staged['href']}?purpose=sort")
    unfold(page)
    page.get_by_label("April", exact=True).uncheck()
    page.get_by_role("button", name="Sort 2 rows").click()
    expect(page.get_by_role("link", name="Download").first).to_be_visible()
    expect(page.locator("main")).to_contain_text("2 rows")


def test_a_stray_spelling_is_merged_by_a_tick_and_enter_in_a_box_adds_nothing(page, accessible):
    names = ["Billing"] * 6 + ["Biling"] + ["Bugs"] * 5
    rows = [(f"message number {n} about things", name) for n, name in enumerate(names)]
    drop(page, {"a.csv": as_csv([("text", "category"), *rows]).encode()})
    page.get_by_label("Merge “Biling” (1 row) into “Billing”").check()
    accessible(page)
    page.get_by_text("Rename, merge or ignore").click()
    page.get_by_label("Add Bugs as").fill("Faults")
    page.evaluate("document.addEventListener('submit', () => (window.submitted = true), true)")
    page.keyboard.press("Enter")
    assert page.evaluate("window.submitted") is None
    assert added(page, 12) == {"Billing": 7, "Faults": 5}


def test_twelve_documents_need_no_control_and_can_share_a_category(page):
    drop(page, {f"{n}.txt": f"letter number {n}".encode() for n in range(12)})
    expect(page.get_by_role("button", name="Add 12 rows")).to_be_visible()
    controls = page.locator("main :is(input, select):visible")
    expect(controls).to_have_count(0)
    page.get_by_text("Change how it is read").click()
    controls.fill("Letters")
    assert added(page, 12) == {"Letters": 12}

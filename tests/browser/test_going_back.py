"""Back, reload and a second tab lose nothing, and the pages tell the truth afterwards."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.serving import EXAMPLE


def drop_on_first_page(page):
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(EXAMPLE)
    expect(page.get_by_role("button", name="Add 100 rows")).to_be_visible()


def add(page):
    page.get_by_role("button", name="Add 100 rows").click()
    expect(page.locator("#import")).to_contain_text("Added 100 rows")


def listed(page):
    return {each["id"]: each["documents"] for each in page.request.get("/classifiers").json()}


def test_add_then_back_then_cancel_keeps_the_classifier(page):
    drop_on_first_page(page)
    preview = page.url
    add(page)
    page.go_back()
    expect(page.locator(".notice")).to_contain_text("already added this file")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("heading", name="100 rows in example.csv")).to_be_visible()
    assert listed(page) == {"example": 100}
    assert page.request.get(preview).status == 404


def test_cancel_in_an_older_tab_keeps_the_classifier(page):
    drop_on_first_page(page)
    other = page.context.new_page()
    other.goto(page.url)
    add(other)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("heading", name="100 rows in example.csv")).to_be_visible()
    assert listed(page) == {"example": 100}


def test_a_preview_that_is_left_leaves_no_classifier(page):
    drop_on_first_page(page)
    page.go_back()
    page.reload()
    expect(page.get_by_text("Sort text into your own categories")).to_be_visible()
    assert listed(page) == {}
    drop_on_first_page(page)
    add(page)
    assert listed(page) == {"example": 100}


def test_choosing_another_column_keeps_the_typed_merges(page, tmp_path):
    rows = "".join(f"message number {n} about things,re {n},{'ab'[n % 2]}\n" for n in range(10))
    (tmp_path / "mail.csv").write_text("text,remark,category\n" + rows)
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(tmp_path / "mail.csv")
    page.get_by_text("Rename, merge or ignore").click()
    page.get_by_text("Choose other columns").click()
    page.get_by_label("Add a as").fill("apples")
    page.get_by_label("Ignore b").check()
    page.get_by_label("remark holds the text").check()
    expect(page.locator("th.is-text")).to_have_count(2)
    page.get_by_role("button", name="Add 10 rows").click()
    expect(page.locator("#import")).to_contain_text("Added 5 rows")
    assert [each["id"] for each in page.request.get("/classifiers/mail/categories").json()] == ["apples"]


def test_a_setting_that_back_has_filled_in_is_saved(page, example):
    def saved():
        with page.expect_response(lambda reply: reply.request.method == "PUT"):
            page.get_by_role("button", name="Save").click()
        expect(page.locator("#toast")).to_contain_text("Saved")
        settings = page.request.get(f"{example}/settings").json()
        return settings["name"], settings["locked"]

    page.goto(f"{example}/settings")
    page.get_by_label("Name").fill("Desk")
    page.get_by_label("The list of categories").select_option("true")
    page.get_by_role("link", name="Categories", exact=True).click()
    expect(page.get_by_text("Add a category")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Name")).to_have_value("Desk")
    assert saved() == ("Desk", True)

    page.request.put(example, data={"name": "From another tab"})
    page.get_by_label("The list of categories").select_option("false")
    assert saved() == ("From another tab", False)


def test_while_a_model_is_pinned_the_pages_say_which_answers(page, example, accessible):
    number = page.request.get(example).json()["model"]["number"]
    page.request.put(f"{example}/pin", data={"model": number})
    for tab in ("/report", "/review", ""):
        page.goto(example + tab)
        expect(page.locator("#status")).to_contain_text(f"Model {number} is pinned, and gives every answer")
    accessible(page)
    page.get_by_label("Paste or type a text").fill("I forgot my password again today")
    page.get_by_role("button", name="Right", exact=True).click()
    expect(page.locator(".thanks")).to_contain_text(f"follow once model {number} is unpinned")
    expect(page.locator("#status")).to_contain_text("1 change so far")


@pytest.mark.parametrize("way", ["address", "back"])
def test_a_deleted_text_is_not_in_its_old_preview(page, way):
    drop_on_first_page(page)
    preview = page.url
    add(page)
    first = page.request.get("/classifiers/example/documents").json()[0]
    assert first["text"] in page.request.get(preview).text()
    page.request.delete(first["href"])
    page.goto(preview) if way == "address" else page.go_back()
    expect(page.locator("main")).to_contain_text("no longer shown")
    expect(page.locator("main")).not_to_contain_text(first["text"])


def test_back_does_not_move_a_tick_to_another_example(page, example):
    page.goto(f"{example}/documents")
    page.locator("[name=ids]").first.check()
    ticked = page.locator("[name=ids]").first.get_attribute("value")
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    page.request.delete(f"{example}/documents/{ticked}")
    page.go_back()
    expect(page.locator("#status")).to_contain_text("99 examples")
    page.wait_for_load_state()
    expect(page.locator("[name=ids]:checked")).to_have_count(0, timeout=1000)


def test_a_draft_that_back_restores_does_not_overwrite_a_newer_text(page, example):
    address = page.request.get(f"{example}/documents").json()[0]["href"]
    page.goto(address)
    page.get_by_label("Text", exact=True).fill("My draft")
    page.get_by_role("link", name="All examples").click()
    expect(page.get_by_label("Search")).to_be_visible()
    page.request.put(address, data={"text": "From another tab"})
    page.go_back()
    expect(page.get_by_label("Text", exact=True)).to_have_value("My draft")
    with page.expect_response(lambda reply: reply.request.method == "PUT") as saving:
        page.get_by_role("button", name="Save").click()
    assert (saving.value.status, page.request.get(address).json()["text"]) == (412, "From another tab")


def test_a_lost_head_is_listed_and_repaired_from_the_page(page, example, folder_url, accessible):
    Path(folder_url, "objects", "heads", "help.bin").unlink()
    page.goto("/")
    expect(page.locator(".tiles")).to_contain_text("Damaged")
    page.get_by_role("link", name="Check and repair").click()
    expect(page.locator("main")).to_contain_text("heads/help")
    accessible(page)
    page.get_by_role("button", name="Repair").click()
    page.get_by_role("link", name="Open the classifier").click()
    expect(page.locator("#status")).to_contain_text("100 examples")

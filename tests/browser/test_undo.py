"""Mistakes and second tabs, as a person meets them."""

from playwright.sync_api import expect


def test_a_merge_and_a_deletion_are_undone_from_the_page(page, example, accessible):
    page.goto(f"{example}/categories/Account")
    page.get_by_label("Merge it into").press_sequentially("Deliv\n")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("#changes")).to_contain_text("Merged “Account” into “Delivery”")
    expect(page.locator(".pager")).to_contain_text("of 40")
    accessible(page)
    page.locator("#changes").get_by_role("button", name="Undo").first.click()
    expect(page.locator(".pager")).to_contain_text("of 20")
    page.locator("#changes").get_by_role("button", name="Redo").click()
    expect(page.locator(".pager")).to_contain_text("of 40")
    page.locator("#changes").get_by_role("button", name="Undo").first.click()
    expect(page.locator(".pager")).to_contain_text("of 20")

    page.get_by_label("All on this page").check()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.locator("#documents")).to_contain_text("no examples yet")
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".pager")).to_contain_text("of 20")


def test_an_older_tab_overwrites_nothing_unasked(page, example, site, open_page):
    url = page.request.get(f"{example}/documents").json()[0]["href"]
    page.request.post(f"{example}/categories", data={"id": "Praise"})
    older = open_page(site)

    def save(tab, label, value):
        tab.get_by_label(label, exact=True).fill(value)
        tab.get_by_label(label, exact=True).blur()
        tab.get_by_role("button", name="Save").click()

    for tab in (page, older):
        tab.goto(url)
    save(page, "Text", "a newer text")
    expect(page.locator("#toast")).to_contain_text("Saved")
    save(older, "Category", "Praise")
    expect(older.get_by_label("Text", exact=True)).to_have_value("a newer text")

    save(page, "Text", "the first tab's text")
    expect(page.get_by_label("Category", exact=True)).to_have_value("Praise")
    save(older, "Text", "the second tab's text")
    expect(older.get_by_role("alert")).to_contain_text("the first tab's text")
    with older.expect_response(lambda reply: reply.request.method == "PUT" and reply.ok):
        older.get_by_role("button", name="Save").click()
    saved = page.request.get(url).json()
    assert (saved["text"], saved["category"]["id"]) == ("the second tab's text", "Praise")

"""The tabs of a classifier."""

import pytest
from playwright.sync_api import expect


def test_examples_are_searched_paged_edited_moved_and_deleted(page, example):
    page.get_by_role("link", name="Examples", exact=True).click()
    rows, pager = page.locator("#documents li"), page.locator(".pager")
    page.get_by_role("link", name="Next").click()
    expect(pager).to_contain_text("26 to 50 of 100")
    page.go_back()
    page.get_by_role("searchbox").fill("password")
    expect(rows).to_have_count(3)
    page.reload()
    page.get_by_label("All on this page").check()
    page.get_by_label("Category to move them to").fill("Passwords")
    page.get_by_role("option", name="New category").click()
    expect(rows.locator(".tag")).to_have_text(["Passwords"] * 3)

    rows.first.get_by_role("checkbox").check()
    page.get_by_role("button", name="Delete").click()
    expect(rows).to_have_count(2)
    rows.first.get_by_role("link").click()
    page.get_by_label("Text").fill("A reworded text")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    page.get_by_role("link", name="All examples").click()
    page.get_by_label("Category", exact=True).first.select_option("Passwords")
    expect(rows).to_have_count(2)
    page.get_by_role("link", name="A reworded text").click()
    page.get_by_role("button", name="Delete").click()
    expect(pager).to_contain_text("of 98")


def test_categories_are_added_filled_merged_and_deleted(page, example):
    page.get_by_role("link", name="Categories", exact=True).click()
    page.get_by_label("Name").fill("Praise / thanks")
    page.get_by_role("button", name="Add category").click()
    page.get_by_role("link", name="Praise / thanks").click()
    letter = {"name": "letter.txt", "mimeType": "text/plain", "buffer": b"Thank you so much"}
    page.get_by_label("Choose files").set_input_files(letter)
    page.get_by_role("button", name="Add 1 row").click()
    expect(page.locator("#import")).to_contain_text("Added 1 row")
    assert (
        page.request.get(f"{example}/documents?category=Praise / thanks").json()[0]["text"]
        == "Thank you so much"
    )
    page.goto(f"{example}/categories/Refunds")
    page.get_by_label("Merge it into").press_sequentially("billing\n")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".pager")).to_contain_text("of 40")
    page.get_by_role("button", name="Delete this category").click()
    expect(page.locator("#categories li")).to_have_count(4)
    expect(page.locator("#status")).to_contain_text("61 examples")


def test_a_text_file_can_be_one_text_a_line(page, example):
    pile = {"name": "pile.txt", "mimeType": "text/plain", "buffer": b"Where is my card?\nMy PIN is blocked\n"}
    page.goto(f"{example}/documents")
    page.get_by_label("Choose files").set_input_files(pile)
    page.get_by_label("One text on each line").check()
    page.get_by_role("button", name="Add 2 rows").click()
    expect(page.get_by_role("heading", name="2 rows in pile.txt")).to_be_visible()


def test_quality_leads_to_mistakes_and_sets_the_trade(page):
    checked = page.request.post(
        "/classifiers", data={"id": "c", "example": "results"}, timeout=120_000
    ).json()
    page.request.post(f"{checked['href']}/train", timeout=120_000)
    page.goto(checked["href"])
    page.get_by_role("link", name="Quality").click()
    expect(page.locator("h2.big")).to_contain_text("% right on your")
    expect(page.get_by_text("Micro F1")).to_be_hidden()
    page.get_by_text("How much it sorts alone").click()
    other = page.locator("#trade button").first
    target = float(other.get_attribute("value"))
    other.click()
    expect(page.locator("#trade")).to_be_visible()
    expect(page.locator("#trade tr", has_text="In use")).to_contain_text(f"{100 * target:g}% of the time")
    page.get_by_text("Test it on another file").click()

    test = b"text,label\nreset my password,Account\nwhere is my parcel,Billing\n"
    page.get_by_label("Choose files").set_input_files(
        {"name": "t.csv", "mimeType": "text/csv", "buffer": test}
    )
    page.get_by_role("button", name="Test 2 rows").click()
    expect(page.locator("#preview")).to_contain_text("50% right on the test file")
    page.get_by_role("link", name="Back to Quality").click()
    page.get_by_text("What it mixes up").click()
    cell = page.locator(".confusion a").first
    mistakes = int(cell.inner_text())
    cell.click()
    expect(page.locator("#documents li")).to_have_count(mistakes)


def test_settings_keep_what_was_typed_and_a_model_is_pinned(page, example):
    page.get_by_role("link", name="Settings").click()
    page.request.put(example, data={"name": "Changed elsewhere"})
    page.get_by_label("The list of categories").select_option("true")
    page.get_by_text("Advanced").click()
    page.get_by_label("Algorithm").select_option("linear")
    page.get_by_label("Runs of letters").fill("3, 99")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("form .problem")).to_contain_text("“Runs of letters” must be")
    page.get_by_label("Runs of letters").fill("3, 4")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#toast")).to_contain_text("Saved")
    page.get_by_role("link", name="Quality").click()
    page.get_by_role("link", name="History").click()
    expect(page.locator("#history li")).to_have_count(2)
    saved = page.request.get(example).json()
    assert saved["name"] == "Changed elsewhere"
    assert [saved[name] for name in ("locked", "algorithm", "ngrams_chars", "stemming")] == [
        True,
        "linear",
        [3, 4],
        None,
    ]

    page.locator("#history li").last.get_by_role("button", name="Pin").click()
    expect(page.locator("#status")).to_contain_text("Pinned to model")
    page.get_by_role("button", name="Unpin").click()
    expect(page.locator("#status")).to_contain_text("Up to date")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Delete this classifier").click()
    expect(page.get_by_text("Sort text into your own categories")).to_be_visible()


def test_a_file_is_sorted_downloaded_and_its_unsure_rows_reviewed(page, example):
    sheet = b"from,message\nAl,I forgot my password\nBo,The giraffe plays the tuba at dawn\n"
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": sheet}
    page.goto(
        page.request.post(f"{example}/uploads", multipart={"file": file}).json()["href"] + "?purpose=sort"
    )
    page.get_by_role("button", name="Sort 2 rows").click()
    page.wait_for_url("**/jobs/*")
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download new-sorted.csv").click()
    assert (
        download.value.path()
        .read_text("utf-8-sig")
        .splitlines()[1]
        .startswith("Al,I forgot my password,Account,")
    )
    page.get_by_role("button", name="Review the unsure rows").click()
    expect(page.locator(".queue")).to_contain_text("giraffe")


def test_the_api_viewer_loads_from_this_server_alone(page, site):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api")
    expect(page.get_by_text("Create a classifier.").first).to_be_attached()
    assert all(url.startswith((site, "data:")) for url in asked)


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_every_screen_is_accessible(page, example, accessible, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.request.post(f"{example}/documents", data={"id": "d", "text": "Not sorted yet " + "x" * 200})
    file = {
        "name": "a.csv",
        "mimeType": "text/csv",
        "buffer": b"text,label\nsome words,Billing\n,New\nmore words,New\n",
    }
    upload = page.request.post(f"{example}/uploads", multipart={"file": file}).json()["id"]
    added = page.request.post(f"{example}/documents", multipart={"file": file}).json()["id"]
    job = page.request.post(
        f"{example}/classify", multipart={"upload": upload}, headers={"Accept": "text/html"}
    ).url
    tabs = [
        "documents",
        "documents/d",
        "categories",
        "categories/Billing",
        "review",
        "review/groups",
        "review/suspects",
        "report",
        "use",
    ]
    tabs += [
        "settings",
        "results/texts",
        f"uploads/{upload}",
        f"uploads/{upload}?purpose=sort",
        f"imports/{added}",
        "documents/gone",
    ]
    for url in ["/", job, *(f"{example}/{tab}" for tab in tabs), f"{example}/try"]:
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        accessible(page)
    page.locator("#text").fill("My parcel is late, can I get my money back?")
    expect(page.locator(".evidence")).to_be_visible()
    accessible(page)

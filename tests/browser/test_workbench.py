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
    page.get_by_role("button", name="Move").click()
    expect(page.locator("#documents .problem")).to_contain_text("Name the category")
    page.get_by_label("Category to move them to").fill("Passwords")
    page.get_by_role("button", name="Move").click()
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
    expect(page.locator("#import")).to_contain_text("Praise / thanks")
    page.goto(f"{example}/categories/Refunds")
    page.get_by_label("A new name").fill("billing")
    page.get_by_role("button", name="Rename or merge").click()
    expect(page.locator(".pager")).to_contain_text("of 40")
    page.get_by_role("button", name="Delete this category").click()
    expect(page.locator("#categories li")).to_have_count(4)
    expect(page.locator("#status")).to_contain_text("61 examples")


def test_a_classifier_is_built_from_unlabelled_text_by_keyboard(page):
    page.request.post("/classifiers", data={"id": "pile", "algorithm": "linear"})
    page.goto("/classifiers/pile")
    page.get_by_text("Paste rows from a spreadsheet").click()
    page.get_by_label("Rows, or one text a line").fill(
        "\n".join(f"note {n} is about a {pet}" for n in range(8) for pet in ("cat", "dog"))
    )
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Add 16 rows").click()
    page.get_by_role("link", name="Start labelling").click()
    card = page.locator(".queue article").first
    skipped = card.locator(".quoted").inner_text()
    expect(page.get_by_placeholder("Name its category")).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.press("s")
    suggested = 0
    for _ in range(15):
        expect(card.locator(".quoted")).not_to_have_text(skipped)
        text = card.locator(".quoted").inner_text()
        pet = text.split()[-1]
        if (
            card.locator("[data-key='1']").count()
            and card.locator("[data-key='1']").get_attribute("value") == pet
        ):
            page.keyboard.press("1")
            suggested += 1
        else:
            if card.locator("[autofocus]").count():
                expect(card.locator("[autofocus]")).to_be_focused()
            else:
                page.keyboard.press("n")
            page.keyboard.type(f"{pet}\n")
        expect(page.locator(".queue")).not_to_contain_text(text)
    expect(page.get_by_text("That was the last one")).to_be_visible()
    assert suggested >= 8
    labelled = [each for each in page.request.get("/classifiers/pile/documents").json() if each["category"]]
    assert [each["category"]["id"] for each in labelled] == [each["text"].split()[-1] for each in labelled]
    assert len(labelled) == 15


def test_a_text_file_can_be_one_text_a_line(page, example):
    pile = {"name": "pile.txt", "mimeType": "text/plain", "buffer": b"Where is my card?\nMy PIN is blocked\n"}
    page.get_by_label("Choose files").set_input_files(pile)
    page.get_by_label("One text on each line").check()
    page.get_by_role("button", name="Add 2 rows").click()
    expect(page.locator("#status")).to_contain_text("2 to label")


def test_a_wrong_label_and_a_contradiction_are_mended_with_one_key_each(page, example):
    rows = [{"text": "I forgot the password of my account and cannot log in", "category": "Delivery"}]
    page.request.post(f"{example}/documents", data=rows)
    page.request.post(f"{example}/train")
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".queue article").first).to_contain_text(rows[0]["text"])
    page.keyboard.press("1")
    expect(page.get_by_role("status")).to_have_text("Saved as “Account”.")

    page.request.post(f"{example}/documents", data=[rows[0] | {"category": "Billing"}])
    page.get_by_role("link", name="Under two categories").click()
    expect(page.get_by_text("Which is right?")).to_be_visible()
    page.keyboard.press("1")
    expect(page.get_by_text("No text stands under two categories")).to_be_visible()


def test_a_double_click_labels_one_text(page, example):
    page.request.post(f"{example}/documents", data=[{"text": f"My parcel {n} is late"} for n in range(5)])
    page.goto(f"{example}/review")
    page.locator(".queue [data-key='1']").first.hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        expect(page.locator("#status")).to_contain_text("4 to label")
    page.wait_for_load_state("networkidle")
    assert page.request.get(example).json()["uncategorised"] == 4


def test_several_categories_are_ticked(page, example):
    page.request.put(example, data={"multi_label": True})
    page.request.post(f"{example}/documents", data={"id": "both", "text": "Refund the late parcel"})
    page.goto(f"{example}/review")
    ticks = page.locator(".queue article input[type=checkbox]")
    expected = [ticks.nth(number).get_attribute("value") for number in (0, 1)]
    page.keyboard.type("2\n")
    expect(page.get_by_text("Nothing to label")).to_be_visible()
    assert [
        each["id"] for each in page.request.get(f"{example}/documents/both").json()["categories"]
    ] == expected


def test_quality_leads_to_mistakes_and_sets_the_trade(page, example):
    page.get_by_role("link", name="Quality").click()
    expect(page.locator("h2.big")).to_contain_text("Right about")
    expect(page.get_by_text("Micro F1")).to_be_hidden()
    page.get_by_role("slider").press("Home")
    expect(page.locator("#trade")).to_contain_text("at least 50%")
    page.get_by_role("button", name="Use this").click()
    expect(page.locator("#trade")).to_contain_text("In use")
    assert page.request.get(example).json()["target_precision"] == 0.5

    test = b"text,label\nreset my password,Account\nwhere is my parcel,Billing\n"
    page.get_by_label("Choose files").set_input_files(
        {"name": "t.csv", "mimeType": "text/csv", "buffer": test}
    )
    expect(page.locator("#evaluation")).to_contain_text("Right about 5 times in 10")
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
    expect(page.locator("form .problem")).to_contain_text("ngrams_chars")
    page.get_by_label("Runs of letters").fill("3, 4")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#history li")).to_have_count(2)
    saved = page.request.get(example).json()
    assert saved["name"] == "Changed elsewhere"
    assert [saved[name] for name in ("locked", "algorithm", "ngrams_chars", "stemming")] == [
        True,
        "linear",
        [3, 4],
        None,
    ]

    page.locator("#history li").last.get_by_role("button").click()
    expect(page.locator("#status")).to_contain_text("Pinned to model")
    page.get_by_role("button", name="Unpin").click()
    expect(page.locator("#status")).to_contain_text("Up to date")
    page.get_by_role("button", name="Delete this classifier").click()
    expect(page.get_by_text("Sort text into your own categories")).to_be_visible()


def test_a_file_is_sorted_downloaded_and_its_unsure_rows_reviewed(page, example):
    page.get_by_role("link", name="Use it").click()
    sheet = b"from,message\nAl,I forgot my password\nBo,The giraffe plays the tuba at dawn\n"
    page.get_by_label("Choose files").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": sheet}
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
        "review/suspects",
        "report",
        "use",
    ]
    tabs += [
        "settings",
        f"uploads/{upload}",
        f"uploads/{upload}?purpose=sort",
        f"imports/{added}",
        "documents/gone",
    ]
    for url in ["/", job, *(f"{example}/{tab}" for tab in tabs), example]:
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        accessible(page)
    page.locator("#text").fill("My parcel is late, can I get my money back?")
    expect(page.locator(".evidence")).to_be_visible()
    accessible(page)

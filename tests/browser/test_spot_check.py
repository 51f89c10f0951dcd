"""A spot check, “none of these” and a test file, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.piles import TRUTH, texts_of

C = "/classifiers/pets"
KEYS = {"cats": "1", "dogs": "2", None: "0"}


@pytest.fixture
def pets(page):
    examples = [
        {"text": f"my {text}", "category": name} for text, name in texts_of(60, 0, ("cats", "dogs")).items()
    ]
    page.request.post("/classifiers", data={"id": "pets", "algorithm": "linear"})
    examples.sort(key=lambda each: each["category"])
    page.request.post(f"{C}/documents", data=examples + [{"text": text} for text in TRUTH])
    page.request.post(f"{C}/train")


@pytest.mark.parametrize("width", [1200, 375])
def test_a_check_is_answered_by_keyboard_and_heads_the_report(page, pets, accessible, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{C}/report")
    page.get_by_text("Test it on another file").click()
    page.get_by_role("button", name="Start a spot check").click()
    expect(page.locator("#check")).to_contain_text("0 of 100 answered")
    texts = [each["text"] for each in page.request.get(page.url).json()["documents"]]
    expect(page.locator("[data-part=text]")).to_have_text(texts[0])
    expect(page.locator("[data-part=accept]")).to_be_hidden()

    keys = "".join(KEYS[TRUTH[text]] for text in texts[:30])
    page.keyboard.type(keys + "1u")
    page.wait_for_function("() => !outbox.waiting().length")
    expect(page.locator("#check")).to_contain_text("30 of 100 answered")
    answers = [each["categories"] for each in page.request.get(page.url).json()["documents"][:31]]
    assert answers == [[TRUTH[text]] if TRUTH[text] else [] for text in texts[:30]] + [None]
    accessible(page)
    page.reload()
    expect(page.locator("[data-part=text]")).to_have_text(texts[30])

    page.get_by_role("link", name="Back to the results").click()
    expect(page.get_by_role("link", name="a spot check of 30 texts")).to_be_visible()
    page.get_by_role("link", name="Quality").click()
    expect(page.locator("#quality h2").first).to_contain_text("% right on your real texts")
    accessible(page)
    page.goto(f"{C}/checks")
    accessible(page)


def test_none_of_these_has_a_key_under_try_and_an_option_in_the_list(page, pets):
    page.goto(f"{C}/try")
    page.locator("#text").fill("my cat's tax audit")
    expect(page.locator("[data-none-key]")).to_be_visible()
    page.keyboard.press("Alt+0")
    expect(page.locator(".verdict .pill")).to_have_text("Corrected")
    page.goto(f"{C}/documents?uncategorised=true")
    page.locator("[name=ids]").first.check()
    page.get_by_label("Category to move them to").click()
    page.get_by_role("option", name="None of these").last.click()
    expect(page.locator("#toast")).to_contain_text("Moved 1")
    assert page.request.get(C).json()["none"] == 2


def test_a_test_file_is_previewed_first(page, pets, accessible):
    page.goto(f"{C}/report")
    sheet = b"text,category\ncat kitten purrs,cats\ndog puppy barks,dogs\ntax audit budget,Other\n"
    page.locator("#test-file [name=file]").set_input_files(
        {"name": "t.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    page.get_by_label("Add Other as").fill("(none)")
    page.get_by_role("button", name="Test 3 rows").click()
    expect(page.locator("#preview")).to_contain_text("1 text fits no category. Sortwell said so for 1.")
    accessible(page)

"""From a sheet to a chart, its texts, and the corrected download."""

import pytest
from playwright.sync_api import expect

TEXTS = ["I forgot my password", "My parcel never arrived", "The giraffe plays the tuba"]
SHEET = "message,region,sent\n" + "".join(
    f"{TEXTS[n % 3]} ({n}),{'NS'[n % 2]},{13 + n % 9}.{n // 15 + 1}.2026\n" for n in range(60)
)


@pytest.mark.parametrize("width", [1280, 360])
def test_a_bar_opens_its_texts_and_a_correction_reaches_the_download(page, example, accessible, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_role("link", name="Results").click()
    page.locator("#add-file-input").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
    )
    page.get_by_role("button", name="Add 60 rows").click()
    expect(page.locator("#shares")).to_contain_text("Delivery")
    expect(page.get_by_role("heading", name="60 rows in new.csv")).to_be_visible()
    with page.expect_download() as picture:
        page.get_by_role("link", name="Save as a picture").first.click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")

    page.get_by_role("link", name="region").click()
    expect(page.locator("#breakdown .shares").first.locator(".name")).to_have_count(2)
    accessible(page)
    page.get_by_role("link", name="sent", exact=True).click()
    expect(page.locator(".timeline").first.locator(".period")).to_have_text(["Jan", "Feb", "Mar", "Apr"])
    page.get_by_text("As a table").click()
    accessible(page)

    page.locator("#shares li", has_text="Delivery").locator("rect").first.click()
    first = page.locator(".counted li").first
    text = first.locator(".text").inner_text()
    accessible(page)
    first.get_by_label("Change its category").fill("Lost")
    first.get_by_role("option", name="Lost").click()
    expect(first.locator(".pill")).to_have_text("Labelled")
    page.go_back()
    expect(page.locator("#shares")).to_contain_text("Lost")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download your file").click()
    [row] = [line for line in download.value.path().read_text("utf-8-sig").splitlines() if text in line]
    assert ",Lost,,yours" in row


def test_a_spot_check_gives_the_piles_shares_their_ranges(page, example, accessible):
    page.request.post(f"{example}/documents", data=[f"{TEXTS[n % 2]} ({n})" for n in range(60)])
    page.get_by_role("link", name="Results").click()
    page.get_by_role("button", name="Start a spot check").click()
    for _ in range(25):
        text = page.locator(".queue .quoted").inner_text()
        page.keyboard.type("naccount\n" if "password" in text else "ndelivery\n")
    page.wait_for_function("() => !outbox.waiting().length")
    page.goto(f"{example}/results")
    expect(page.get_by_role("link", name="a spot check of 25 texts")).to_be_visible()
    page.get_by_text("All figures").click()
    expect(page.get_by_role("columnheader", name="95% range")).to_be_visible()
    accessible(page)

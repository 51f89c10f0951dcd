"""The starts that need no examples, with the real encoder."""

import pytest
from playwright.sync_api import expect

from tests.support.serving import EXAMPLE

pytestmark = pytest.mark.usefixtures("encoders")


def test_a_list_of_categories_is_enough(page, accessible):
    page.goto("/")
    accessible(page)
    page.get_by_label("Categories, one on each line").fill("Billing, Delivery, Password")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Billing, Delivery, Password")
    page.get_by_label("Paste or type a text").fill("My parcel has not been delivered")
    expect(page.locator(".verdict")).to_contain_text("Delivery")
    expect(page.locator(".verdict")).to_contain_text("Unsure")
    expect(page.locator("#status")).to_contain_text("Accuracy not known yet")
    page.get_by_role("link", name="Results").click()
    page.get_by_label("Choose files").set_input_files(EXAMPLE)
    page.get_by_label("These are not my categories").check()
    expect(page.get_by_text("will sort them into your categories")).to_be_visible()
    page.get_by_role("button", name="Add 100 rows").click()
    expect(page.get_by_role("heading", name="100 rows in example.csv")).to_be_visible()
    expect(page.locator("#status")).to_contain_text("0 examples")


def test_a_code_among_the_names_is_asked_about_on_a_phone(site, open_page, accessible):
    page = open_page(site, viewport={"width": 380, "height": 800})
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(EXAMPLE)
    expect(page.get_by_role("heading", name="100 rows, 5 categories")).to_be_visible()
    page.get_by_label("These are not my categories").check()
    expect(page.get_by_role("heading", name="100 rows", exact=True)).to_be_visible()
    page.get_by_role("button", name="Add 100 rows").click()
    page.get_by_label("Categories, one on each line").fill("Billing\nDelivery: parcels and shipping\nX1")
    page.get_by_role("button", name="Sort the texts").click()
    expect(page.locator("#results .notice")).to_contain_text("“X1”; its name is only a code")
    page.keyboard.press("End")
    expect(page.locator("#rows")).to_contain_text("I was charged twice")
    accessible(page)


def test_a_language_that_it_cannot_read_is_named_and_can_be_added(page, example):
    page.get_by_label("Paste or type a text").fill("Мою посылку до сих пор не доставили")
    expect(page.locator(".verdict")).to_contain_text("language that this classifier cannot read")
    page.get_by_role("button", name="Read other languages too").click()
    expect(page.locator(".verdict h2")).to_have_text("Delivery", timeout=180_000)

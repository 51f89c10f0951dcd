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
    page.get_by_role("link", name="Add texts").click()
    page.get_by_label("Choose files").set_input_files(EXAMPLE)
    page.get_by_role("button", name="Add 100 rows").click()
    page.get_by_role("link", name="See the split").click()
    expect(page.get_by_role("heading", name="How your 100 texts split")).to_be_visible()


def test_from_a_pile_to_corrected_guesses_on_a_phone(site, open_page, accessible):
    page = open_page(site, viewport={"width": 380, "height": 800})
    page.goto("/")
    page.get_by_label("Choose a file").set_input_files(EXAMPLE)
    page.get_by_label("These have no categories yet").uncheck()
    expect(page.get_by_role("heading", name="100 rows, 5 categories")).to_be_visible()
    page.get_by_label("These have no categories yet").check()
    expect(page.get_by_role("heading", name="100 rows, 0 categories")).to_be_visible()
    page.get_by_role("button", name="Add 100 rows").click()
    page.get_by_label("Categories, one on each line").fill("Billing\nDelivery: parcels and shipping\nX1")
    page.get_by_role("button", name="Split the texts").click()
    billing, delivery, code = (page.locator(".part").nth(n) for n in range(3))
    expect(delivery.get_by_label("Description of Delivery")).to_have_value("parcels and shipping")
    expect(code).to_contain_text("only a code")
    accessible(page)

    code.get_by_label("Description of X1").fill("Logging in, passwords")
    delivery.get_by_role("button", name="Right").first.click()
    expect(delivery).to_contain_text("1 confirmed")
    expect(code.get_by_label("Description of X1")).to_have_value("Logging in, passwords")
    code.get_by_role("button", name="Save").click()
    expect(page.locator(".movement")).to_contain_text("to X1")
    expect(code.locator(".guesses li").first).to_contain_text("moved here")

    billing.get_by_text("Wrong").first.click()
    billing.get_by_role("button", name="Delivery").click()
    expect(delivery).to_contain_text("2 confirmed")
    expect(page.locator("#status")).to_contain_text("98 to label")


def test_a_language_that_it_cannot_read_is_named_and_can_be_added(page, example):
    page.get_by_label("Paste or type a text").fill("Мою посылку до сих пор не доставили")
    expect(page.locator(".verdict")).to_contain_text("language that this classifier cannot read")
    page.get_by_role("button", name="Read other languages too").click()
    expect(page.locator(".verdict h2")).to_have_text("Delivery", timeout=180_000)

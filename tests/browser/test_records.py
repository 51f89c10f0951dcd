"""Fields and rules, as a bookkeeper meets them."""

from playwright.sync_api import expect

from tests.web.test_fields import payments, sheet


def test_fields_are_ticked_a_correction_holds_and_a_rule_is_typed(page, accessible):
    page.request.post("/classifiers", data={"id": "cards", "algorithm": "linear"})
    content, name = sheet(payments())
    file = {"name": name, "mimeType": "text/csv", "buffer": content.getvalue()}
    upload = page.request.post("/classifiers/cards/uploads", multipart={"file": file}).json()["id"]
    page.goto(f"/classifiers/cards/uploads/{upload}?text_column=merchant")
    expect(page.get_by_text("Would help")).to_have_count(2)
    for count, column in enumerate(("Cost centre", "amount"), 1):
        page.get_by_label(f"{column} is a field").check()
        expect(page.locator("th.is-field")).to_have_count(count)
    accessible(page)
    page.get_by_role("button", name="Add 240 rows").click()
    expect(page.locator("#import")).to_be_visible()
    page.get_by_role("link", name="Try a text").click()

    answer = page.locator("#answer")
    page.get_by_label("Paste or type a text").fill("acme store")
    page.get_by_label("Cost centre").fill("Parks")
    page.get_by_label("amount").fill("12,50")
    expect(answer.locator("h2")).to_have_text("Plants")
    expect(answer).to_contain_text("amount: 12,50")
    answer.get_by_role("button", name="No, Books").click()
    expect(answer).to_contain_text("Corrected")
    page.get_by_role("button", name="Classify").click()
    expect(answer.locator("h2")).to_have_text("Books")
    expect(answer).to_contain_text("You have categorised this very text")

    page.goto("/classifiers/cards/rules")
    page.get_by_label("If it contains").press_sequentially("PÄRK")
    page.get_by_label("Where").select_option("Cost centre")
    page.get_by_label("it is").fill("Plants")
    page.get_by_role("option", name="Plants").click()
    expect(page.locator("#rule-trial")).to_contain_text("would contradict")
    expect(page.locator("#rule-trial")).to_contain_text("marked as unsure")
    accessible(page)
    page.get_by_role("button", name="Add rule").click()
    expect(page.locator("#rules")).to_contain_text("“PÄRK” in Cost centre is Plants")
    expect(page.locator("#rule-trial")).to_be_empty()
    page.locator("#rules").get_by_role("button", name="Delete").click()
    expect(page.locator("#rules")).to_contain_text("There are no rules")

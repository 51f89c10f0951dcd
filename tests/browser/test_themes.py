"""From a pile to categories, by way of themes."""

from playwright.sync_api import expect

from tests.support.piles import TRUTH


def test_themes_are_arranged_and_accepted_and_nothing_is_lost_on_the_way(page, accessible):
    page.request.post("/classifiers", data={"id": "c"})
    page.request.post("/classifiers/c/documents", data=list(TRUTH))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/classifiers/c")
    page.get_by_role("link", name="Suggest themes").click()
    cards, names = page.locator(".themes > li"), page.get_by_label("Name of the theme")
    page.get_by_role("slider").fill("5", timeout=120_000)
    expect(cards).to_have_count(5)
    accessible(page)

    cards.last.get_by_role("button", name="Drop").click()
    expect(cards).to_have_count(4)
    cards.first.get_by_role("button", name="Split").click()
    expect(cards).to_have_count(5)
    for card in cards.all()[:3]:
        card.get_by_role("checkbox").check()
    page.get_by_role("button", name="Merge ticked").click()
    expect(cards).to_have_count(3)

    with page.expect_response(lambda reply: reply.request.method == "PUT"):
        names.first.fill("<b>Large</b>")
    cards.first.get_by_role("link", name="texts").click()
    expect(page.get_by_role("heading", name="“<b>Large</b>”")).to_be_visible()
    page.go_back()
    expect(names.first).to_have_value("<b>Large</b>")
    page.reload()
    expect(page.get_by_role("slider")).to_have_value("3")
    expect(page.get_by_role("button", name="Bring back")).to_be_visible()

    with page.expect_navigation():
        page.get_by_role("button", name="Look again").click()
    expect(names.first).to_have_value("<b>Large</b>")
    page.get_by_role("slider").fill("3")
    expect(cards).to_have_count(3)
    page.wait_for_load_state("networkidle")

    names.last.fill("Typed in haste")
    page.get_by_role("button", name="Accept all as categories").click()
    page.wait_for_url("**/results")
    made = {each["id"] for each in page.request.get("/classifiers/c/categories").json()}
    assert len(made) == 3
    assert made > {"<b>Large</b>", "Typed in haste"}

"""Quality gives one answer and one next step, and its controls do what they say."""

from playwright.sync_api import expect

from tests.web.test_model_history import rows

C = "/classifiers/pets"


def teach(page):
    page.request.post("/classifiers", data={"id": "pets", "algorithm": "linear"})
    page.request.post(f"{C}/documents", data=rows(0, 40))
    page.request.post(f"{C}/train")


def test_a_fall_names_the_import_that_caused_it_and_undoes_it(page, accessible):
    teach(page)
    wrong = "text,category\n" + "".join(
        f"{row['text']},{row['category']}\n" for row in rows(1, 20, swapped=True)
    )
    file = {"name": "swapped.csv", "mimeType": "text/csv", "buffer": wrong.encode()}
    page.request.post(f"{C}/documents", multipart={"file": file})
    page.request.post(f"{C}/train")
    page.goto(f"{C}/report")
    expect(page.locator("#fall")).to_contain_text("Imported swapped.csv")
    expect(page.locator("#quality :is(h2, .next, .offer):visible")).to_have_count(2)
    accessible(page)
    page.get_by_role("button", name="Undo it").click()
    expect(page.locator("h2.big")).to_have_text("100% right on your examples")
    expect(page.locator("#fall")).to_have_count(0)
    page.get_by_role("link", name="History").click()
    expect(page.locator("#history li").first).to_contain_text("Undid: Imported swapped.csv")


def test_the_targets_all_differ_and_none_is_offered_under_a_pin(page):
    example = page.request.post("/classifiers", data={"id": "c", "example": "results"}).json()["href"]
    page.request.post(f"{example}/train", timeout=120_000)
    page.goto(f"{example}/report")
    page.get_by_text("How much it sorts alone").click()
    outcomes = page.locator("#trade tbody tr").evaluate_all(
        "(rows) => rows.map((row) => `${row.cells[1].textContent} ${row.cells[2].textContent}`)"
    )
    assert len(set(outcomes)) == len(outcomes) > 1
    page.request.put(f"{example}/pin", data={"model": page.request.get(example).json()["model"]["number"]})
    page.reload()
    expect(page.locator("#trade")).to_contain_text("The pinned model keeps its own target")
    expect(page.locator("#trade button")).to_have_count(0)


def test_history_offers_to_undo_a_merge(page):
    teach(page)
    page.request.post(f"{C}/documents", data=[{"text": f"a bird {n}", "category": "birds"} for n in range(5)])
    page.request.post(f"{C}/train")
    page.request.put(f"{C}/categories/birds", data={"id": "cats"})
    page.request.post(f"{C}/train")
    page.goto(f"{C}/models")
    page.locator("#history .changed", has_text="Merged “birds” into “cats”").get_by_role("button").click()
    expect(page.locator("#status")).to_contain_text("3 categories")

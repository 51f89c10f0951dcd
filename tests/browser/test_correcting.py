"""Choosing a category, correcting a text and undoing that, wherever a page offers it."""

import pytest
from playwright.sync_api import expect

PETS = {"cats": "cat purrs", "dogs": "dog barks", "birds": "bird sings"}
C = "/classifiers/pets"
SHEET = "text,region\n" + "".join(
    f"note {n}: the {does},{'NS'[n % 2]}\n" for n in range(12) for does in PETS.values()
)


@pytest.fixture
def results(page):
    """The address of the results of a kept file, in a classifier of three categories."""
    page.request.post("/classifiers", data={"id": "pets", "algorithm": "linear"})
    examples = [
        {"text": f"a {does} {'so ' * n}", "category": name} for name, does in PETS.items() for n in range(4)
    ]
    page.request.post(f"{C}/documents", data=examples)
    file = {"name": "notes.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
    kept = page.request.post(f"{C}/files", multipart={"file": file, "category_column": ""})
    assert kept.ok, kept.text()
    page.request.post(f"{C}/train")
    return f"{C}/files/{page.request.get(f'{C}/files').json()[0]['id']}/results"


def categories(page):
    return {each["id"] for each in page.request.get(f"{C}/categories").json()}


def label_of(page, text):
    """None if the text is not stored, and “(none)” if it fits no category."""
    for each in page.request.get(f"{C}/documents", params={"q": text}).json():
        if each["text"] == text:
            return "(none)" if each["none"] else [category["id"] for category in each["categories"]]
    return None


def allow_several(page):
    page.request.put(C, data={"multi_label": True})
    page.request.post(f"{C}/train")


def ask(page, text):
    page.goto(f"{C}/try")
    page.locator("#text").fill(text)
    expect(page.locator(".verdict h2")).to_have_text("cats")


def test_rows_are_searched_and_filtered_under_the_chart(page, results, accessible):
    page.goto(results)
    rows, pager = page.locator(".counted > li"), page.locator(".pager")
    pager.get_by_role("link", name="Next").click()
    expect(pager).to_contain_text("26 to 36 of 36")
    page.get_by_label("Search the rows").press_sequentially("note 1")
    expect(rows).to_have_count(9)
    page.locator("#rows-category").select_option("dogs")
    expect(rows).to_have_count(3)
    page.locator("#rows-by").select_option("region")
    page.locator("#rows-group").select_option("N")
    expect(rows.locator(".text")).to_have_text(["note 10: the dog barks"])
    accessible(page)
    page.locator("#rows-standing").select_option("labelled")
    expect(page.locator("#rows")).to_contain_text("No row matches")
    assert page.url.endswith(results)


def test_a_typo_makes_no_category_and_one_made_on_purpose_goes_with_its_undo(page, results, accessible):
    page.goto(f"{results}/texts")
    row = page.locator("#row-0")
    row.get_by_role("combobox").press_sequentially("dgos\n\n")
    expect(row.get_by_role("option")).to_have_text(["dogs", "dgosNew category"])
    accessible(page)
    assert label_of(page, "note 0: the cat purrs") == []
    row.get_by_role("option", name="New category").dblclick()
    expect(row.locator(".tag")).to_have_text("dgos")
    assert categories(page) == {*PETS, "dgos"}
    row.get_by_role("button", name="Undo").click()
    expect(row.locator(".tag")).to_have_text("cats")
    assert (categories(page), label_of(page, "note 0: the cat purrs")) == (set(PETS), [])


def test_a_double_click_on_right_confirms_once_and_can_be_undone(page, results):
    page.goto(f"{results}/texts")
    row = page.locator("#row-1")
    row.get_by_role("button", name="Right").click()
    expect(row.get_by_role("button", name="Undo")).to_be_focused()
    row.get_by_role("button", name="Undo").dispatch_event("click", {"detail": 2})
    page.wait_for_load_state("networkidle")
    assert label_of(page, "note 0: the dog barks") == ["dogs"]
    page.keyboard.press("Enter")
    expect(row.get_by_role("button", name="Right")).to_be_visible()
    assert label_of(page, "note 0: the dog barks") == []


def test_a_category_that_another_tab_has_deleted_does_not_come_back(page, results):
    page.goto(f"{results}/texts")
    page.request.delete(f"{C}/categories/birds")
    page.locator("#row-0").get_by_role("combobox").press_sequentially("bir\n")
    expect(page.locator("#row-0 .problem")).to_contain_text("There is no category “birds”")
    assert categories(page) == {"cats", "dogs"}


def test_a_typo_in_a_rule_is_refused(page, results):
    page.goto(f"{C}/rules")
    page.get_by_label("If it contains").fill("woof")
    page.get_by_label("Then it is").fill("dgos")
    page.get_by_role("button", name="Add rule").dispatch_event("click")
    expect(page.locator("form .problem")).to_contain_text("There is no category “dgos”")
    page.get_by_label("Then it is").fill("do")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Add rule").click()
    expect(page.locator("#rules .tag")).to_have_text("dogs")
    assert categories(page) == set(PETS)


def test_a_correction_under_try_becomes_the_headline_and_is_undone(page, results, accessible):
    ask(page, "my cat purrs")
    page.get_by_label("Change its category").press_sequentially("dog\n")
    expect(page.locator(".verdict h2")).to_have_text("dogs")
    accessible(page)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".verdict h2")).to_have_text("cats")
    assert label_of(page, "my cat purrs") is None


def test_the_key_for_none_never_labels_the_previous_text(page, results):
    ask(page, "my cat purrs")
    held = []
    page.route("**/classify*", lambda route: held.append(route))
    page.locator("#text").fill("my dog barks")
    page.keyboard.press("Alt+0")
    expect(page.locator("#toast")).to_contain_text("Nothing was saved")
    page.unroute("**/classify*")
    expect(page.locator(".verdict h2")).to_have_text("dogs")
    page.keyboard.press("Alt+0")
    expect(page.locator(".verdict h2")).to_have_text("No category")
    assert (label_of(page, "my cat purrs"), label_of(page, "my dog barks")) == (None, "(none)")


def test_unticking_every_tag_is_none_of_these_and_a_list_is_several_tags(page, results):
    allow_several(page)
    ask(page, "my cat purrs")
    page.get_by_role("checkbox", name="cats").uncheck()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".verdict h2")).to_have_text("No category")
    assert label_of(page, "my cat purrs") == "(none)"
    page.get_by_role("combobox", name="Add a category").press_sequentially("dogs, birds\n\n")
    expect(page.locator(".verdict h2")).to_have_text("dogs, birds")
    assert (label_of(page, "my cat purrs"), categories(page)) == (["dogs", "birds"], set(PETS))


def test_a_move_follows_a_merge_says_what_it_did_and_keeps_its_undo(page, results):
    page.request.put(f"{C}/categories/birds", data={"id": "cats"})
    page.goto(f"{C}/categories/cats")
    page.get_by_label("All on this page").check()
    field = page.get_by_label("Category to move them to")
    field.fill("birds")
    expect(page.get_by_role("option").first).to_have_text("catswas “birds”")
    field.press("Enter")
    expect(page.locator("#documents .problem")).to_contain_text("Nothing was moved")
    field.fill("do")
    page.get_by_role("option", name="dogs").dblclick()
    expect(page.locator("#toast")).to_contain_text("Moved 8 examples to “dogs”")
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".pager")).to_contain_text("of 8")


def test_renaming_never_merges_and_merging_never_renames(page, results):
    page.goto(f"{C}/categories/birds")
    page.get_by_label("A new name").fill("Cats")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_text("To join the two, merge them")).to_be_visible()
    page.get_by_label("Merge it into").fill("fowl")
    page.get_by_role("button", name="Merge").dispatch_event("click")
    expect(page.get_by_text("To give it that name, rename it")).to_be_visible()
    page.get_by_label("Merge it into").fill("ca")
    page.keyboard.type("\n\n")
    expect(page.get_by_label("Merge it into")).to_have_value("cats")
    assert categories(page) == set(PETS)
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("#changes")).to_contain_text("Merged “birds” into “cats”")


def test_review_stays_with_its_file_and_ends_on_its_results(page, results):
    page.request.post(f"{C}/documents", data=[f"elsewhere {n}: a cat" for n in range(80)])
    file, asked = results.split("/")[-2], []
    page.on("request", lambda request: request.method == "GET" and asked.append(request.url))
    page.goto(f"{C}/review?file={file}")
    for _ in range(36):
        expect(page.locator(".queue .quoted")).to_contain_text("note")
        page.keyboard.press("1")
    expect(page.get_by_role("link", name="Back to Results")).to_have_attribute("href", results)
    links = page.locator(".queues a").evaluate_all("(all) => all.map((each) => each.href)")
    assert all(f"file={file}" in url for url in asked + links if "/review" in url)


def test_a_second_look_at_a_check_keeps_each_answer_with_enter_also_none(page, results):
    check = page.request.post(f"{C}/checks", data={"size": 2}).json()
    page.request.put(C, data={"multi_label": True})
    given = dict(zip((each["id"] for each in check["documents"]), ([], ["dogs"]), strict=True))
    page.request.put(check["href"], data={"answers": [{"id": id, "categories": given[id]} for id in given]})
    page.request.post(f"{C}/categories", data={"id": "fish"})
    page.goto(check["href"])
    for words in ("Keep as None of these", "Keep as dogs"):
        expect(page.locator("[data-part=accept] span")).to_have_text(words)
        page.keyboard.press("Enter")
    page.wait_for_function("() => !outbox.waiting().length")
    again = page.request.get(check["href"]).json()
    assert (again["outdated"], {each["id"]: each["categories"] for each in again["documents"]}) == (0, given)

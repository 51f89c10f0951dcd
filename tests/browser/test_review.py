"""Review keeps up with a fast typist, and loses nothing."""

import time

import pytest
from playwright.sync_api import expect

PETS = {"cats": "cat purrs", "dogs": "dog barks", "birds": "bird sings"}
C = "/classifiers/pets"


@pytest.fixture
def pets(page):
    """Three categories with examples, and a pile of 90 texts that each name their pet."""
    page.request.post("/classifiers", data={"id": "pets", "algorithm": "linear"})
    examples = [
        {"text": f"a {does} {'so ' * n}", "category": name} for name, does in PETS.items() for n in range(4)
    ]
    pile = [{"text": f"note {n}: the {does}"} for n in range(30) for does in PETS.values()]
    page.request.post(f"{C}/documents", data=examples + pile)
    page.request.post(f"{C}/train")
    page.goto(f"{C}/review")
    return page


def make(page, name):
    """Choose a name as a new category, which is the last of the options."""
    page.keyboard.type(name)
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")


def on_screen(page):
    return page.locator(".queue .quoted").text_content()


def labels(page):
    """Of the pile's texts that have one."""
    documents = page.request.get(f"{C}/documents?limit=1000").json()
    return {
        each["text"]: [category["id"] for category in each["categories"]]
        for each in documents
        if each["text"].startswith("note") and (each["categories"] or each["none"])
    }


def saved(page):
    page.wait_for_function("() => !outbox.waiting().length")
    return labels(page)


def press(page, keys):
    """The text that was on screen for each key. The keys are pressed with no pause at all."""
    return page.evaluate(
        """(keys) => [...keys].map((key) => {
          const text = document.querySelector(".queue .quoted").textContent;
          document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
          return text;
        })""",
        keys,
    )


def by_key(texts, keys):
    return {text: [list(PETS)[int(key) - 1]] for text, key in zip(texts, keys, strict=True)}


def test_every_quick_key_counts_on_the_text_that_was_on_screen_while_the_server_is_silent(pets):
    held = []
    pets.route("**/review**", lambda route: held.append(route))
    keys = "1232131123" * 5
    texts = press(pets, keys)
    assert len(set(texts)) == 50
    pets.unroute("**/review**")
    assert saved(pets) == by_key(texts, keys)


def test_the_whole_pile_passes_once_and_enter_accepts_the_suggestion(pets):
    for _ in range(90):
        expect(pets.locator(".queue article")).to_be_visible()
        expect(pets.locator("[data-key='2']")).to_have_attribute("value", "dogs")
        pets.keyboard.press("Enter")
    expect(pets.get_by_text("Nothing to label")).to_be_visible()
    found = saved(pets)
    assert len(found) == 90
    assert all(text.endswith(PETS[name]) for text, [name] in found.items())


def test_a_category_keeps_its_key_when_others_come_and_go(pets):
    make(pets, "naardvarks")
    saved(pets)
    pets.request.delete(f"{C}/categories/cats")
    pets.reload()
    keys = pets.locator("[data-do=choose][data-key]")
    assert keys.evaluate_all("(all) => all.map((each) => each.dataset.key + each.value)") == [
        "2dogs",
        "3birds",
        "4aardvarks",
    ]


def test_a_name_typed_at_once_goes_into_the_field(pets):
    first = on_screen(pets)
    make(pets, "nsedu 10")
    second = on_screen(pets)
    pets.keyboard.type("nDO\n0")
    third = pets.locator(".queue .excerpt").first.text_content()
    assert saved(pets) == {first: ["sedu 10"], second: ["dogs"], third: []}


def test_type_ahead_finds_one_of_many_categories(pets, accessible):
    for name in [*(f"topic {n}" for n in range(20)), "lost_or_stolen_card", "Crème brûlée", "Refunds"]:
        pets.request.post(f"{C}/categories", data={"id": name})
    pets.reload()
    expected = {}
    for typed, name in [("sto ca", "lost_or_stolen_card"), ("creme", "Crème brûlée"), ("fund", "Refunds")]:
        expected[on_screen(pets)] = [name]
        pets.keyboard.type(f"n{typed}\n")
    expected[on_screen(pets)] = ["topic 10"]
    pets.keyboard.type("ntopic 1")
    pets.keyboard.press("ArrowDown")
    accessible(pets)
    pets.keyboard.press("Enter")
    assert saved(pets) == expected


def test_a_wrong_key_is_undone(pets):
    first, second = press(pets, "12")
    third = on_screen(pets)
    assert saved(pets) == by_key([first, second], "12")
    expect(pets.locator(".queue .list li")).to_contain_text([second, first])
    pets.keyboard.press("u")
    assert on_screen(pets) == second
    assert saved(pets) == {first: ["cats"]}
    pets.keyboard.press("3")
    assert on_screen(pets) == third
    pets.locator(".queue li", has_text=first).get_by_role("button", name="Undo").click()
    assert on_screen(pets) == first
    assert press(pets, "2u3") == [first, third, first]
    assert saved(pets) == by_key([first, second], "33")


def test_a_lost_connection_is_told_and_loses_nothing(pets, errors):
    pets.context.set_offline(True)
    texts = press(pets, "123")
    expect(pets.get_by_role("alert").filter(has_text="cannot be reached")).to_contain_text(
        "3 answers are kept"
    )
    texts += press(pets, "1")
    pets.context.set_offline(False)
    expect(pets.get_by_text("All saved")).to_be_visible()
    assert labels(pets) == by_key(texts, "1231")
    errors.clear()  # the browser logs each request that failed


def test_an_answer_whose_reply_was_lost_is_sent_again_without_a_clash(pets, errors):
    def lose(route):
        route.fetch()
        route.abort()

    pets.route(f"**{C}/review", lose, times=1)
    [text] = press(pets, "1")
    expect(pets.get_by_text("All saved")).to_be_visible()
    assert labels(pets) == {text: ["cats"]}
    expect(pets.get_by_text("Not saved")).to_have_count(0)
    errors.clear()


@pytest.mark.parametrize("leave", ["reload", "close"])
def test_unsent_answers_outlive_the_page(pets, leave):
    pets.evaluate("() => { window.fetch = () => new Promise(() => {}); }")  # this page reaches nobody
    texts = press(pets, "123")
    assert labels(pets) == {}
    if leave == "reload":
        page = pets
        page.reload()
        assert not set(texts) & set(press(page, "s" * 40))
    else:
        page = pets.context.new_page()
        pets.close()
        page.goto("/")
    assert saved(page) == by_key(texts, "123")


def test_answers_are_sent_as_the_tab_closes(pets):
    other = pets.context.new_page()
    pets.evaluate("() => { outbox.send = () => {}; }")  # as if an earlier request were still under way
    texts = press(pets, "123")
    pets.goto("about:blank")
    deadline = time.monotonic() + 30
    while not labels(other) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert labels(other) == by_key(texts, "123")


def test_someone_elses_answer_is_not_overwritten_unasked(pets):
    text = on_screen(pets)
    pets.request.post(f"{C}/documents", data={"text": text, "category": "birds"})
    pets.keyboard.press("1")
    expect(pets.locator(".queue li")).to_contain_text("someone has given this text “birds”")
    assert saved(pets) == {text: ["birds"]}
    pets.get_by_role("button", name="Use mine").click()
    assert saved(pets) == {text: ["cats"]}


def test_several_new_tags_go_on_one_text(pets):
    pets.request.put(C, data={"multi_label": True})
    pets.request.post(f"{C}/train")
    pets.reload()
    text = on_screen(pets)
    ticked = pets.locator("[aria-pressed=true]").evaluate_all("(all) => all.map((each) => each.dataset.key)")
    make(pets, "".join(ticked) + "2nloud")
    make(pets, "urgent")
    pets.keyboard.press("Enter")
    assert saved(pets) == {text: ["dogs", "loud", "urgent"]}


def test_enter_saves_after_a_tag_was_clicked(pets):
    pets.request.put(C, data={"multi_label": True})
    pets.request.post(f"{C}/train")
    pets.reload()
    text = on_screen(pets)
    pets.locator("[aria-pressed=false]").first.click()
    ticked = pets.locator("[aria-pressed=true]").evaluate_all("(all) => all.map((each) => each.value)")
    pets.keyboard.press("Enter")
    assert sorted(saved(pets)[text]) == sorted(ticked)


def test_a_typo_labels_nothing_and_an_undone_new_category_goes(pets):
    pets.keyboard.type("nfsih\n\n")
    assert saved(pets) == {}
    pets.get_by_role("option", name="New category").click()
    assert list(saved(pets).values()) == [["fsih"]]
    pets.keyboard.press("u")
    assert saved(pets) == {}
    assert pets.request.get(f"{C}/categories/fsih").status == 404
    expect(pets.locator(".choices")).not_to_contain_text("fsih")


def test_similar_texts_are_confirmed_together_on_a_phone(pets, accessible):
    pets.set_viewport_size({"width": 360, "height": 700})
    expect(pets.locator(".progress")).to_contain_text("No answer is sure yet")
    accessible(pets)
    pets.get_by_role("link", name="Similar texts together").click()
    rows = pets.locator(".group label")
    expect(rows).to_have_count(12)
    texts = rows.all_text_contents()
    [name] = {name for name, does in PETS.items() for text in texts if text.endswith(does)}
    rows.nth(3).click()
    accessible(pets)
    pets.get_by_role("button", name=f"Label 11 as {name}").click()
    assert saved(pets) == {text: [name] for text in texts if text != texts[3]}
    assert not set(texts) & set(rows.all_text_contents())
    pets.get_by_role("button", name="Undo the last").click()
    assert saved(pets) == {}
    pets.keyboard.press("ArrowDown")
    pets.keyboard.type(" \n")
    assert set(saved(pets)) == set(texts[1:])


def test_a_double_click_labels_one_text(pets):
    pets.locator(".queue [data-key='1']").dblclick()
    assert len(saved(pets)) == 1


def test_skipped_texts_come_back_at_the_end_and_one_is_deleted(page):
    page.request.post("/classifiers", data={"id": "pets", "algorithm": "linear"})
    page.request.post(f"{C}/documents", data=[{"text": f"note {n}"} for n in range(4)])
    page.goto(f"{C}/review")
    expect(page.get_by_placeholder("Name its category")).to_be_focused()
    first = on_screen(page)
    page.keyboard.type("cats\n")
    skipped = on_screen(page)
    page.keyboard.type("sdndogs\n")
    page.get_by_role("button", name="Look again at those you skipped").click()
    assert on_screen(page) == skipped
    assert saved(page)[first] == ["cats"]
    assert page.request.get(C).json()["uncategorised"] == 1


def test_a_wrong_label_and_a_contradiction_are_mended_with_one_key_each(page, example):
    def categories():
        page.wait_for_function("() => !outbox.waiting().length")
        found = page.request.get(f"{example}/documents", params={"q": row["text"]}).json()
        return [each["category"]["id"] for each in found]

    row = {"text": "I forgot the password of my account and cannot log in", "category": "Delivery"}
    page.request.post(f"{example}/documents", data=[row])
    page.request.post(f"{example}/train")
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".queue article")).to_contain_text(row["text"])
    page.keyboard.type("\nu")
    assert categories() == ["Delivery"]
    page.keyboard.press("Enter")
    assert categories() == ["Account"]

    page.request.post(f"{example}/documents", data=[row | {"category": "Billing"}])
    page.get_by_role("link", name="Under two categories").click()
    expect(page.get_by_text("Which is right?")).to_be_visible()
    page.keyboard.type("nbill\n")
    expect(page.get_by_text("No text stands under two categories")).to_be_visible()
    assert set(categories()) == {"Billing"}


def test_clearing_the_field_under_try_leaves_an_empty_state(pets):
    pets.goto(f"{C}/try")
    pets.locator("#text").fill("the cat purrs")
    expect(pets.locator(".verdict h2")).to_have_text("cats")
    pets.locator("#text").fill("")
    expect(pets.locator("#answer")).to_have_text("There is no text yet.")
    expect(pets.locator("#try .problem:visible")).to_have_count(0)


def test_a_long_name_breaks_between_its_words_on_a_phone(pets):
    name = "balance_not_updated/after_bank-2024_transfer"
    pets.request.put(f"{C}/categories/cats", data={"id": name})
    pets.set_viewport_size({"width": 375, "height": 800})
    pets.reload()
    lines = pets.locator(f".choices [value='{name}'] bdi").evaluate(
        """(name) => {
          const lines = new Map(), range = new Range();
          for (const node of name.childNodes) for (let at = 0; at < node.length; at++) {
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            const { top } = range.getBoundingClientRect();
            lines.set(top, (lines.get(top) ?? "") + node.data[at]);
          }
          return [...lines.values()];
        }"""
    )
    assert "".join(lines) == name
    assert len(lines) > 1
    assert all(line.endswith(("_", "/", "-")) for line in lines[:-1])


def test_the_button_that_would_change_a_category_does_not_say_yes(pets):
    right = [{"text": f"the {does} {n}", "category": name} for name, does in PETS.items() for n in range(15)]
    pets.request.post(f"{C}/documents", data=[*right, {"text": "my cat purrs", "category": "dogs"}])
    pets.request.post(f"{C}/train")
    pets.goto(f"{C}/review/suspects")
    expect(pets.locator("[data-part=accept] span")).to_have_text("Move to cats")
    pets.get_by_role("button", name="Keep it").click()
    saved(pets)
    assert pets.request.get(f"{C}/documents?q=my+cat").json()[0]["category"]["id"] == "dogs"
    assert "my cat purrs" not in [each["text"] for each in pets.request.get(f"{C}/review/suspects").json()]

"""From an empty Sortwell to an answer."""

from playwright.sync_api import expect

from tests.support.serving import EXAMPLE, serving

DROP = """async ([selector, files]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector(selector).dispatchEvent(drop);
}"""


def answer_to(page, text):
    if not page.locator("#try").count():
        page.get_by_role("link", name="Try a text").click()
    page.get_by_label("Paste or type a text").fill(text)
    return page.locator(".verdict h2")


def test_create_upload_paste_and_see_the_category(page):
    page.goto("/")
    page.get_by_label("Name of the classifier").fill("Help desk")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_text("First, name your categories")).to_be_visible()
    page.get_by_label("Choose files").set_input_files(EXAMPLE)
    page.get_by_role("button", name="Add 100 rows").click()
    expect(page.locator("#next-step")).to_contain_text("Every row has its category")
    expect(answer_to(page, "I forgot my password")).to_have_text("Account")
    expect(page.locator("#status")).to_contain_text("% right on")


def test_a_dropped_file_names_a_classifier_and_the_preview_can_be_corrected(page):
    rows = "".join(f"message number {n} about things,{'xy'[n % 2]}ray,{'pqr'[n % 3]}ort\n" for n in range(30))
    page.goto("/")
    page.evaluate(DROP, ["#new-from-file", [["Our mail.csv", "note,alpha,beta\n" + rows]]])
    expect(page.get_by_role("heading", level=1)).to_have_text("Our mail")
    expect(page.locator(".notice")).to_contain_text("could be in")
    expect(page.get_by_label("alpha holds the category")).to_be_checked()
    page.get_by_label("beta holds the category").check()
    expect(page.get_by_role("heading", name="30 rows, 3 categories")).to_be_visible()
    page.reload()
    page.get_by_text("Rename, merge or ignore").click()
    page.get_by_label("Add qort as").fill("port")
    page.get_by_label("Ignore rort").check()
    page.get_by_role("button", name="Add 30 rows").click()
    expect(page.locator("#import")).to_contain_text("Added 20 rows")
    expect(page.locator("#import")).to_contain_text("10 rows were skipped")
    page.get_by_role("link", name="or undo it").click()
    page.get_by_role("button", name="Undo this import").click()
    expect(page.locator("#status")).to_contain_text("0 examples")


def test_a_folder_becomes_categories_and_a_bad_file_is_named_where_it_was_dropped(page, tmp_path):
    page.goto("/")
    page.evaluate(DROP, ["#new-from-file", [["broken.xlsx", "PK\x03\x04 cut short"]]])
    expect(page.locator("#new-from-file .problem")).to_contain_text("broken.xlsx")
    for name, text in [("cats/a.txt", "the cat purrs"), ("dogs/b.txt", "the dog barks")]:
        (tmp_path / "pets" / name).parent.mkdir(parents=True)
        (tmp_path / "pets" / name).write_text(text)
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "pets")
    page.get_by_role("button", name="Add 2 rows").click()
    expect(page.locator("#import")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("pets")
    expect(answer_to(page, "a barking dog")).to_have_text("dogs")


def test_cancelling_the_first_preview_leaves_no_classifier(page):
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(EXAMPLE)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Sort text into your own categories")).to_be_visible()


def test_typed_examples_are_enough(page):
    page.request.post("/classifiers", data={"id": "typed"})
    page.goto("/classifiers/typed")
    page.get_by_text("Type an example").click()
    for text, category, next_step in [
        ("مرحبا بكم يا أصدقاء", "تحية", "second category"),
        ("goodbye for now", "bye", "Paste"),
    ]:
        page.get_by_label("Text", exact=True).fill(text)
        page.get_by_label("Category", exact=True).fill(category)
        page.get_by_role("option", name=category).click()
        page.get_by_role("button", name="Add example").click()
        expect(page.locator("#main-step")).to_contain_text(next_step)
    expect(answer_to(page, "مرحبا بكم")).to_have_text("تحية")
    expect(page.locator(".evidence")).to_have_css("direction", "rtl")


def test_the_example_explains_itself_and_learns_from_one_click(page, example):
    expect(answer_to(page, "My parcel <b>never</b> arrived")).to_have_text("Delivery")
    expect(page.locator(".evidence")).to_have_text("My parcel <b>never</b> arrived")
    expect(page.locator(".evidence mark.for", has_text="parcel")).to_be_visible()
    expect(page.locator(".answer .list li")).to_have_count(3)
    expect(page.locator("#status")).to_contain_text("100 examples")
    page.get_by_role("button", name="Right", exact=True).click()
    expect(page.locator("#status")).to_contain_text("101 examples")

    page.evaluate(DROP, ["#text", [["note.html", "<p>I forgot my <i>password</i></p>"]]])
    expect(page.locator("#text")).to_have_value("I forgot my password")
    expect(page.locator(".verdict h2")).to_have_text("Account")


def test_sign_in_share_and_sign_out(open_page, folder_url, accessible):
    with serving(folder_url, SORTWELL_PASSWORD="open sesame") as address:
        page = open_page(address)
        page.goto("/")
        accessible(page)
        page.get_by_label("Password").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("The password is wrong.")
        page.get_by_label("Password").fill("open sesame")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="See an example").click()
        page.get_by_role("link", name="Share", exact=True).click(timeout=120_000)
        page.get_by_label("Who or what is it for?").fill("Front desk")
        page.get_by_role("button", name="Make a key").click()
        expect(page.locator("#new-key pre:visible")).to_have_id("share-link")

        colleague = open_page(address)
        colleague.goto(page.locator("#share-link").inner_text())
        expect(answer_to(colleague, "I forgot my password")).to_have_text("Account")
        expect(colleague.get_by_text("Similar examples")).to_be_hidden()
        accessible(colleague)
        page.get_by_role("button", name="Revoke").click()
        expect(page.locator("#keys li")).to_have_count(0)
        answer_to(colleague, "and now?")
        expect(colleague.get_by_text("has been revoked")).to_be_visible()

        page.get_by_role("button", name="Sign out").click()
        page.goto("/")
        expect(page.get_by_label("Password")).to_be_visible()

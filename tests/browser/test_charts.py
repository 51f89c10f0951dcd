"""The charts of the results: their titles, their names, comparing two months, and saving them."""

import openpyxl
import pytest
from playwright.sync_api import expect

LONG = "Reisekostenabrechnung and_all_the_other_forms_that_go_with_it"
TEXTS = {"the cat purrs": LONG, "the dog barks": "dogs"}
# The first category has a fifth of January and of February, and four fifths of April.
ROWS = [
    (f"{list(TEXTS)[n % 5 >= fifths]} {month}{n:02}", f"2026-0{month}-15", "AB"[n % 2])
    for month, fifths in ((1, 1), (2, 1), (4, 4))
    for n in range(50)
]
# The words that lie on more than one line.
BROKEN = """names => names.flatMap(name => [...name.childNodes].filter(node => node.data).flatMap(node =>
    [...node.data.matchAll(/\\p{L}+/gu)].filter(word => {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(String)))"""


@pytest.fixture
def results(page):
    page.request.post("/classifiers", data={"id": "c", "algorithm": "linear"})
    examples = [{"text": f"{text} a{n}", "category": name} for text, name in TEXTS.items() for n in range(4)]
    page.request.post("/classifiers/c/documents", data=examples)
    sheet = "\n".join(map(",".join, [("text", "sent", "shop"), *ROWS])).encode()
    file = {"name": "Grüße.csv", "mimeType": "text/csv", "buffer": sheet}
    form = {"file": file, "text_column": "text", "category_column": ""}
    kept = page.request.post("/classifiers/c/files", multipart=form).json()
    sample = page.request.post("/classifiers/c/checks", data={"size": 60, "seed": 1}).json()
    answers = [{"id": each["id"], "categories": [TEXTS[each["text"][:13]]]} for each in sample["documents"]]
    page.request.put(sample["href"], data={"answers": answers})
    assert page.request.post("/classifiers/c/train").ok
    assert page.request.get(f"{kept['href']}/results").json()["check"]
    return f"{kept['href']}/results"


def test_an_edited_title_stays_and_reaches_the_files(page, results):
    page.goto(results)
    title = page.locator("#breakdown").get_by_label("Title of the chart")
    title.fill("Spring & <more>")
    title.press("Enter")
    page.reload()
    expect(title).to_have_value("Spring & <more>")
    expect(page.locator("#shares").get_by_label("Title of the chart")).to_have_value(
        "Categories in Grüße.csv"
    )

    def save(link, where="#breakdown"):
        with page.expect_download() as download:
            page.locator(where).get_by_role("link", name=link).first.click()
        return download.value

    assert "Spring &amp; &lt;more&gt;" in save("SVG").path().read_text("utf-8")
    with save("Figures for Excel").path().open("rb") as book:
        assert openpyxl.load_workbook(book).active["A1"].value == "Spring & <more>"
    pictures = [save("Save as a picture", where) for where in ("main", "#breakdown")]
    assert [it.suggested_filename for it in pictures] == ["Grüße-chart.png", "Grüße-chart-by-sent-month.png"]
    assert all(each.path().read_bytes().startswith(b"\x89PNG") for each in pictures)


@pytest.mark.parametrize("width", [1280, 360])
def test_names_stay_whole_and_two_months_can_be_compared(page, results, accessible, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(results)
    expect(page.locator(".timeline").first.locator(".period")).to_have_text(["Jan", "Feb", "Mar", "Apr"])
    differences = page.locator("#differences")
    expect(differences.locator("li").first).to_contain_text("in Apr 2026, against")
    differences.locator("[name=compare]").select_option("Feb 2026")
    differences.locator("[name=against]").select_option("Jan 2026")
    differences.get_by_role("button", name="Compare").click()
    expect(differences.locator("li span")).to_have_text(["Could be chance"] * 2)
    page.get_by_text("As a table").click()
    accessible(page)

    page.locator("#breakdown").get_by_role("link", name="shop").click()
    expect(page.locator("#breakdown .shares").first.locator(".name")).to_have_text(["A", "B"])
    assert page.locator(".panel bdi").evaluate_all(BROKEN) == []
    assert page.locator(".panel").evaluate_all("all => all.every(it => it.scrollWidth <= it.clientWidth)")
    accessible(page)

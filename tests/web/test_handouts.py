"""What gets handed on: the charts, the saved picture, the workbook, and the names of downloads."""

import csv
import io
import re
import zipfile
from html import unescape
from urllib.parse import quote
from xml.etree import ElementTree

import openpyxl
import pytest
from click.testing import CliRunner
from werkzeug.http import parse_options_header

from app.cli import main
from app.config import Config
from app.web.application import create_app
from tests.support.calls import upload

PAGE = {"Accept": "text/html"}
CAT, DOG, FOX = "the cat purrs", "the dog barks", "the fox barks"
# Cats jump from a fifth to three fifths in April. March has no rows. The model takes a fox for a dog.
MIXES = {1: [CAT, DOG, DOG, DOG, FOX], 2: [CAT, DOG, DOG, DOG, FOX], 4: [CAT, CAT, CAT, DOG, FOX]}
ROWS = [
    {"text": f"{mix[n % 5]} {month}{n:03}", "sent": f"2026-{month:02}-{n % 28 + 1:02}", "shop": "AB"[n % 2]}
    for month, mix in MIXES.items()
    for n in range(100)
]


def keep(client, classifier, rows=ROWS, name="inbox.csv"):
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    reply = upload(
        client, f"{classifier}/files", out.getvalue(), name, text_column="text", category_column=""
    )
    return f"{classifier}/files/{reply.json['id']}/results"


def check(client, classifier, size=150):
    sample = client.post(f"{classifier}/checks", json={"size": size, "seed": 1}).json
    truth = {CAT: ["cats"], DOG: ["dogs"], FOX: []}
    answers = [{"id": each["id"], "categories": truth[each["text"][:13]]} for each in sample["documents"]]
    assert client.put(sample["href"], json={"answers": answers}).status_code == 200


@pytest.fixture
def results(client, pets):
    return keep(client, pets)


@pytest.fixture
def checked(client, pets, results):
    check(client, pets)
    return results


def picture(client, url, **query):
    return ElementTree.fromstring(client.get(url, query_string={"format": "svg", **query}).data)


def words(svg):
    return [each.text for each in svg.findall("{*}text")]


def workbook(client, url, **query):
    return openpyxl.load_workbook(io.BytesIO(client.get(url, query_string={"format": "xlsx", **query}).data))


def cells(sheet):
    return [row for row in sheet.iter_rows(values_only=True) if any(each is not None for each in row)]


def drawings(client, url):
    with zipfile.ZipFile(io.BytesIO(client.get(url).data)) as book:
        return [book.read(name).decode() for name in book.namelist() if name.startswith("xl/charts/")]


def page(client, url):
    return unescape(client.get(url, headers=PAGE).text)


def colours(client, url):
    return {each["id"]: each["colour"] for each in client.get(url).json["categories"]}


def test_the_picture_has_a_title_an_axis_and_the_figures_with_their_ranges(client, checked):
    shown = words(picture(client, checked, title="Calls in spring"))
    assert shown[0] == "Calls in spring"
    assert "a spot check of 150 texts" in shown[1]
    assert {"0%", "20%", "40%", "Corrected share", "95% range"} <= set(shown)
    for each in client.get(checked).json["categories"]:
        value, low, high = (round(100 * each["estimate"][end]) for end in ("value", "low", "high"))
        assert shown[shown.index(each["id"]) :][1:3] == [f"{value}%", f"{low}–{high}%"]
    assert "Calls in spring" in page(client, f"{checked}?title=Calls in spring")


def test_shares_that_are_not_corrected_say_that_they_are_guesses(client, results):
    for query in ({}, {"by": "sent"}):
        shown = words(picture(client, results, **query))
        assert "count guesses too" in shown[1]
        assert "Share as sorted" in shown
        assert not {"Corrected share", "95% range"} & set(shown)
    book = workbook(client, results, by="sent")
    assert "Differences" not in book
    assert "not corrected" in str(cells(book["Method"]))
    assert "Which differences" not in page(client, results)


def test_shares_that_people_have_settled_need_no_range_and_no_method(client, pets, results):
    check(client, pets, 300)
    shown = words(picture(client, results))
    assert (shown[1], "95% range" in shown) == ("300 rows. People labelled every text.", False)
    assert "Wilson" not in str(cells(workbook(client, results)["Method"]))


@pytest.mark.parametrize(
    "name",
    ["Questions about cats that purr at night " * 4 + "and day", "W" * 200, "猫" * 120, "گربه\u200cها"],
    ids=["sentence", "word", "chinese", "persian"],
)
def test_a_name_is_whole_in_the_picture(client, pets, results, name):
    client.put(f"{pets}/categories/cats", json={"id": name})
    for query in ({}, {"by": "sent"}, {"by": "shop"}):
        svg = picture(client, results, **query)
        lines = [line for line in words(svg) if line in name]
        assert "".join(lines) == name
        assert "猫" in name or [word for line in lines for word in line.split()] == name.split()
        assert int(svg.get("width")) > 13 * 200 if name[0] == "W" else svg.get("width") == "960"


def test_a_category_has_one_colour_in_every_chart(client, checked):
    cats = colours(client, checked)["cats"]
    assert cats != colours(client, checked)["dogs"]
    assert cats in {each.get("fill") for each in picture(client, checked)}
    for by in ("sent", "shop"):
        bars = picture(client, checked, by=by, only="cats").findall("{*}rect")[1:]
        assert {each.get("fill") for each in bars} == {cats}
    above, _, below = page(client, checked).partition('id="breakdown"')
    assert cats in above
    assert cats in below
    assert all(cats[1:].upper() in each for each in drawings(client, f"{checked}?format=xlsx&only=cats"))


def test_a_category_keeps_its_colour_whatever_happens_to_it_and_to_others(client, pets, results):
    for name in ("birds", "ants"):
        client.post(f"{pets}/documents", json={"text": f"many {name}", "category": name})
    before = colours(client, results)
    assert len(set(before.values())) == 4
    assert (
        colours(client, keep(client, pets, [each for each in ROWS if CAT in each["text"]], "b.csv")) == before
    )
    client.put(f"{pets}/categories/dogs", json={"id": "a hound"})
    client.put(f"{pets}/categories/birds", json={"id": "ants"})
    client.delete(f"{pets}/categories/cats")
    assert colours(client, results) == {"a hound": before["dogs"], "ants": before["ants"]}
    for change in client.get(f"{pets}/changes").json[:2]:
        assert client.delete(f"{pets}/changes/{change['id']}").status_code == 200
    assert colours(client, results).items() >= {(it, before[it]) for it in ("cats", "birds", "ants")}


def test_an_empty_month_keeps_its_place(client, checked):
    breakdown = client.get(f"{checked}?by=sent").json["breakdown"]
    assert breakdown["course"] == ["2026-01", "2026-02", "2026-03", "2026-04"]
    assert [each["documents"] for each in breakdown["groups"]] == [100] * 3
    shown = words(picture(client, checked, by="sent", only="cats"))
    assert [each for each in shown if len(each) == 3 and each.isalpha()] == ["Jan", "Feb", "Mar", "Apr"]
    assert "Mar 2026" in page(client, checked)
    assert ("Mar 2026", 0, None, None, None) in cells(workbook(client, checked, by="sent")["Breakdown"])


def test_a_mistyped_year_does_not_fill_the_chart_with_empty_months(client, pets):
    results = keep(client, pets, [*ROWS, ROWS[0] | {"sent": "2062-01-05"}, ROWS[1] | {"sent": ""}])
    assert client.get(f"{results}?by=sent").json["breakdown"]["course"][3:] == ["2026-04", "…", "2062-01"]
    assert "leaves out 1 row" in words(picture(client, results, by="sent"))[-1]
    for period in ("day", "week", "quarter", "year"):
        table = cells(workbook(client, results, by="sent", period=period)["Breakdown"])
        assert [row[1] for row in table[-3:]] == [0, 1, 1]


@pytest.mark.parametrize(
    ("values", "course"),
    [
        (["April", "April", "january", "Feb", "Apr", ""], ["january", "Feb", "March", "April"]),
        (["Mai", "Mai", "Januar", "März"], ["Januar", "Februar", "März", "April", "Mai"]),
        (["Fri", "Fri", "Tues", "Wed"], ["Tues", "Wed", "Thursday", "Fri"]),
        (["среда", "среда", "Понедельник", "вторник"], ["Понедельник", "вторник", "среда"]),
        (["十二月", "十二月", "十一月"], ["十一月", "十二月"]),
        (["May", "May", "April", "Robert"], []),
    ],
)
def test_names_of_months_and_weekdays_are_in_order(client, pets, values, course):
    rows = [{"text": each["text"], "when": values[n % len(values)]} for n, each in enumerate(ROWS[:60])]
    results = keep(client, pets, rows)
    breakdown = client.get(f"{results}?by=when").json["breakdown"]
    assert breakdown["course"] == course
    named = [each["value"] for each in breakdown["groups"] if each["value"] in course]
    assert named == [each for each in course if each in values]
    assert [
        each for each in words(picture(client, results, by="when", only="cats")) if each in course
    ] == course


def test_the_breakdown_shows_corrected_shares_and_says_what_is_more_than_chance(client, checked):
    _, february, april = client.get(f"{checked}?by=sent").json["breakdown"]["groups"]
    now, then = (f"{each['estimates']['cats']['value']:.1%}" for each in (april, february))
    shown = page(client, checked)
    assert f"“cats” is {now} in Apr 2026, against {then} in Feb 2026." in shown
    assert "in Feb 2026, against" not in shown
    assert "Every difference here could be chance" in page(client, f"{checked}?by=shop")
    marks = [each for each in words(picture(client, checked, by="sent")) if each in "▲▼"]
    assert sorted(marks) == ["▲", "▼"]
    table = cells(workbook(client, checked, by="sent")["Breakdown"])
    heading, row = (next(each for each in table if each[0] == first) for first in ("sent", "Apr 2026"))
    assert row[heading.index("dogs")] == april["estimates"]["dogs"]["value"]


def test_two_groups_can_be_compared(client, checked):
    url = f"{checked}?by=sent&compare=2026-01&against=2026-04"
    groups = client.get(url).json["breakdown"]["groups"]
    assert [each["against"] for each in groups] == ["2026-04", None, None]
    verdicts = re.findall(
        r"<li>“(.+?)” is \S+ in Jan 2026, against \S+ in Apr 2026. <.*?>(.*?)<", page(client, url)
    )
    assert dict(verdicts) == {
        "cats": "More than chance",
        "dogs": "More than chance",
        "No category": "Could be chance",
    }
    for query, cause in (
        ("compare=2026-04&against=2026-04", "another subgroup"),
        ("compare=May", "no subgroup"),
    ):
        assert cause in client.get(f"{checked}?by=sent&{query}").json["detail"]
        assert cause in page(client, f"{checked}?by=sent&{query}")
    assert "birds" in client.get(f"{checked}?by=sent&only=birds&format=svg").json["detail"]


def test_the_workbook_reads_like_the_page(client, checked):
    book = workbook(client, checked, title="Calls in spring")
    visible = [each.title for each in book if each.sheet_state == "visible"]
    assert visible == ["Shares", "Breakdown", "Breakdown charts", "Differences", "Quotes", "Method"]
    title, _, heading, first, *_ = cells(book["Shares"])
    assert title[0] == "Calls in spring"
    assert heading[:5] == (
        "Category",
        "Corrected share",
        "95% range, from",
        "95% range, to",
        "Share as sorted",
    )
    largest = client.get(checked).json["categories"][0]
    assert first[:6] == (largest["id"], *largest["estimate"].values(), largest["share"], largest["documents"])
    assert book["Shares"]["B5"].number_format == "0.0%"
    assert ("cats", "Apr 2026", "Feb 2026", "More than chance") in [
        it[:4] for it in cells(book["Differences"])
    ]
    assert "people labelled 150 texts that were drawn at random" in str(cells(book["Method"]))
    charts = drawings(client, f"{checked}?format=xlsx")
    assert len(charts) == 4
    assert all("<c:errBars>" in each for each in charts)
    assert "Shares!$B$5:$B$7" in charts[0]


def test_the_csv_keeps_its_columns_for_scripts(client, checked):
    def heading(query):
        return client.get(f"{checked}?format=csv{query}").data.decode("utf-8-sig").split()[0]

    assert heading("") == "category,documents,share,labelled,sure,unsure,none,corrected_share,low,high"
    assert heading("&by=shop").startswith("shop,category,documents,share,")


def test_quotes_are_typical_differ_from_each_other_and_are_never_deleted_texts(client, pets):
    texts = [
        "my cat purrs on the sofa",
        "my cat purrs on the sofa!",
        "at night the cat purrs loudly",
        "a cat purrs when it is fed",
        "every cat purrs in warm sunshine",
        "zebra quiz jukebox",
    ]
    results = keep(client, pets, [{"text": each, "name": "Secret Person"} for each in texts])
    for row in range(len(texts)):
        client.put(f"{results}/texts/{row}", json={"categories": ["cats"]})

    def quotes():
        return [row[1] for row in cells(workbook(client, results)["Quotes"]) if row[0] == "cats"]

    before = quotes()
    assert (len(before), sum("sofa" in each for each in before), texts[-1] in before) == (3, 1, False)
    [listed] = [each for each in client.get(f"{results}/texts").json if each["text"] == before[0]]
    assert client.delete(f"{pets}/documents/{listed['id']}").status_code == 200
    assert (len(quotes()), before[0] in quotes()) == (3, False)


def test_a_colleagues_workbook_has_nothing_of_a_files_other_columns(client, pets, results, folder_url):
    key = {"Authorization": "Bearer " + client.post(f"{pets}/keys", json={"scope": "teach"}).json["key"]}
    guarded = create_app(Config(store=folder_url, password="secret")).test_client()
    book = openpyxl.load_workbook(io.BytesIO(guarded.get(f"{results}?format=xlsx", headers=key).data))
    assert book.sheetnames == ["Shares", "Quotes", "Method"]


@pytest.mark.parametrize(
    "name", ["=Shares!$A$1", "<r><t>x</t></r>", "</text><script>&", "2024", "http://a.b"]
)
def test_a_persons_words_stay_text(client, pets, name):
    results = keep(client, pets, [{"text": f"={each['text']}", name: f"{name}x\x01"} for each in ROWS[:30]])
    client.put(f"{pets}/categories/cats", json={"id": name})
    for query in ({}, {"by": name}):
        svg = picture(client, results, title=f"{name}\x00", **query)
        assert (words(svg)[0], name in words(svg)[1:], svg.find("{*}script")) == (name, True, None)
        book = workbook(client, results, title=name, **query)
        assert book.active["A1"].value == name
        every = [cell for sheet in book for row in sheet for cell in row]
        assert {(cell.data_type, cell.hyperlink) for cell in every} == {("s", None), ("n", None)}
    for chart in drawings(client, f"{results}?format=xlsx&title={quote(name)}"):
        for formula in ElementTree.fromstring(chart).findall(".//{*}f"):
            assert re.fullmatch(r"(Shares|Breakdown)![$A-Z\d:]+", formula.text)
    assert "<script>&" not in client.get(f"{results}?title={quote(name)}", headers=PAGE).text


def test_downloads_have_names_that_differ(client, pets, checked):
    namesake = keep(client, pets, ROWS[:50], "inbox.tsv")
    breakdowns = ["", "by=shop", "by=sent", "by=sent&period=week", "by=sent&against=2026-01"]
    lists = ["", "category=cats", "category=(none)", "standing=sure", "by=shop&group=A", "by=shop&group=B"]
    lists += ["q=a/b", "q=a:b", f"q={'猫' * 300}", f"q={'猫' * 301}"]
    urls = [
        *(f"{checked}?{query}&format={format}" for query in breakdowns for format in ("csv", "xlsx", "svg")),
        *(f"{checked}/texts?{query}&format=xlsx" for query in lists),
        f"{checked}?by=sent&only=cats&format=svg",
        f"{namesake}?format=xlsx",
        f"{pets}/results?format=xlsx",
        f"{pets}/results?format=xlsx&examples=true",
        checked.replace("results", "download"),
        *(f"{pets}/export?format={query}" for query in ("xlsx", "sortwell", "sortwell&files=true")),
    ]
    names = [
        parse_options_header(client.get(url).headers["Content-Disposition"])[1]["filename"] for url in urls
    ]
    assert len({name.rpartition(".")[0] for name in names}) == len(urls)  # Windows hides the endings
    assert all(len(name.encode()) < 200 and not set(name) & set("/:") for name in names)
    assert "c-all-figures.xlsx" in names


def test_the_command_line_writes_the_same_files(client, checked, folder_url, tmp_path):
    query = {"by": "sent", "title": "Spring", "only": "cats", "compare": "2026-04", "against": "2026-01"}
    options = [f"--{name}={value}" for name, value in (query | {"file": checked.split("/")[-2]}).items()]
    for name in ("a.svg", "a.xlsx"):
        arguments = ["results", "c", *options, "-o", str(tmp_path / name)]
        result = CliRunner().invoke(main, arguments, env={"SORTWELL_STORE": folder_url})
        assert re.search(
            r"“cats” is \S+ in Apr 2026, against \S+ in Jan 2026. More than chance", result.stdout
        )
    assert (tmp_path / "a.svg").read_bytes() == client.get(
        checked, query_string=query | {"format": "svg"}
    ).data
    written = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert list(map(cells, written)) == list(map(cells, workbook(client, checked, **query)))


def test_a_file_whose_texts_have_all_been_deleted_still_gives_its_figures(client, pets):
    results = keep(client, pets, ROWS[:2])
    for each in client.get(f"{results}/texts").json:
        client.delete(f"{pets}/documents/{each['id']}")
    for query in ({}, {"by": "sent"}, {"by": "shop"}):
        assert words(picture(client, results, **query))[1].startswith("0 rows.")
        assert len(cells(workbook(client, results, **query)["Quotes"])) == 3  # its headings

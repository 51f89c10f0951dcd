"""What a cell holds besides its words: markup, a quoted mail, a header, or the name of a time zone."""

import pytest
import sortwell

from app.config import Config
from app.web.application import create_app
from tests.ingest.support import as_csv, load
from tests.ingest.test_record_lists import CAMT, NBIB, OFX2
from tests.sorting.support import FILES, csv_rows
from tests.support.calls import upload

C = "/classifiers/desk"
NEW, OLD = (
    "The app crashes when I open it.",
    "I was charged twice. Send the invoice and refund my card payment.",
)
WROTE = "On 13 Jan 2025, at 09:43, Desk &lt;desk@example.org&gt; wrote:"
REPLIES = {
    "Apple Mail": f'{NEW}<br><blockquote type="cite"><div>{WROTE}</div><br><div>{OLD}</div></blockquote>',
    "Thunderbird": f'<div>{WROTE}<br></div><blockquote type="cite"><p>{OLD}</p></blockquote><p>{NEW}</p>',
    "Outlook": (
        f"<html><head><style>p {{margin: 0}}</style></head><body><p>{NEW}<o:p></o:p></p><hr><div>"
        "<b>From:</b> Desk<br><b>Sent:</b> Monday<br><b>Subject:</b> Your invoice</div>"
        f"<div>{OLD}</div></body></html>"
    ),
}


@pytest.fixture
def client(folder_url):
    client = create_app(Config(store=folder_url)).test_client()
    client.post("/classifiers", json={"id": "desk", "algorithm": "linear"})
    assert upload(client, f"{C}/documents", (FILES / "examples.csv").read_bytes()).json["added"] > 0
    return client


@pytest.mark.parametrize("name", ["mail-html-quote-in-cell.csv", "mail-reply-below-header.csv", *REPLIES])
def test_a_mail_is_sorted_by_its_own_words_and_comes_back_unaltered(by_api, name):
    data = as_csv([["text"], [REPLIES[name]]]).encode() if name in REPLIES else (FILES / name).read_bytes()
    _, (cell,) = csv_rows(data)
    assert csv_rows(by_api("mail.csv", data).data)[1][:2] == [cell, "bug"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>Tom &amp; <b>Jerry</b></p>\n<p>again</p>", "Tom & Jerry\nagain"),
        ("Good film.<br /><br />Bad end.", "Good film.\nBad end."),
        ('From: Pat <pat@example.org>\nSee <a href="x">this</a>', "From: Pat <pat@example.org>\nSee this"),
        ("My <div> is too wide, as 1 < 2 &amp; so on", None),
        ("This fails:\n```\n<div>\n  {list}\n</div>\n```", None),
        ("<script>alert(1)</script>", None),
    ],
)
def test_html_is_read_as_its_text_and_talk_of_it_stays(cell, text):
    assert load("a.csv", as_csv([["text"], [cell]])).texts == [text or cell]


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "sortwell"])
def test_an_export_brings_stored_markup_back(client, format):
    text = "Why does <b>this</b> not work?"
    client.post(f"{C}/documents", json=[{"text": text, "category": "bug"}])
    exported = client.get(f"{C}/export", query_string={"format": format}).data
    assert text in load(f"a.{format}", exported).texts


def test_themes_are_made_of_the_words_alone(encoders):
    texts = load("a.csv", (FILES / "themes-html-cells.csv").read_bytes(), purpose="sort").texts
    assert texts[0] == "I was charged twice for my plan"
    assert not any("<" in text or "span" in text for text in texts)
    names = " ".join(filter(None, sortwell.find_themes(texts).names)).lower()
    assert names
    assert not any(word in names for word in ("div", "span", "style", "font"))


def test_dates_with_a_weekday_and_a_zone_give_results_by_month(client):
    data = (FILES / "dates-weekday-and-zone.csv").read_bytes()
    kept = upload(client, f"{C}/files", data, "dates.csv").json
    query = {"file": kept["id"], "by": "Timestamp", "period": "month"}
    breakdown = client.get(f"{C}/results", query_string=query).json["breakdown"]
    assert [group["documents"] for group in breakdown["groups"]] == [7, 9, 10, 4]


@pytest.mark.parametrize("name", ["bank-statement.ofx", "bank-statement.qif", "references.ris"])
def test_a_list_of_records_comes_back_as_a_sheet_with_the_same_texts(sort, name):
    data = (FILES.parents[1] / "ingest" / "files" / name).read_bytes()
    back = sort(name, data)
    assert back.name.endswith("-sorted.xlsx")
    assert load(back.name, back.data, purpose="sort").texts == load(name, data).texts


@pytest.mark.parametrize(("name", "text"), [("a.qfx", OFX2), ("a.xml", CAMT), ("a.nbib", NBIB)], ids=range(3))
def test_so_do_their_relatives(by_api, name, text):
    back = by_api(name, text)
    assert back.name == "a-sorted.xlsx"
    assert load(back.name, back.data, purpose="sort").texts == load(name, text).texts

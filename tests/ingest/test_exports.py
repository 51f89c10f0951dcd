"""Files as other tools export them. Those in files/ are model-written and model-labelled."""

import json
from collections import Counter

import pytest

from app.errors import TooLarge
from app.ingest.reading import read
from app.ingest.sources import bytes_source, path_sources
from app.records.imports import ReadOptions
from tests.ingest.support import FILES, PAIRS, as_csv, as_jsonl, as_xlsx, load, whole

NINE = [
    ("I was charged twice for my March invoice", "billing"),
    ("The app crashes when I open the settings page", "bug"),
    ("My parcel has not arrived after two weeks", "shipping"),
    ("Please refund the extra fee on my card", "billing"),
    ("An error appears every time I save a report", "bug"),
    ("The courier left the box at the wrong address", "shipping"),
    ("Why did the price of my plan go up", "billing"),
    ("The screen freezes after the latest update", "bug"),
    ("Tracking shows no movement since Monday", "shipping"),
]
TWELVE = [
    *NINE,
    ("The payment page crashed and took my money", "billing", "bug"),
    ("I paid for express and the box came late", "billing", "shipping"),
    ("The tracking page shows an error", "bug", "shipping"),
]


def opened(name):
    (reading,) = read(path_sources([FILES / name]))
    result = whole(reading)
    assert (result.layout.doubts, result.problems) == ({}, [])
    return result


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("prodigy-reject.jsonl", NINE[:6] + [(text,) for text, _ in NINE[6:]]),
        ("label-studio-min.json", TWELVE),
        ("doccano-hash.csv", TWELVE),
        ("spacy-cats.jsonl", NINE),
        ("qualtrics.csv", NINE),
        ("surveymonkey.csv", NINE),
        ("tickets.arff", NINE),
    ],
)
def test_texts_and_categories(name, pairs):
    assert opened(name).pairs == pairs


@pytest.mark.parametrize(("name", "count"), [("takeout.mbox", 9), ("zendesk-raw-subject.jsonl", 6)])
def test_a_subject_stands_once_above_its_text(name, count):
    result = opened(name)
    assert result.texts[0].startswith("Double charge\n\n")
    assert [(text.split("\n\n", 1)[1], category) for text, category in result.pairs] == NINE[:count]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("label-studio.json", {"billing": 7, "bug": 7, "shipping": 7}),
        ("ratings.csv", {"billing": 6, "bug": 6}),
        ("tabs-after-spaces.txt", {"0": 4, "1": 4}),
        ("folder-with-a-sheet", {"Invoices": 4, "Letters": 3}),
        ("folder-with-a-year", {"Invoices": 3}),
    ],
)
def test_counts(name, counts):
    result = opened(name)
    assert (result.counts, len(result.texts)) == (counts, sum(counts.values()))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("mail-empty-plain.eml", [NINE[0][0]]),
        ("mail-inline-photo.eml", ["see this photo", "The screen is cracked"]),
        ("mail-gb2312.eml", ["發票金額有誤，請退款"]),
        ("mail-hebrew.eml", ["חויבתי פעמיים על החשבונית"]),
        ("mail-utf8-as-ascii.eml", ["Größe falsch"]),
        ("mail-quoted-reply.eml", ["AW: Straßenlaterne defekt", "Mülleimer voll", "leuchtet nicht"]),
        ("pdf-no-password-aes.pdf", [NINE[0][0]]),
        ("word-online.docx", [NINE[0][0]]),
    ],
)
def test_single_documents(name, parts):
    (text,) = opened(name).texts
    assert [part for part in parts if part not in text] == []


def test_a_cut_character_costs_only_itself():
    texts = opened("one-cut-character.csv").texts
    assert Counter("\ufffd" in text for text in texts) == {False: 400, True: 1}
    assert texts[0] == "I can’t open my invoice number 0"


def test_a_far_stray_cell_is_refused():
    with pytest.raises(TooLarge, match="reach to row"):
        opened("far-stray-cell.ods")


def test_a_long_lookup_sheet_is_passed_over():
    (reading,) = read(path_sources([FILES / "sort-title-and-lookup.xlsx"]), purpose="sort")
    assert (reading.layout.sheet, reading.layout.doubts) == ("March", {})


def test_prodigys_ticked_options():
    options = [{"id": "billing", "text": "Money"}, {"id": 2, "text": "bug"}]
    tasks = [(["billing"], "accept"), (["billing", 2], "accept"), ([], "accept"), ([2], "ignore")]
    data = as_jsonl(
        {"text": text, "options": options, "accept": ticked, "answer": answer, "_view_id": "choice"}
        for (text, _), (ticked, answer) in zip(PAIRS, tasks, strict=True)
    )
    assert load("a.jsonl", data).categories == [("billing",), ("billing", "bug"), (), ()]
    assert "label" not in load("a.jsonl", data, purpose="sort").layout.columns


def test_a_rejected_label_stays_out_though_its_column_is_remembered():
    remembered = ReadOptions(text_columns=("text",), category_columns=("label",))
    assert (
        load("a.jsonl", (FILES / "prodigy-reject.jsonl").read_bytes(), remembered=remembered).categories[-1]
        == ()
    )


def _annotation(question="topic", **value):
    return {"result": [{"from_name": question, "value": value}]}


def test_label_studios_annotators_vote():
    billing, bug = _annotation(choices=["billing"]), _annotation(choices=["bug"])
    annotations = [
        [billing, billing, bug],
        [billing, billing, bug | {"ground_truth": True}],
        [bug | {"was_cancelled": True}],
        [_annotation(taxonomy=[["bug", "crash"]])],
    ]
    tasks = [
        {"data": {"feed": text}, "annotations": each, "predictions": [billing]}
        for (text, _), each in zip(PAIRS, annotations, strict=True)
    ]
    result = load("a.json", json.dumps(tasks))
    assert result.texts == [text for text, _ in PAIRS]
    assert result.categories == [("billing",), ("bug",), (), ("bug / crash",)]
    tasks[0]["annotations"] = [_annotation("mood", choices=["angry"])]
    assert "“mood” or “topic”" in load("a.json", json.dumps(tasks)).layout.doubts["category_columns"]


def test_label_studios_first_annotation_may_come_late():
    tasks = [{"data": {"text": "Not looked at yet"}, "annotations": []}] * 5000
    tasks.append({"data": {"text": "It crashes"}, "annotations": [_annotation(choices=["bug"])]})
    assert load("a.json", json.dumps(tasks)).counts == {"bug": 1}


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["C#", "F#", "C##F#", "Java#C#"], [("C#",), ("F#",), ("C#", "F#"), ("Java", "C#")]),
        (["C#", "C#/.NET", "Room#1", "Java"], [("C#",), ("C#/.NET",), ("Room#1",), ("Java",)]),
        (["a", "b", '{"choices": ["a", "b"]}', "a"], [("a",), ("b",), ("a", "b"), ("a",)]),
        (["{'a': 1.0, 'b': 0.0}", "{'a': True, 'b': True}", "{}", "{x}"], [("a",), ("a", "b"), (), ("{x}",)]),
    ],
)
def test_several_labels_in_a_cell(cells, names):
    rows = [("text", "label"), *((text, cell) for (text, _), cell in zip(PAIRS, cells, strict=True))]
    assert load("a.csv", as_csv(rows)).categories == names


def test_spacys_older_pairs():
    pairs = [[text, {"cats": {"billing": name == "billing", "bug": name == "bug"}}] for text, name in PAIRS]
    assert load("a.json", json.dumps(pairs)).pairs == PAIRS


@pytest.mark.parametrize(
    "headers",
    [
        [
            ["StartDate", "Progress", "ResponseId", "Q1", "Q2"],
            ["Start Date", "Progress", "ID", "Why?", "Area?"],
        ],
        [
            ["StartDate", "Progress", "ResponseId", "Q1", "Q2"],
            ["Beginn", "Stand", "Kennung", "Warum?", "Wo?"],
        ],
        [
            ["Start Date", "Collector ID", "Respondent ID", "Why?", ""],
            ["", "", "", "Open-Ended Response", "Area"],
        ],
    ],
)
def test_a_surveys_second_header_row(headers):
    rows = [*headers, *([f"2024-03-0{n}", 100, f"R_{n}x", *pair] for n, pair in enumerate(NINE, 1))]
    for result in (load("a.csv", as_csv(rows)), load("a.xlsx", as_xlsx(Data=rows))):
        assert (result.pairs, result.rows[0], result.layout.doubts) == (NINE, 3, {})


def test_a_first_row_with_gaps_is_no_header():
    rows = [["id", "date", "text", "label"], ["", "n/a", *NINE[0]]]
    assert load("a.csv", as_csv(rows + [[7, "2024-03-01", *pair] for pair in NINE[1:]])).pairs == NINE


def test_years_as_column_names():
    rows = [["text", "category", *range(2015, 2025)], *([*pair, *range(10)] for pair in PAIRS)]
    assert load("a.csv", as_csv(rows)).pairs == PAIRS


def test_arff_with_comments_escapes_gaps_and_sparse_rows():
    data = (
        "% Made by Weka\n@RELATION 'a b'\n@attribute 'the post' STRING\n@attribute size {s,l}\n"
        "@attribute area {'big bug', other}\n@DATA\n% none\n"
        "'It\\'s broken,\\nreally', s, 'big bug'\n\"No idea what\",l,?\n{0 'Sparse row here'}\n"
    )
    result = load("a.arff", data)
    assert result.pairs == [
        ("It's broken,\nreally", "big bug"),
        ("No idea what",),
        ("Sparse row here", "big bug"),
    ]
    assert result.problems == []


def test_of_a_text_with_and_without_html_the_plain_one_is_taken():
    records = [
        {"description": f"<div>{text}</div>", "description_text": text, "tags": [name]} for text, name in NINE
    ]
    result = load("a.jsonl", as_jsonl(records))
    assert (result.pairs, result.layout.doubts) == (NINE, {})


@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, I need help", "Hi, my card is broken", "Hello, where is my parcel"],
        ["Refund me, please", "Call me back, please", "It works now, thanks"],
        ["My card is lost, and I need a new one", "The app crashes", "Late, wet, and broken"],
        ["The parcel came late, the box was wet", "I paid twice, nobody answers"],
        ["It cost 1,200 euros", "I paid 3,000 for it"],
        ["My card is lost, what now?"],
    ],
)
@pytest.mark.parametrize("options", [{}, {"category": "x"}, {"purpose": "sort"}])
def test_pasted_lines_keep_their_commas(lines, options):
    assert load("pasted", "\n".join(lines), **options).texts == lines


@pytest.mark.parametrize("joint", [", ", ",", "; ", "\t"])
@pytest.mark.parametrize("pairs", [PAIRS[1:3], PAIRS, NINE])
def test_pasted_pairs_are_still_pairs(pairs, joint):
    assert load("pasted", "\n".join(map(joint.join, pairs))).pairs == pairs


@pytest.mark.parametrize(
    ("paths", "categories"),
    [
        ("top/a/1 top/a/old/2", "a a"),
        ("top/a/2023/1 top/a/2024/2", "a a"),
        ("a/1 a/2023/2", "a a"),
        ("top/2023/a/1 top/2024/b/2", "a b"),
        ("top/2023/1 top/2024/2", "2023 2024"),
        ("zip/top/readme zip/top/a/1 zip/top/b/2", "- a b"),
    ],
)
def test_subfolders_of_a_category(paths, categories):
    (reading,) = read([bytes_source(path, b"some text") for path in paths.split()])
    assert [(*names, "-")[0] for names in whole(reading).categories] == categories.split()


def _whole_exports():
    """The nine with every column that each tool really writes."""
    rows = list(enumerate(NINE, 1))
    qualtrics = [
        "StartDate",
        "EndDate",
        "Status",
        "IPAddress",
        "Progress",
        "Duration (in seconds)",
        "Finished",
        "RecordedDate",
        "ResponseId",
        "RecipientLastName",
        "RecipientEmail",
        "ExternalReference",
        "LocationLatitude",
        "LocationLongitude",
        "DistributionChannel",
        "UserLanguage",
        "Q1",
        "Q2",
    ]
    day, ids = "2024-03-01 10:00:00", [json.dumps({"ImportId": name}) for name in qualtrics]
    answers = [
        [day, day, ["IP Address", "Survey Preview"][n % 2], f"192.0.2.{n}", [100, 50][n % 2], 60 + n,
         n % 2 == 0, day, f"R_{n}xY", "", "", "", 51.5, -0.12, ["anonymous", "preview"][n % 2], "EN", *pair]
        for n, pair in rows
    ]  # fmt: skip
    questions = [*qualtrics[:-2], "What went wrong?", "Which area?"]
    yield "qualtrics.csv", as_csv([qualtrics, questions, ids, *answers])
    yield "qualtrics.tsv", as_csv([qualtrics, questions, ids, *answers], delimiter="\t").encode("utf-16")
    yield "qualtrics.xlsx", as_xlsx(Sheet0=[qualtrics, questions, *answers])
    yield "titled.csv", "Our survey\n\n" + (FILES / "surveymonkey.csv").read_text()
    studio = ["annotation_id", "annotator", "created_at", "id", "lead_time", "text", "topic", "updated_at"]
    yield "studio.csv", as_csv([studio, *([n, 1, day, n, 3.5, *pair, day] for n, pair in rows)])
    for key in ("text", "data"):
        yield (
            "doccano.jsonl",
            as_jsonl({"id": n, key: text, "label": [name], "Comments": []} for n, (text, name) in rows),
        )
    yield "prodigy.jsonl", as_jsonl(
        {"text": text, "label": name, "answer": "accept", "_view_id": "classification", "_timestamp": n,
         "_annotator_id": "desk-" + "ab"[n % 2], "meta": {"score": 0.5, "source": "mail"}}
        for n, (text, name) in rows
    )  # fmt: skip
    tickets = [
        {"url": f"https://example.com/{n}.json", "id": n, "via": {"channel": "email", "source": {}},
         "type": "question", "subject": None, "raw_subject": None, "description": text, "priority": "low",
         "status": "open", "group_id": n % 2, "tags": [name], "custom_fields": [{"id": 1, "value": None}],
         "is_public": True, "has_incidents": False, "allow_attachments": True}
        for n, (text, name) in rows
    ]  # fmt: skip
    yield "zendesk.json", json.dumps({"tickets": tickets, "next_page": None, "count": 9})


@pytest.mark.parametrize(("name", "data"), list(_whole_exports()), ids=lambda value: str(value)[:14])
def test_an_export_with_all_its_columns(name, data):
    result = load(name, data)
    assert (result.pairs, result.layout.doubts) == (NINE, {})

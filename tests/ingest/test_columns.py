"""Finding the header, the text and the categories in tables as people have them."""

import random

import pytest

from app.errors import Invalid
from app.records.imports import ReadOptions
from tests.ingest.support import PAIRS, as_csv, as_jsonl, load

WORDS = "the my order printer invoice late broken screen please help again never works paid twice login"


def sentence(low, high):
    return lambda r, i: " ".join(r.choices(WORDS.split(), k=r.randint(low, high)))


def one_of(*values):
    return lambda r, i: values[i % len(values)] if i < 2 * len(values) else r.choice(values)


def any_of(*values):
    return lambda r, i: r.choice(values)


KINDS = {
    "id": lambda r, i: i + 1,
    "key": lambda r, i: f"SUP-{1000 + i}",
    "date": lambda r, i: f"2024-03-{r.randint(1, 5):02}",
    "time": lambda r, i: f"Mon Apr 06 22:{r.randint(10, 59)}:45 PDT 2009",
    "email": lambda r, i: f"user{r.randint(1, 9)}@example.com",
    "person": lambda r, i: r.choice(["Ann", "Bo", "Cy", "Di"]) + " " + "".join(r.choices("abcdefg", k=5)),
    "status": any_of("open", "closed"),
    "priority": any_of("low", "normal", "high"),
    "short": sentence(3, 5),
    "long": sentence(12, 30),
    "word": lambda r, i: "".join(r.choices("abcdefghij", k=r.randint(6, 12))),
    "chinese": lambda r, i: "".join(r.choices("我的订单打印机发票迟到坏了请帮助", k=r.randint(10, 30))),
    "topic": one_of("billing", "bug"),
    "topic_number": None,
    "wordy_topic": one_of("Problem with a purchase on your statement", "Cannot open or close an account"),
    "topic_zh": one_of("账单", "故障"),
    "digit": one_of(0, 1),
    "stars": one_of(5, 1, 4),
    "flag": any_of(0, 1),
    "price": lambda r, i: round(r.random() * 100, 2),
    "constant": lambda r, i: "NO_QUERY",
    "blank": lambda r, i: "",
    "rare_note": lambda r, i: "checked by the team last week" if i == 2 else "",
}


def table(spec, count, seed=1):
    r = random.Random(seed)
    names, kinds = zip(*(column.rpartition(":")[::2] for column in spec.split(",")), strict=True)
    rows = []
    for i in range(count):
        row = {}
        for at, kind in enumerate(kinds):
            row[at] = KINDS[kind](r, i) if KINDS[kind] else None
        rows.append([int("bug" in row.values()) if cell is None else cell for cell in row.values()])
    return as_csv([names, *rows] if any(names) else rows), any(names)


# Each column is `name:kind`. The numbers are the positions of the text and of the category columns.
TINY_TOO = [
    ("text:long,label:topic", [1], [2]),
    ("label:topic,text:long", [2], [1]),
    ("long,topic", [1], [2]),
    ("topic,long", [2], [1]),
    ("digit,short", [2], [1]),
    ("short,digit", [1], [2]),
    ("id,topic,long", [3], [2]),
    ("key,date,long,topic", [3], [4]),
    ("word,topic", [1], [2]),
    ("chinese,topic_zh", [1], [2]),
    ("digit,chinese", [2], [1]),
    ("stars,short,long", [2, 3], [1]),
    ("Viesti:long,Aihe:topic", [1], [2]),
    ("Aihe:topic,Viesti:short,Tunnus:id", [2], [1]),
    ("留言:chinese,归属:topic_zh", [1], [2]),
    ("v1:topic,v2:long", [2], [1]),
    (":id,sentence:long,y:digit", [2], [3]),
    ("0:long,1:topic", [1], [2]),
    ("item:word,kind:topic", [1], [2]),
    ("question:short,answer:long,intent:topic", [1], [3]),
    ("Ticket ID:key,Created:date,Email:email,Status:status,Priority:priority,Subject:short,Body:long,"
     "Queue:topic", [6, 7], [8]),
    ("Issue key:key,Summary:short,Issue Type:topic,Status:status,Reporter:person,Description:long",
     [2, 6], [3]),
    ("review_id:key,reviewerName:person,reviewText:long,overall:stars,verified:flag,price:price", [3], [4]),
    ("text:long,label:topic_number,label_text:topic", [1], [3]),
    ("textID:key,text:long,selected_text:short,sentiment:topic", [2], [4]),
    ("airline_sentiment:topic,airline_sentiment_confidence:price,airline:status,name:word,text:long",
     [5], [1]),
    ("text:long,category:topic,notes:rare_note", [1], [2]),
    ("text:long,category:blank,status:status", [1], [2]),
    ("text:long,category:constant,status:status", [1], [2]),
    ("text:long,Tag 1:topic,Tag 2:priority", [1], [2, 3]),
    ("Timestamp:time,What could we do better next time?:long,Code:topic", [2], [3]),
    ("Betreff:short,Nachricht:long,Priorität:priority,Abteilung:topic", [1, 2], [4]),
    ("Comments:long", [1], []),
    ("long", [1], []),
    ("id:id,date:date,email:email,text:long", [4], []),
]  # fmt: skip
LARGER = [
    ("digit,id,time,constant,word,long", [6], [1]),
    ("long,wordy_topic", [1], [2]),
    ("short,wordy_topic", [1], [2]),
    ("Issue:wordy_topic,Narrative:long,State:priority", [2], [1]),
    ("title:short,text:long,subject:topic,date:date", [1, 2], [3]),
    ("id:id,comment_text:long,toxic:flag,threat:flag,insult:flag", [2], [3, 4, 5]),
    ("text:long,label:topic,read:flag,urgent:flag,paid:flag", [1], [2]),
    ("Review:long,Rating:stars,Recommended:flag,Purchased:flag,Age:id", [1], [2]),
    ("id:id,customer:person,message:long", [3], []),
    ("id:id,text:long,priority:priority", [2], [3]),
    ("statement:long,status:topic", [1], [2]),
    ("Nimi:person,Viesti:long,Aihe:topic", [2], [3]),
    ("headline:short,category:topic,short_description:long,authors:person,link:email", [1, 3], [2]),
    ("description:topic,Verbatim answer:long", [2], [1]),
    ("text:long,lang:topic,split:constant", [1], [2]),
    ("text:long,category_id:stars,user_id:flag", [1], [2]),
]


@pytest.mark.parametrize(
    ("spec", "text", "categories", "count"),
    [(*case, count) for case in TINY_TOO for count in (4, 12, 300)]
    + [(*case, count) for case in LARGER for count in (30, 300)],
)
def test_columns_are_found_without_a_doubt(spec, text, categories, count):
    data, has_header = table(spec, count)
    result = load("data.csv", data)
    layout = result.layout
    assert (layout.header, layout.doubts) == (has_header, {})
    assert layout.text_columns == [layout.columns[number - 1] for number in text]
    assert layout.category_columns == [layout.columns[number - 1] for number in categories]
    assert len(result.documents) == count


@pytest.mark.parametrize(
    ("spec", "option", "candidates"),
    [
        ("text:long,category:topic,label:priority", "category_columns", ["category", "label"]),
        ("text:long,colour:topic,shape:priority", "category_columns", ["colour", "shape"]),
        (
            "subject:short,body:long,status:status,priority:priority",
            "category_columns",
            ["status", "priority"],
        ),
        ("long,topic,priority", "category_columns", ["Column 2", "Column 3"]),
        ("id:id,category:topic,date:date", "text_columns", ["id", "date"]),
        ("premise:long,hypothesis:long,label:topic", "text_columns", ["premise", "hypothesis"]),
    ],
)
def test_a_truly_ambiguous_table_names_its_candidates(spec, option, candidates):
    data, _ = table(spec, 60)
    doubts = load("data.csv", data).layout.doubts
    assert list(doubts) == [option]
    assert all(f"“{name}”" in doubts[option] for name in candidates)
    assert load("data.csv", data, **{option: (candidates[1],)}).layout.doubts == {}


@pytest.mark.parametrize("count", [6, 60])
@pytest.mark.parametrize(
    "names",
    [
        "assignee",
        "Assigned To",
        "Country",
        "country_code",
        "Bearbeiter",
        "País",
        "担当者",
        "status",
        "agent,city",
    ],
)
def test_metadata_is_never_taken_for_the_category(names, count):
    others = names.split(",")
    data, _ = table(",".join(["id:id", "text:long", *(f"{name}:status" for name in others)]), count)
    layout = load("data.csv", data).layout
    assert (layout.category_columns, list(layout.doubts)) == ([], ["category_columns"])
    assert all(f"“{name}”" in layout.doubts["category_columns"] for name in others)
    assert load("data.csv", data, category_columns=(others[0],)).counts.keys() == {"open", "closed"}
    assert load("data.csv", data, category_columns=()).layout.doubts == {}


@pytest.mark.parametrize("name", ["Aihe", "Kategorie", "归属", "y", "category_name", "Customer intent"])
def test_metadata_beside_a_category_raises_no_doubt(name):
    layout = load("data.csv", table(f"text:long,assignee:status,{name}:topic,Land:priority", 60)[0]).layout
    assert (layout.category_columns, layout.doubts) == ([name], {})


def test_a_file_sorted_by_category_is_judged_by_more_than_its_start():
    rows = [["ab"[i // 30_000], "same", f"text number {i} of this long sorted file"] for i in range(60_000)]
    result = load("data.csv", as_csv([[note, label, text] for label, note, text in rows]))
    assert (result.counts, result.layout.doubts) == ({"a": 30_000, "b": 30_000}, {})


def test_a_category_named_like_a_column_is_no_header():
    rows = [
        ("Where is my parcel now", "question"),
        ("It came broken in two", "complaint"),
        ("Thanks a lot", "review"),
    ]
    assert load("data.csv", as_csv(rows)).pairs == rows


def test_asked_columns_match_whatever_their_case_and_spacing():
    data = "Ticket Body,Team,Mood\nhello there,a,x\nbye now,b,y\n"
    result = load("data.csv", data, text_columns=(" ticket_body",), category_columns=("MOOD",))
    assert result.pairs == [("hello there", "x"), ("bye now", "y")]


def test_a_wrong_column_is_refused_with_the_right_ones():
    with pytest.raises(Invalid, match=r"no column “body”.*“text” or “label”") as raised:
        load("data.csv", as_csv([("text", "label"), *PAIRS]), text_columns=("body",))
    assert raised.value.facts == {"columns": ["text", "label"]}


def test_remembered_columns_apply_where_they_exist_and_nothing_is_said():
    data, _ = table("text:long,category:topic,label:priority", 30)
    last = ReadOptions(text_columns=("gone",), category_columns=("Label",))
    layout = load("data.csv", data, remembered=last).layout
    assert (layout.text_columns, layout.category_columns, layout.doubts) == (["text"], ["label"], {})
    assert load("data.csv", data, remembered=last, category_columns=("category",)).counts.keys() == {
        "billing",
        "bug",
    }


def test_ids_are_used_only_when_asked_for():
    data = "id,text,label\n007,hello there,a\n8,bye now,b\n"
    assert [document.id for document in load("a.csv", data).documents] == [None, None]
    assert [document.id for document in load("a.csv", data, id_column="id").documents] == ["007", "8"]


def test_one_category_for_every_row():
    assert load("a.csv", as_csv([("text", "label"), *PAIRS]), category=" x ").counts == {"x": 4}


@pytest.mark.parametrize(
    ("column", "cells", "last", "doubted"),
    [
        ("label", ["a", "b", "a|b"], ("a", "b"), False),
        ("label", ["a", "b", "c; b", "a; b"], ("a", "b"), False),
        ("tags", ["a, b", "c", "a, d"], ("a", "d"), False),
        ("label", ["['a']", "[]", "['a', 'b, c']"], ("a", "b, c"), False),
        ("label", ['["a"]', "['a' 'b']"], ("a", "b"), False),
        ("tags", ["a", "b", "c", "d", "a b", "a c", "b c", "c d", "a b d"], ("a", "b", "d"), False),
        ("labels", ["good", "bad", "very good", "very bad"], ("very bad",), False),
        ("category", ["Bug", "Billing, refunds"], ("Billing, refunds",), False),
        ("categories", ["Bug", "Sales", "Billing / refunds"], ("Billing / refunds",), False),
        ("category", ["Bug", "[urgent]"], ("[urgent]",), False),
        ("category", ["Sales, EU", "Sales, US", "Help, EU", "Help, US"], ("Help, US",), True),
    ],
)
def test_several_categories_in_a_cell(column, cells, last, doubted):
    rows = [(f"text number {i} here", cell) for i, cell in enumerate(cells * 3)]
    result = load("data.csv", as_csv([("text", column), *rows]))
    assert (result.categories[-1], result.layout.multi_label) == (last, len(last) > 1)
    assert list(result.layout.doubts) == ["multi_label"] * doubted


def test_the_person_settles_one_category_or_several():
    data = 'text,label\nhello there,"a, b"\nbye now,c\n'
    assert load("a.csv", data, multi_label=True).categories == [("a", "b"), ("c",)]
    assert load("a.csv", data, multi_label=False).categories == [("a, b",), ("c",)]


def test_columns_of_crosses_are_categories():
    data = "text,billing,bug,sales\nhello there,x,,\nbye now,,X,x\nno idea,,,\n"
    assert load("a.csv", data).categories == [("billing",), ("bug", "sales"), ()]


def test_nested_json_and_category_objects():
    records = [
        {
            "id": i,
            "ticket": {"subject": f"Case {text[:9]}", "body": text},
            "category": {"id": name, "href": "/"},
        }
        for i, (text, name) in enumerate(PAIRS)
    ]
    result = load("a.jsonl", as_jsonl(records))
    assert result.layout.text_columns == ["ticket.subject", "ticket.body"]
    assert result.pairs[1] == ("Case The app c\n\nThe app crashes when I open it", "bug")


def test_a_long_question_is_a_header_and_a_failed_formula_is_no_category():
    rows = [[f"Can you tell me where order {n} is?", "ab"[n % 2]] for n in range(40)]
    rows[5][1] = rows[6][1] = "#N/A"
    result = load(
        "survey.csv", as_csv([["Please tell us in your own words what went wrong", "Sorted into"], *rows])
    )
    assert len(result.documents) == 40
    assert {document.categories for document in result.documents} == {("a",), ("b",), ()}

"""Two category columns of a file, read as a group and a category."""

import io

import pytest

NESTED = [
    ("Billing", "Refund"),
    ("Billing", "Fees, late"),
    ("Billing", "Other"),
    ("Delivery", "Lost"),
    ("Delivery", "Other"),
    ("Delivery", "Slow"),
    ("Delivery", ""),
]
JOINED = {f"{group} > {name}" if name else group for group, name in NESTED}


def add(client, url, pairs, columns=("Area", "Reason"), **fields):
    rows = "".join(f'text {len(fields)} {n},{one},"{other}"\n' for n, (one, other) in enumerate(pairs * 3))
    file = io.BytesIO(f"text,Area,Reason\n{rows}".encode()), "rows.csv"
    reply = client.post(f"{url}/documents", data={"file": file, "category_column": list(columns), **fields})
    assert reply.status_code == 201, reply.text
    return set(reply.json["categories"])


@pytest.mark.parametrize("columns", [("Area", "Reason"), ("Reason", "Area")])
def test_columns_that_nest_become_groups_and_categories(client, empty, columns):
    assert add(client, empty, NESTED, columns) == JOINED


def test_the_next_file_is_read_the_same_way(client, empty):
    add(client, empty, NESTED)
    assert add(client, empty, [("Billing", "Tax")], (), header="true") == {"Billing > Tax"}


def test_columns_that_do_not_nest_stay_a_list_unless_asked(client, empty):
    crossed = [(tone, topic) for tone in ("good", "bad") for topic in ("food", "staff", "price")]
    assert add(client, empty, crossed) == {"good", "bad", "food", "staff", "price"}
    assert "good > food" in add(client, empty, crossed, grouped="true")


def test_a_second_tag_is_no_group(client, empty):
    assert add(client, empty, [("a", "b"), ("b", "c"), ("a", "d"), ("c", "")]) == set("abcd")


def test_nested_columns_can_be_read_as_a_list(client, empty):
    assert {"Billing", "Refund"} <= add(client, empty, NESTED, grouped="false")
    assert {"Billing", "Refund"} <= add(client, empty, NESTED, header="true")

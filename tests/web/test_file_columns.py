"""What a script gets when it posts a table."""

import pytest

from tests.support.calls import counts, upload


@pytest.mark.parametrize("column", ["assignee", "country"])
def test_a_lone_column_of_metadata_is_refused_until_it_is_named(client, empty, column):
    data = f"text,{column}\n" + "".join(f"where is order number {n},{'AB'[n % 2]}\n" for n in range(30))
    refused = upload(client, f"{empty}/documents", data)
    assert (refused.status_code, refused.json["options"]) == (422, ["category_columns"])
    assert f"“{column}”" in refused.json["detail"]
    assert counts(client, empty) == {}
    assert upload(client, f"{empty}/documents", data, category_column="").json["uncategorised"] == 30
    assert upload(client, f"{empty}/documents", data, category_column=column).json["categories"] == {
        "A": 15,
        "B": 15,
    }


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "sortwell"])
def test_a_category_named_like_a_formula_error_survives_export_and_import(client, empty, format):
    rows = [{"text": "no idea what this is", "category": "#N/A"}, {"text": "my bill", "category": "billing"}]
    client.post(f"{empty}/documents", json=rows)
    exported = client.get(f"{empty}/export?format={format}", follow_redirects=True).data
    client.post("/classifiers", json={"id": "copy", "algorithm": "linear"})
    upload(client, "/classifiers/copy/documents", exported, name=f"export.{format}")
    assert counts(client, "/classifiers/copy") == {"#N/A": 1, "billing": 1}

"""Several tables at once come back each as itself, and sorted documents with a list of where they were."""

import pytest
from click.testing import CliRunner

from app.cli import main
from tests.ingest.support import as_csv, as_xlsx, as_zip
from tests.sorting.conftest import C
from tests.sorting.support import ADDED, TEXTS, csv_rows, opened, parts
from tests.support.calls import upload

BILL, PARCEL, LOGIN = TEXTS[:3]
FILES = {
    "north/march.xlsx": as_xlsx(Tickets=[("Message", "Days"), (BILL, "=1+2"), (LOGIN, 1)]),
    "south/march.xlsx": as_xlsx(Post=[("No", "Text"), (7, PARCEL)]),
    "april.csv": as_csv([("text", "by"), (LOGIN, "Ann")], delimiter=";").encode(),
}


def rows(workbook, width):
    return [row[:width] for row in opened(workbook).active.values]


def check(back):
    assert list(back) == ["north/march-sorted.xlsx", "south/march-sorted.xlsx", "april-sorted.csv"]
    north, south, april = back.values()
    assert rows(north, 3)[1:] == [(BILL, "=1+2", "Billing"), (LOGIN, 1, "Account")]
    assert rows(south, 3) == [("No", "Text", "category"), (7, PARCEL, "Delivery")]
    assert csv_rows(april, ";")[0] == ["text", "by", *ADDED]
    assert csv_rows(april, ";")[1][:3] == [LOGIN, "Ann", "Account"]


def test_each_comes_back_in_its_own_format(sort):
    check(parts(sort("spring.zip", as_zip(FILES)).data))


def test_so_do_kept_files(client):
    kept = upload(client, f"{C}/files", as_zip(FILES), "spring.zip", category_column="").json
    check(parts(client.get(kept["download"]).data))


def test_they_can_come_back_as_one_table(by_api):
    back = csv_rows(by_api("spring.zip", as_zip(FILES), format="csv").data)
    assert [(row[0], row[back[0].index("category")]) for row in back[1:]] == [
        ("north/march.xlsx", "Billing"),
        ("north/march.xlsx", "Account"),
        ("south/march.xlsx", "Delivery"),
        ("april.csv", "Account"),
    ]


@pytest.mark.parametrize("fault", [b"PK\3\4 cut short", b""])
def test_an_unreadable_workbook_is_listed_and_blocks_no_other(by_api, fault):
    back = parts(by_api("spring.zip", as_zip({"may.xlsx": fault, **FILES})).data)
    [(name, _, cause, *_)] = csv_rows(back.pop("other-files.csv"))[1:]
    assert name == "may.xlsx"
    assert cause.startswith("may.xlsx is")
    check(back)


def test_the_command_writes_them_to_a_folder_and_overwrites_nothing(client, folder_url, tmp_path):
    for name in ("a.xlsx", "a.xlsm"):
        (tmp_path / name).write_bytes(FILES["south/march.xlsx"])
    arguments = ["classify", "desk", tmp_path / "a.xlsx", tmp_path / "a.xlsm", "--copy-to", tmp_path / "out"]
    result = CliRunner().invoke(main, list(map(str, arguments)), env={"SORTWELL_STORE": folder_url})
    assert result.exit_code == 0, result.output
    written = {path.name: rows(path.read_bytes(), 3)[1] for path in (tmp_path / "out").iterdir()}
    assert written == dict.fromkeys(["a-sorted.xlsx", "a-sorted (2).xlsx"], (7, PARCEL, "Delivery"))


def test_teaching_them_back_adds_only_corrections(client, by_api):
    back = parts(by_api("spring.zip", as_zip(FILES)).data)
    back["april-sorted.csv"] = back["april-sorted.csv"].replace(b"Account", b"Billing", 1)
    assert upload(client, f"{C}/documents", as_zip(back), "back.zip").json["categories"] == {"Billing": 1}


def test_a_list_says_where_each_document_came_from(client, sort):
    letters = {"2024/ann/letter.txt": BILL, "2025/letter.txt": f"{BILL}!", "=post/late.txt": PARCEL}
    returned = sort("letters.zip", as_zip(letters)).data
    back = parts(returned)
    header, *listed = csv_rows(back["_sortwell-list.csv"])
    assert header == ["came from", "sorted into"]
    assert [origin for origin, _ in listed] == ["2024/ann/letter.txt", "2025/letter.txt", "'=post/late.txt"]
    assert [back[path].decode() for _, path in listed] == list(letters.values())
    assert len(upload(client, f"{C}/classify", returned, "again.zip").json) == 3

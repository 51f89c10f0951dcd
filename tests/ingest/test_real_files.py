"""Public files, byte for byte as people saved them."""

import pytest

from app.ingest.reading import read
from app.ingest.sources import path_sources
from tests.ingest.support import whole


@pytest.mark.parametrize(
    ("name", "rows", "text", "counts"),
    [
        ("files/spam.csv", 5572, "v2", {"ham": 4825, "spam": 747}),
        ("files/sms.tsv", 5574, "Column 2", {"ham": 4827, "spam": 747}),
        ("files/test1326itemPOLARITY.csv", 1326, "Column 3", {"neutral": 508, "positive": 458}),
        ("files/magaza_yorumlari.csv", 8491, "Görüş", {"Olumlu": 4252, "Olumsuz": 4237}),
        ("files/AJGT.xlsx", 1800, "Feed", {"Positive": 900, "Negative": 900}),
        ("files/Corona_NLP_test.csv", 3797, "OriginalTweet", {"Negative": 1041, "Extremely Positive": 598}),
        ("files/2018-E-c-En-dev.txt", 886, "Tweet", {"joy": 400, "disgust": 319, "surprise": 35}),
        ("files/cooking.valid", 3000, "text", {"baking": 288, "food-safety": 244}),
        ("clinc/test.jsonl.gz", 5500, "text", {"translate": 30}),
        ("reuters/test.jsonl.gz", 3019, "text", {"earn": 1087}),
    ],
)
def test_read_with_no_option(data_folder, name, rows, text, counts):
    (reading,) = read(path_sources([data_folder / name]))
    result = whole(reading)
    assert len(result.documents) + len(result.problems) == rows
    assert (result.layout.text_columns, result.layout.doubts) == ([text], {})
    assert {category: result.counts[category] for category in counts} == counts


def test_text_that_spills_into_nameless_columns_is_whole(data_folder):
    (reading,) = read(path_sources([data_folder / "files/spam.csv"]))
    result = whole(reading)
    spilt = [(text, cells) for text, cells in zip(result.texts, result.cells, strict=True) if any(cells[2:])]
    assert len(spilt) >= 40
    assert all(cell in text for text, cells in spilt for cell in cells[1:])

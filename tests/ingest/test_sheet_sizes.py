"""The quick bound on an ODS sheet is never below its size, and spares an ordinary file the walk."""

import random

import pytest

from app.ingest import blocks
from app.ingest.archives import Archive
from app.ingest.markup import is_plain_xml
from app.ingest.sources import bytes_source
from app.ingest.workbooks import sheet_sizes
from tests.ingest.support import as_ods, load, ods_cell

NEXT_SHEET = '</table:table><table:table table:name="More">'


def random_cell(chance):
    repeated = chance.choice(["", f'table:number-columns-repeated="{chance.randint(1, 900)}"'])
    return chance.choice(
        [
            f"<table:table-cell {repeated}/>",
            f"<table:covered-table-cell {repeated}/>",
            f'<table:table-cell table:formula="of:=1" {repeated}/>',
            f'<table:table-cell {repeated} office:string-value="{"x" * 300}"/>',
            ods_cell(f'a<text:s text:c="{chance.randint(1, 5000)}"/>', repeated),
        ]
    )


def random_row(chance):
    repeated = chance.choice(["", f" table:number-rows-repeated='{chance.randint(1, 900)}'"])
    cells = "".join(random_cell(chance) for _ in range(chance.randint(0, 5)))
    return f"<table:table-row{repeated}>{cells}</table:table-row>"


@pytest.mark.parametrize("seed", range(40))
def test_the_bound_holds_wherever_a_block_ends(monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(blocks, "FIRST_BLOCK_BYTES", chance.randint(1, 300))
    monkeypatch.setattr(blocks, "BLOCK_BYTES", chance.randint(1, 300))
    sheets = ["".join(random_row(chance) for _ in range(chance.randint(1, 4))) for _ in range(2)]
    part = Archive(bytes_source("a.ods", as_ods(NEXT_SHEET.join(sheets)))).part("content.xml")
    assert is_plain_xml(part)
    for bound, size in zip(sheet_sizes._ods_bounds(part), sheet_sizes._ods_walked(part), strict=True):
        assert bound.rows >= size.rows
        assert bound.columns >= size.columns
        assert bound.characters >= size.characters


def test_the_empty_cells_that_pad_a_sheet_need_no_walk(monkeypatch):
    monkeypatch.delattr(sheet_sizes, "walk_xml")
    padding = '<table:table-cell table:number-columns-repeated="16383"/></table:table-row>'
    rows = "".join(f"<table:table-row>{ods_cell(text)}{padding}" for text in ("text", "a &gt; b", "c"))
    rows += f'<table:table-row table:number-rows-repeated="1048573">{padding}'
    assert load("a.ods", as_ods(rows + NEXT_SHEET + rows), sheet="More").texts == ["a > b", "c"]

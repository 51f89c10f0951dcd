"""Loose documents, folders and archives."""

import gzip
from email.message import EmailMessage

import pytest

from app.errors import Invalid, TooLarge, Unreadable
from app.ingest.documents.html import html_text
from app.ingest.reading import read
from app.ingest.sources import bytes_source, path_sources
from app.records import limits
from app.records.imports import ReadOptions
from tests.ingest.support import PAIRS, as_csv, as_docx, as_pdf, as_xlsx, as_zip, load, whole
from tests.support.outlook import as_compound_file


def as_mail():
    message = EmailMessage()
    message["Subject"] = "Späte Rechnung"
    message.set_content("<p>Bitte <b>zahl</b>en</p>", subtype="html", charset="latin-1")
    message.add_attachment(b"\0\1", maintype="application", subtype="pdf", filename="a.pdf")
    return bytes(message)


WORD = (
    "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>La</w:t></w:r><w:r><w:t>te</w:t><w:tab/></w:r>"
    "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del></w:p><w:p><w:r><w:t>bill</w:t></w:r></w:p>"
)
FILES = {
    "a.txt": ("Späte Rechnung".encode("utf-16"), "Späte Rechnung"),
    "a.txt.gz": (gzip.compress(b"Late bill"), "Late bill"),
    "a.md": (b"# Late\n\na|b\n-|-\n", "# Late\n\na|b\n-|-\n"),
    "a.HTML": ('<meta charset="windows-1251"><p>Счёт</p>'.encode("cp1251"), "Счёт"),
    "a.eml": (as_mail(), "Späte Rechnung\n\nBitte zahlen"),
    "a.pdf": (as_pdf("Late bill"), "Late bill"),
    "protected against changes.pdf": (as_pdf("Late bill", password=""), "Late bill"),
    "a.docx": (as_docx(WORD), "Late\t\nbill"),
}
RIGHTS = {"EncryptedPackage": b"x", "DRMEncryptedDataSpace": b"x"}
UNREADABLE = {
    "scan.pdf": (as_pdf(""), "has no text"),
    "secret.pdf": (as_pdf("Late bill", password="x"), "is encrypted"),
    "secret.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    "labelled.xlsx": (as_compound_file(RIGHTS), "sensitivity label .* without encryption"),
    "labelled.docx": (as_compound_file(RIGHTS), "sensitivity label"),
    "labelled.xls": (as_compound_file({"\tDRMContent": b"x", "Workbook": b"x"}), "sensitivity label"),
    "labelled.pdf": (as_pdf("Protected") + b"<</Subtype /MicrosoftIRMServices>>", "sensitivity label"),
    "labelled.ptxt": (b".pfile\3\0\0\0", "sensitivity label"),
    "cut.pdf": (as_pdf("Late bill")[:200], "damaged"),
    "cut.xlsx": (as_xlsx(Data=PAIRS)[:900], "damaged"),
    "cut.csv.gz": (gzip.compress(as_csv(PAIRS).encode())[:-20], "damaged"),
    "entities.docx": (as_docx("&a;", '<!DOCTYPE d [<!ENTITY a "b">]>'), "damaged"),
    "photo.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "damaged"),
    "photo.heic": (b"\0\0\0\x18ftypheic", "Export it as JPEG"),
    "program.exe": (b"MZ\x90\0\3\0\0\0" + bytes(range(256)), "not a kind of file"),
    "nothing.csv": (b"", "is empty"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_gives_its_text(name):
    data, text = FILES[name]
    assert load(name, data, category="billing").pairs == [(text, "billing")]


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_its_cause(name):
    data, cause = UNREADABLE[name]
    with pytest.raises(Unreadable, match=f"{name} .*{cause}"):
        load(name, data)


def test_among_many_files_the_others_still_go_in():
    files = {f"a/{name}": data for name, (data, _) in UNREADABLE.items()} | {"b/good.txt": b"Late bill"}
    result = load("all.zip", as_zip(files))
    assert result.pairs == [("Late bill", "b")]
    assert [problem.file for problem in result.problems] == list(files)[:-1]
    assert load("all.zip", as_zip(files), purpose="sort").texts == [""] * len(UNREADABLE) + ["Late bill"]


@pytest.mark.parametrize(
    ("paths", "categories"),
    [
        ("a/1.txt b/2.txt", "a b"),
        ("top/a/1.txt top/b/2023/2.txt top/3.txt", "a b -"),
        ("top/1.txt top/2.txt", "- -"),
        ("top/a/1.txt top/a/2.txt", "a a"),
        ("README.txt top/a/1.txt top/b/2.txt", "- a b"),
        ("top/train/a/1.txt top/test/b/2.txt", "a b"),
        ("top/train/1.txt top/test/2.txt top/unsup/3.txt", "- - unsup"),
        ("valid/1.txt invalid/2.txt", "valid invalid"),
        ("top\\a\\1 top\\b\\2", "a b"),
    ],
)
def test_the_subfolder_is_the_category(paths, categories):
    files = dict.fromkeys(paths.split(), b"some text")
    expected = [() if name == "-" else (name,) for name in categories.split()]
    assert load("all.zip", as_zip(files)).categories == expected
    (dropped,) = read([bytes_source(name, data) for name, data in files.items()])
    assert whole(dropped).categories == expected


@pytest.mark.parametrize(
    ("paths", "categories"),
    [
        ("Payroll/a.csv Leave/a.csv Training/a.csv", "Payroll Leave Training"),
        ("Payroll/a.csv Leave/a.csv Training/a.csv Testing/a.csv", "Payroll Leave Training Testing"),
        ("Payroll/a.csv Training/a.txt", "Payroll Training"),
        ("hr/Training/a.csv", "Training"),
        ("Training/a.csv test/a.csv dev/a.csv", "- - -"),
        ("data/train/a.csv", "-"),
    ],
)
def test_training_is_a_category_unless_it_is_part_of_a_data_set(paths, categories):
    readings = read([bytes_source(path, b"text\nWhen is the next course?\n") for path in paths.split()])
    assert [(*whole(each).categories[0], "-")[0] for each in readings] == categories.split()


def test_a_folder_on_disk(tmp_path):
    for name in ("a/1.txt", "b/2.txt", "b/.DS_Store", ".git/config", "__MACOSX/a/._1.txt", "a/~$lock.docx"):
        (tmp_path / "top" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "top" / name).write_text(name)
    (reading,) = read(path_sources([tmp_path / "top"]))
    assert whole(reading).cells == [["top/a/1.txt", "a/1.txt", "a"], ["top/b/2.txt", "b/2.txt", "b"]]
    with pytest.raises(Unreadable, match="missing"):
        path_sources([tmp_path / "missing"])
    with pytest.raises(Invalid, match="no file"):
        read([])


def test_tables_in_an_archive_are_readings_of_their_own():
    inner = as_zip({"b.xlsx": as_xlsx(Data=PAIRS)})
    data = as_zip({"a.csv": as_csv(PAIRS), "inner.zip": inner, "__MACOSX/._a.csv": b"\0", "x/c.txt": "hello"})
    first, second, loose = read([bytes_source("all.zip", data)])
    assert (first.name, second.name) == ("a.csv", "b.xlsx")
    assert whole(first).pairs == whole(second).pairs == PAIRS
    with next(loose.batches()).files[0].open() as file:
        assert file.read() == b"hello"


def test_names_in_an_archive_that_states_no_encoding():
    data = as_zip({"Pr##fung/1.txt": "one", "b/2.txt": "two"}).replace(b"##", "ü".encode())
    assert list(load("mac.zip", data).counts) == ["Prüfung", "b"]


def test_a_pdf_may_hold_only_so_many_instructions_for_its_size(monkeypatch):
    monkeypatch.setattr(limits, "GROWTH_BYTES", 0)
    monkeypatch.setattr(limits, "GROWTH_FACTOR", 2)
    assert load("a.pdf", as_pdf("Late bill")).texts == ["Late bill"]
    with pytest.raises(TooLarge, match="times its size"):
        load("a.pdf", as_pdf(") Tj (" * 1000))


@pytest.mark.parametrize("end", ["AT&T", "1 <", "a &amp"])
def test_html_may_end_in_text(end):
    assert html_text(f"<p>{end}") == end.removesuffix("amp")


def test_html_text():
    html = "<style>p{}</style><h1>A&nbsp;<i>ti</i>tle</h1><![if x]><script>1<2</script>one<br>two\n &lt;3"
    assert html_text(html) == "A title\none\ntwo <3"


@pytest.mark.parametrize(
    ("limit", "name", "data"),
    [
        ("FILE_BYTES", "a.csv", b"text\n" * 300),
        ("UNPACKED_BYTES", "a.csv.gz", gzip.compress(b"text\n" * 300)),
        ("UNPACKED_BYTES", "a.zip", as_zip({"a.txt": "x" * 2000})),
        ("UNPACKED_BYTES", "a.zip", as_zip({f"{i}.zip": as_zip({"a.txt": "x" * 400}) for i in range(3)})),
        ("UNPACKED_BYTES", "a.zip", as_zip({f"{i}.txt.gz": gzip.compress(b"x" * 900) for i in range(3)})),
        ("UNPACKED_BYTES", "a.xlsx", as_xlsx(Data=PAIRS)),
        ("UNPACKED_BYTES", "a.docx", as_docx(WORD * 20)),
        ("ARCHIVE_FILES", "a.zip", as_zip({f"{i}.txt": "x" for i in range(1001)})),
        ("ROWS", "a.jsonl", b'{"text": "a"}\n' * 1001),
        ("COLUMNS", "a.csv", b"a," * 1001 + b"b"),
        ("TEXT_CHARACTERS", "a.txt", b"x" * 1001),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, limit, name, data):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(TooLarge):
        load(name, data)


def test_an_overlong_text_is_one_skipped_row(monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 1000)
    result = load("a.csv", as_csv([("text", "label"), ("x " * 501, "bug"), *PAIRS]))
    assert (result.pairs, list(result.skipped)) == (PAIRS, [2])


def test_archives_nest_only_so_deep():
    data = as_zip({"a.txt": "hello"})
    for _ in range(3):
        data = as_zip({"inner.zip": data})
    assert "inside 3 other archives" in load("a.zip", data).problems[0].reason


def test_whatever_lies_in_a_categorys_folder_gets_that_category():
    files = {
        "mail/billing/1.txt": "item\tprice\npen\t3\nink\t4\npad\t5\n",
        "mail/billing/2.txt": '{"error": "declined"}',
        "mail/bug/list.csv": "text\nit crashes at once\nit freezes later\n",
        "mail/bug/own.csv": "text,label\nwhere is my parcel,delivery\nthank you all,praise\n",
    }
    readings = read([bytes_source(name, text.encode()) for name, text in files.items()])
    found = [each for reading in readings for batch in reading.batches() for each in batch.documents]
    assert [each.categories[0] for each in found] == [
        "bug",
        "bug",
        "delivery",
        "praise",
        "billing",
        "billing",
    ]
    assert found[-2].text == files["mail/billing/1.txt"]


def test_a_text_file_is_one_document_unless_it_is_said_to_hold_lines():
    source = bytes_source("pile.txt", b"Where is my card?\nHello, my PIN is blocked\n")
    for lines, count in ((False, 1), (True, 2)):
        [reading] = read([source], ReadOptions(lines=lines))
        assert len(next(reading.batches()).documents) == count

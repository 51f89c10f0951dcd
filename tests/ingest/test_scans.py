"""Scans and photos, read by the real models of the extra `ocr`."""

import io
import subprocess
import sys
import tomllib

import pypdf
import pytest
from packaging.requirements import Requirement
from PIL import Image, ImageDraw, ImageFont

from app.errors import Unreadable
from app.ingest.documents import ocr
from tests.ingest.support import FILES, as_pdf, as_picture, as_zip, load
from tests.support.serving import ROOT

BILL, PARCEL = "I was charged twice in March.", "My parcel has not arrived."
ORIENTATION = 0x0112


def page(*lines, mode="RGB", paper="white"):
    picture = Image.new(mode, (520, 140), paper)
    ImageDraw.Draw(picture).text((20, 20), "\n".join(lines), "black", ImageFont.load_default(28), spacing=16)
    return picture


def sideways_photo():
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    tilted = page(BILL, PARCEL, paper="tan").rotate(2, Image.Resampling.BICUBIC, fillcolor="tan")
    return as_picture([tilted.rotate(90, expand=True)], "JPEG", exif=exif)


def joined(*files, stamp=None):
    writer, out = pypdf.PdfWriter(), io.BytesIO()
    for file in files:
        writer.append(io.BytesIO(file))
    if stamp:
        writer.pages[0].merge_page(pypdf.PdfReader(io.BytesIO(as_pdf(stamp))).pages[0])
    writer.write(out)
    return out.getvalue()


SCANS = {
    "scan.pdf": lambda: as_picture([page(BILL), page(), page(PARCEL)], "PDF"),
    "stamped.pdf": lambda: joined(as_picture([page(BILL, PARCEL)], "PDF"), stamp="1"),
    "with a cover.pdf": lambda: joined(as_pdf(BILL), as_picture([page(PARCEL)], "PDF")),
    "photo.jpg": sideways_photo,
    "fax.tiff": lambda: as_picture(
        [page(BILL, mode="1"), page(PARCEL, mode="1")], "TIFF", compression="group4"
    ),
    "on nothing.png": lambda: as_picture([page(BILL, PARCEL, mode="RGBA", paper=(0, 0, 0, 0))], "PNG"),
    "no suffix": lambda: as_picture([page(BILL, PARCEL)], "WEBP"),
}


@pytest.mark.parametrize("name", SCANS)
def test_it_is_read(name):
    assert load(name, SCANS[name]()).texts == [f"{BILL}\n{PARCEL}"]


def test_scans_go_in_with_other_documents():
    files = {
        "billing/a.png": as_picture([page(BILL)], "PNG"),
        "post/a.txt": PARCEL,
        "post/b.png": as_picture([page()], "PNG"),
    }
    result = load("letters.zip", as_zip(files))
    assert result.pairs == [(BILL, "billing"), (PARCEL, "post")]
    assert "b.png has no text that can be recognised" in result.skipped[3]


def test_a_picture_among_pages_of_text_is_passed_over():
    data = joined(as_pdf("One"), as_picture([page(BILL)], "PDF"), as_pdf("Two"))
    assert load("a.pdf", data).texts[0].split() == ["One", "Two"]


def test_an_unknown_script_is_named():
    with pytest.raises(Unreadable, match="in a script that Sortwell cannot recognise"):
        load("a.png", (FILES / "letter-in-russian.png").read_bytes())


@pytest.mark.parametrize("name", ["scan.pdf", "stamped.pdf", "photo.jpg"])
def test_without_the_extra_the_message_names_it(monkeypatch, name):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(Unreadable, match=rf'{name} has no text.*pip install "\.\[ocr\]"'):
        load(name, SCANS[name]())
    assert load("a.pdf", SCANS["with a cover.pdf"]()).texts == [BILL]


def test_the_default_install_has_none_of_it():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["ocr"]
    pins = (ROOT / "requirements.txt").read_text()
    assert [each for each in extra if f"\n{Requirement(each).name}==" in pins] == []
    assert ocr.is_installed()


THIN = """
import resource, socket, sys
from pathlib import Path
from app.ingest.reading import read
from app.ingest.sources import path_sources

socket.socket.connect = socket.getaddrinfo = None
resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
[reading] = read(path_sources(map(Path, sys.argv[1:])))
print([document.text for batch in reading.batches() for document in batch.documents])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are set as Linux sets them.")
def test_it_needs_no_network_and_odd_shapes_stay_within_the_caps(tmp_path):
    pictures = [Image.effect_noise(size, 80) for size in ((1, 30_000), (35, 2000), (2000, 3))] + [page(BILL)]
    for number, picture in enumerate(pictures):
        picture.save(tmp_path / f"{number}.png")
    assert BILL in subprocess.check_output([sys.executable, "-c", THIN, tmp_path], cwd=ROOT, text=True)

"""Independent readers of sorted files."""

import csv
import io
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl

from tests.support.missing import missing, skip_if_quick

FILES = Path(__file__).with_name("files")
ADDED = ["category", "likelihood", "verdict", "sortwell_guess", "sortwell_classifier"]
TEXTS = [
    "You billed my credit card two times for one order",
    "Where is my parcel? The courier never came",
    "I cannot log in, my password does not work",
    "The order and the app",
]


def opened(data):
    return openpyxl.load_workbook(io.BytesIO(data))


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def csv_rows(data, delimiter=",", encoding="utf-8-sig"):
    return list(csv.reader(io.StringIO(data.decode(encoding), newline=""), delimiter=delimiter))


def resaved(folder, name, data, format, *options):
    """The file as LibreOffice saves it. `format` is an extension, and then any settings for it."""
    (folder / name).write_bytes(data)
    _soffice(folder, *options, "--convert-to", format, "--outdir", "saved", name)
    return (folder / "saved" / name).with_suffix(f".{format.partition(':')[0]}").read_bytes()


def sorted_and_filtered(folder, workbooks, category):
    """The workbooks by their names, after LibreOffice has sorted them by text and filtered one category."""
    for name, data in workbooks.items():
        (folder / f"{name}.xlsx").write_bytes(data)
    _soffice(folder, "--terminate_after_init")  # which makes the profile
    module = '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1">'
    code = escape((FILES / "sort_and_filter.bas").read_text())
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(f"{module}{code}</script:module>")
    _soffice(folder, f'macro:///Standard.Module1.Main("{folder.as_uri()}","{category}")')
    error = (folder / "error.txt").read_text()
    assert not error, error
    return {name: (folder / "saved" / f"{name}.xlsx").read_bytes() for name in workbooks}


def _soffice(folder, *arguments):
    skip_if_quick("LibreOffice")
    if not shutil.which("soffice"):
        missing("LibreOffice")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=240)

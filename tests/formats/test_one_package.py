"""Only `app/formats` knows of earlier formats."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
EARLIER = re.compile(
    r"formats?[ _-]?(==|!=|is|of)? ?[12]\b|format_[12]|(release|version|sortwell) 0\.[12]\b", re.IGNORECASE
)


def naming_earlier_formats(*folders):
    files = (
        path
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".html", ".js") and not path.name.endswith(".min.js")
    )
    return {path for path in files if EARLIER.search(" ".join(path.read_text().split()))}


def test_no_other_code_names_an_earlier_format():
    inside = naming_earlier_formats("app/formats")
    assert inside
    assert naming_earlier_formats("app", "templates", "static") == inside

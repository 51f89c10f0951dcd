"""Whatever config.yaml or an XML body holds, reading it ends in a result or a clear error."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from app.config_file import read_config_file
from app.errors import Invalid
from app.web.sortdc_xml import parse_xml

YAML = """webservice: {host: localhost, port: 80}
classifiers:
  a: &a
    lang: english
    ngrams_words: [1, 2]
    stopwords_file: false
    database: {dbms: mysql, dbname: d, username: me, password: "secret"}
  b: {<<: *a}
"""
XML = (
    '<document id="a"><category id="b"/><text>hi</text><tokens><token count="2">a</token></tokens></document>'
)
PIECES = [*"\"'\n\\ []{}:<>&*!?-#\0é", "9" * 5000, "!!set ", "*a", "\\ud800", "\\U99999999", "&#0;", "<a/>"]


@st.composite
def changed(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 6)) :]
    return text


@settings(max_examples=200)
@given(changed(YAML))
def test_any_config_file(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "changed.yaml"
    path.write_text(text, "utf-8")
    with suppress(Invalid):
        assert all(id for id, _, _ in read_config_file(str(path)).classifiers)


@settings(max_examples=200)
@given(changed(XML), st.sampled_from([None, "utf-8", "utf-7", "utf-16", "hex", "punycode"]))
def test_any_xml(text, charset):
    with suppress(Invalid):
        assert json.dumps(parse_xml(text.encode(), charset), ensure_ascii=False).encode().startswith(b"{")

"""The text that a reader of an HTML page sees."""

import re
from html.parser import HTMLParser

from ...errors import TooLarge

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg"})
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s samp small span strike strong "  # noqa: SIM905
    "sub sup time tt u var wbr".split()
)
# The parser takes half a kilobyte of memory for each attribute of a tag.
_ATTRIBUTES = 10_000
_SHORT_PAGE = 200_000
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=++\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_TAG = re.compile(rf"<[a-zA-Z](?:{_ATTRIBUTE}){{0,{_ATTRIBUTES}}}+({_ATTRIBUTE})?")


def html_text(html: str) -> str:
    """One line a block, with single spaces."""
    if len(html) > _SHORT_PAGE and any(tag[1] for tag in _TAG.finditer(html)):
        raise TooLarge(f"The HTML has a tag with more than {_ATTRIBUTES:,} attributes. Send its plain text.")
    parser = _TextParser()
    # Older Pythons raise on a marked section of a kind that they do not know. Browsers take it for a comment.
    html = re.sub(r"<!\[(?!CDATA\[)", "<!_", html)
    # The space ends the last text. Browsers drop an unfinished tag, on which `close` takes quadratic time.
    parser.feed(html + " ")
    lines = (" ".join(line.split()) for line in "".join(parser.pieces).split("\n"))
    return "\n".join(filter(None, lines))


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(data.replace("\n", " "))

    def _pass(self, tag: str, step: int) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen + step)
        elif tag not in _INLINE:
            self.pieces.append("\n")

"""The text that a reader of an HTML page sees."""

import re
from html.parser import HTMLParser

from ...errors import TooLarge

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg"})
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s samp small span strike strong "  # noqa: SIM905
    "sub sup time tt u var wbr".split()
)
# A text that only speaks of a tag, as "my <div> is too wide" does, does not close it.
_MARKUP = re.compile(
    r"<(?:br\s*+/?|/(?:html|body|div|p|span|a|b|i|u|em|strong|font|li|ul|ol|td|table|h[1-6]|blockquote|pre))>",
    re.IGNORECASE,
)
_OPENS_A_PAGE = re.compile(r"\s*+<(?:!doctype|html|head|meta|body|div|p|table|[uo]l|h\d|blockquote)\b", re.I)
# The parser takes half a kilobyte of memory for each attribute of a tag.
_ATTRIBUTES = 10_000
_SHORT_PAGE = 200_000
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=++\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_TAG = re.compile(rf"<[a-zA-Z](?:{_ATTRIBUTE}){{0,{_ATTRIBUTES}}}+({_ATTRIBUTE})?")


def without_markup(text: str) -> str:
    """The text of a cell that may hold HTML. One with only a link or some bold words keeps its lines."""
    if "<" not in text or not _MARKUP.search(text):
        return text
    if _OPENS_A_PAGE.match(text):
        return html_text(text)
    # Backticks mark code in Markdown, where tags are what the writer speaks of.
    return text if "`" in text else html_text(text.replace("\n", "<br>"))


def html_text(html: str) -> str:
    """One line a block, with single spaces. The lines of a quote start with >, as in plain mail."""
    if len(html) > _SHORT_PAGE and any(tag[1] for tag in _TAG.finditer(html)):
        raise TooLarge(f"The HTML has a tag with more than {_ATTRIBUTES:,} attributes. Send its plain text.")
    parser = _TextParser()
    # Older Pythons raise on a marked section of a kind that they do not know. Browsers take it for a comment.
    html = re.sub(r"<!\[(?!CDATA\[)", "<!_", html)
    # The space ends the last text. Browsers drop an unfinished tag, on which `close` takes quadratic time.
    parser.feed(html + " ")
    lines = (" ".join(line.split()) for line in "".join(parser.pieces).split("\n"))
    return "\n".join(line for line in lines if line not in ("", ">"))


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = self._quotes = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if "@" in tag or tag in ("http:", "https:"):  # an address in angle brackets is no tag
            self.handle_data(self.get_starttag_text() or "")
        else:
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
            self._quotes = max(0, self._quotes + step * (tag == "blockquote"))
            self.pieces.append("\n> " if self._quotes else "\n")

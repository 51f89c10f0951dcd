"""The part of a mail that its sender wrote: no quoted messages, signature or disclaimer.

Reply parsers such as quotequail give new strings, and parse every text. Evidence needs the places of the
words, and most texts are no mail. So here the rest is blanked, and only lines that could matter are read.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum

from . import mail_phrases as phrases
from .signatures import has_sign_off, without_signature

_SHORTEST_FLATTENED = 60  # characters of a mail that has lost its line breaks
_LONGEST_MAIL = 1_000_000  # characters; searching a text makes several copies of it
_LONGEST_ATTRIBUTION = 300  # characters of "On 4 March, Jan wrote:"
_OWN_TOPIC_WORDS = 5  # a shorter reply, such as "Any news?", is about its subject
_DECORATION = " \t\xa0-_#=*"

# The patterns start with a line break, not with ^, as a search then leaps from line to line.
_QUOTE = re.compile(r"\n[ \t]*+>.*(?:\n[ \t]*+>.*)*+")
_QUOTE_MARKS = re.compile(r"\n[ \t]*+>[ \t>]*+")
_MAY_OPEN_MESSAGE = re.compile(
    r"\n[ \t]*+(?:[-#=*]{2}.*|[^\n:：]{1,16}+[:：].*|.*+(?<=[:：])|.*+(?<=[:：] ))"
)
_FIELD = re.compile(r"\s*+\**+([^\n:：*]{1,20})[:：]\**+(.*)")
_MORE_ADDRESSES = re.compile(r"\n(?=.*@).*[>;,][ \t]*(?=\n)")
_DATE_OPENING = r"(?:On|Am|Le|El|Il|Op|Em|Den|W dniu) [^\d\n]{0,22}\d"
_DATED = re.compile(rf"\s*{_DATE_OPENING}")
_DATE_OR_ADDRESS = re.compile(r"\d{4}|\d[:./]\d\d?|\w@\w")
_LOST_BREAK = re.compile(
    rf" (?:(?<=[^\W\d][.!?] )(?![a-z\d])|(?<=-- )(?![A-Z]\w+ [Mm]ess|[UW]\w+ Nach)|(?<=>: )|(?<=wrote: )"
    rf"|(?=--+ ?[A-Z]|>|{_DATE_OPENING}|[A-Z]\w+ ?: |\w+ [Rr]egards))"
)
_FLATTENED_SIGNS = frozenset({*phrases.SENDER_FIELDS, *phrases.WROTE, "tel", "phone"})
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_]+")


class Quotes(Enum):
    """What a model does with all that the sender of a mail did not write."""

    READ = "read"
    DROP = "drop"  # the examples are mail, so any text is taken for mail
    DROP_IF_MAIL = "drop_if_mail"
    DROP_IF_ADDRESSED = "drop_if_addressed"  # the same for long texts, which are slow to search

    def readable(self, texts: Sequence[str]) -> Sequence[str]:
        if self is Quotes.READ:
            return texts
        if self is Quotes.DROP:
            return list(map(own_words, texts))
        return [
            own_words_of_mail(text) if self is Quotes.DROP_IF_MAIL or "@" in text else text for text in texts
        ]


def own_words_of_mail(text: str) -> str:
    """Other texts have lines that start with > too, or end in a name and a title."""
    own = own_words(text)
    return own if own == text or _is_mail(_lines(text)) else text


def own_words(text: str) -> str:
    """The text with all else blanked or cut off its end, so that each word that is left keeps its place.

    A forward with nothing above it is read by what it forwards. Where nothing would be left, or the text is
    no mail, it comes back as it is.
    """
    if not (lines := _lines(text)):
        return text
    read = _first_message(_without_quotes(lines))
    if read is None:  # Apple Mail marks what it forwards as a quote
        read = _first_message(_QUOTE_MARKS.sub(lambda marks: _blank(marks[0]), lines))
    if read is None or (read := read.rstrip()) == lines.rstrip():
        return text
    return _without_old_subject(read, _subject_end(lines, phrases.REPLY_PREFIXES))[1:]


def _lines(text: str) -> str:
    """With a line break before each line. Nothing for a text that cannot be mail."""
    if len(text) > _LONGEST_MAIL:
        return ""
    if "\n" in text:
        return "\n" + text.replace("\r", " ")
    is_flattened = len(text) >= _SHORTEST_FLATTENED and _may_be_flattened(text)
    return "\n" + _LOST_BREAK.sub("\n", text) if is_flattened else ""


def _is_mail(lines: str) -> bool:
    """Whether it has a reply's subject, a header, a line that says who wrote a quote, or a sign-off."""
    quote = _QUOTE.search(lines)
    above = lines[: quote.start()].rstrip() if quote else ""
    return bool(
        _subject_end(lines, phrases.REPLY_PREFIXES | phrases.FORWARD_PREFIXES)
        or next(_headers(lines))[1]
        or _attribution_start(above, len(above), above_quote=True) is not None
        or (quote is not None and _opens_with_attribution(quote[0]))
        or has_sign_off(_without_quotes(lines))
    )


def _opens_with_attribution(quote: str) -> bool:
    """Apple Mail puts the line that says who wrote a quote inside it."""
    first = "\n" + quote.lstrip("\n\t >").partition("\n")[0]
    return _attribution_start(first, len(first), above_quote=False) is not None


def _may_be_flattened(line: str) -> bool:
    """Some helpdesks export a mail as one line."""
    if "@" in line or "---" in line:
        return True
    return ":" in line and any(
        part[-20:].rstrip().rpartition(" ")[2].lower() in _FLATTENED_SIGNS for part in line.split(":")[:-1]
    )


def _without_quotes(lines: str) -> str:
    """Lines marked with > go, and so does the line that says who wrote them. Answers between them stay."""
    pieces, done = [], 0
    for quote in _QUOTE.finditer(lines):
        above = lines[done : quote.start()].rstrip()
        start = _attribution_start(above, len(above), above_quote=True)
        kept = above[:start]
        pieces += [kept, _blank(lines[done + len(kept) : quote.end()])]
        done = quote.end()
    return "".join(pieces) + lines[done:]


def _first_message(lines: str) -> str | None:
    """Everything down to the end of the first message that says something, less signatures and headers."""
    pieces, done = [], 0
    for start, header in _headers(lines):
        message = without_signature(lines[done:start])
        pieces.append(message)
        if _says_something(message):
            return "".join(pieces)
        pieces.append(header)
        done = start + len(header)
    return None


def _headers(lines: str) -> Iterator[tuple[int, str]]:
    """Where each earlier message's header starts, and that header with all but its subject blanked.

    The text's end counts as a last, empty header.
    """
    done = searched = 0
    while line := _MAY_OPEN_MESSAGE.search(lines, searched):
        start, end = line.span()
        if line[0].strip(_DECORATION + "\n:").lower() in phrases.BANNERS:
            header = _blank(line[0])
        elif fields := _header_fields(lines, start):
            header = fields
        elif (opening := _attribution_start(lines, end, above_quote=False)) is not None:
            start = max(opening, done)
            header = _blank(lines[start:end])
        else:
            searched = end
            continue
        yield start, header
        done = searched = start + len(header)
    yield len(lines), ""


def _header_fields(lines: str, start: int) -> str:
    """The run of lines such as "From: …" that starts here, if it is a mail's and not, say, a journey's."""
    names: set[str] = set()
    pieces, end = [], start
    while (name := _field_name(lines, end)) and (field := _FIELD.match(lines, end)):
        if name in names:
            break
        names.add(name)
        kept = field[2] if name in phrases.SUBJECT_FIELDS | phrases.TOPIC_FIELDS else ""
        stop = field.end()
        if not kept and (wrapped := _MORE_ADDRESSES.match(lines, stop)) and not _field_name(lines, stop):
            stop = wrapped.end()
        pieces += [_blank(lines[end : stop - len(kept)]), kept]
        end = stop
    if len(names) < 2 or names.isdisjoint(phrases.SENDER_FIELDS):
        return ""
    of_mail = "@" in lines[start:end] or names & phrases.SENT_FIELDS or names & phrases.SUBJECT_FIELDS
    return "".join(pieces) if of_mail else ""


def _field_name(lines: str, start: int) -> str:
    """That of the header field on the next line, if it is one."""
    name = field[1].strip().lower() if (field := _FIELD.match(lines, start)) else ""
    return name if name in phrases.FIELDS or name.startswith(phrases.FIELD_FAMILIES) else ""


def _attribution_start(lines: str, end: int, *, above_quote: bool) -> int | None:
    """Where the "On 4 March, Jan wrote:" that ends at `end` starts. Gmail wraps it over two lines."""
    reach = max(0, end - _LONGEST_ATTRIBUTION)
    start = lines.rfind("\n", reach, end)
    line = lines[start:end].rstrip(_DECORATION) if start >= 0 else ""
    if not line.endswith((":", "：", "wrote")):
        return None
    if not (line.endswith(">:") or any(verb in line.lower() for verb in phrases.WROTE)):
        return None
    above = lines.rfind("\n", reach, start)
    if above >= 0 and not _DATED.match(line) and re.match(_DATE_OPENING, lines[above + 1 : start]):
        start = above
    return start if above_quote or _DATE_OR_ADDRESS.search(lines, start, end) else None


def _says_something(message: str) -> bool:
    """Whether there is more than a subject such as "Fwd: …" and a note such as "FYI"."""
    body = _subject_end(message, phrases.REPLY_PREFIXES) or _subject_end(message, phrases.FORWARD_PREFIXES)
    return any(word[0].lower() not in phrases.COVERING_WORDS for word in _WORD.finditer(message, body))


def _without_old_subject(read: str, body: int) -> str:
    """A first line such as "Re: …", which ends at `body`, was written for the earlier message."""
    if body and len(_WORD.findall(read[body:].lstrip()[:200])) >= _OWN_TOPIC_WORDS:
        return _blank(read[:body]) + read[body:]
    return read


def _subject_end(message: str, prefixes: frozenset[str]) -> int:
    """Where the first line ends, if it starts with one of these and a colon. Otherwise 0."""
    first = _FIELD.match(message)
    return first.end() if first and first[1].strip().lower() in prefixes else 0


def _blank(lines: str) -> str:
    return "\n".join(" " * len(line) for line in lines.split("\n"))

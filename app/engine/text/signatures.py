"""Finds where a message's own words end, and its signature or disclaimer begins."""

import re

from .mail_phrases import CLOSINGS, DISCLAIMER_OPENINGS, DISCLAIMER_WORDS, SIGN_OFFS, TAGLINES

_LAST_LINES = 60  # more than a signature and a disclaimer in two languages take
_DISCLAIMER_LINES = 8  # in which its key words must come
_WRAPPED = 50  # characters that a line has at least, if it goes on in the next
_CARD_LINES = 12  # at most, of a name with a title, a firm and numbers under it
_NAME_WORDS = 4  # at most; more would take a short sentence for a name
_DECORATION = " \t\xa0*_#=[("
# Nearly every line can be passed over by its first five characters, or two for the shortest phrases.
_STARTS = {
    phrase[: 5 if len(phrase) >= 5 else 2]
    for phrase in (*SIGN_OFFS, *CLOSINGS, *TAGLINES, *DISCLAIMER_OPENINGS, "--")
}
_CLOSINGS = frozenset(CLOSINGS)
_PAUSE = re.compile("[,.!，。！、]")
_POSTSCRIPT = re.compile(r"\s*p\.?\s?s\b", re.IGNORECASE)
_CONTACT = re.compile(
    r"\w@\w|www\.|https?://|\+\d\d?[ (.-]|\d{3}\)?[ .-]\d{3,4}[ .-]\d{3}|\b0\d{2,4}[ /-]\d{3}"
    r"|\b(?:Tel|Phone|Mobile?|Fax|Ltd|Inc|LLC|LLP|[Pp]lc|GmbH)\b| \| "
    r"|\b(?:Manager|Director|Head of|Officer|Engineer|Assistant|Consultant|Specialist|Analyst|Founder|CEO)\b"
)


def without_signature(message: str) -> str:
    """A postscript stays where it stood, after blanks."""
    lines = message.rstrip().rsplit("\n", _LAST_LINES)
    said = list(filter(str.strip, lines))
    end = _card_start(said, _sign_off_start(said))
    if end == len(said):
        return message
    first = [number for number, line in enumerate(lines) if line.strip()][end]
    rest = [line if _POSTSCRIPT.match(line) else " " * len(line) for line in lines[first:]]
    return "\n".join(lines[:first] + rest).ljust(len(message))


def has_sign_off(message: str) -> bool:
    """Such as "Kind regards", "Sent from my phone" or a disclaimer. A name and a title are not enough."""
    said = list(filter(str.strip, message.rstrip().rsplit("\n", _LAST_LINES)))
    return _sign_off_start(said) < len(said)


def _sign_off_start(lines: list[str]) -> int:
    starts = (line.lstrip(_DECORATION)[:5].lower() for line in lines)
    likely = (at for at, start in enumerate(starts) if start in _STARTS or start[:2] in _STARTS)
    return next((at for at in likely if _starts_signature(lines, at)), len(lines))


def _starts_signature(lines: list[str], at: int) -> bool:
    line = lines[at].strip(_DECORATION)
    return line == "--" or _is_sign_off(line, lines[at + 1 : at + 2]) or _is_disclaimer(line, lines, at)


def _is_sign_off(line: str, following: list[str]) -> bool:
    small = line.lower()
    if small.startswith(SIGN_OFFS):
        return True
    if small.startswith(TAGLINES):
        return len(line.split()) <= 2 * _NAME_WORDS and not any(map(_is_sentence, following))
    closing, *name = _PAUSE.split(line, 1)
    signed = "".join(name).strip(" !.")
    if closing.strip().lower() not in _CLOSINGS or (signed and not _is_name(signed)):
        return False
    below = "".join(following)
    return not _is_sentence(below) and (line.endswith(",") or len(below.split()) <= 2 or _is_name(below))


def _is_disclaimer(line: str, lines: list[str], at: int) -> bool:
    if not line.lower().startswith(DISCLAIMER_OPENINGS):
        return False
    block = " ".join(lines[at : at + _DISCLAIMER_LINES])[:1000].lower()
    # A whole sentence needs such a word of its own, as it may be the message, just above a disclaimer.
    heading, wrapped = (
        len(line.split()) <= 2 or line.isupper(),
        len(line) > _WRAPPED and line[-1] not in ".?!",
    )
    opens = heading or wrapped or any(word in line.lower() for word in DISCLAIMER_WORDS)
    return opens and sum(word in block for word in DISCLAIMER_WORDS) >= 2


def _card_start(lines: list[str], end: int) -> int:
    """Where a name with a title, firm or number under it starts, if the lines before `end` close with one."""
    start = end
    has_contact = False
    for at in range(end - 1, max(0, end - _CARD_LINES), -1):
        if _is_sentence(lines[at]):
            break
        has_contact = has_contact or bool(_CONTACT.search(lines[at], 0, 200))
        if has_contact and _is_name(lines[at]) and (at < end - 1 or "|" in lines[at]):
            start = at
    return start


def _is_name(line: str) -> bool:
    """Whether the line starts with a person's name, as "Ann Lee" and "Ann Lee | Sales" do."""
    words = re.split("[,|·•–]| - ", line[:100], maxsplit=1)[0].strip(_DECORATION + "-").split()
    ends = (words[0], words[-1]) if 0 < len(words) <= _NAME_WORDS else ()
    return bool(ends) and all(word[0].isalpha() and not word[0].islower() for word in ends)


def _is_sentence(line: str) -> bool:
    line = line.rstrip()
    if line.endswith(("?", "。", "？", "！")):
        return True
    small = sum(word.isalpha() and word.islower() for word in line[:200].split())
    return small >= (2 if line.endswith((".", "!")) else 4)

"""Rules: “if it contains this, it is that”."""

import re

from msgspec import Struct

from ..errors import Invalid
from . import limits
from .chunks import single_spaced
from .documents import check_name
from .unicode import normalise

# Accents, the vowel points of Hebrew and Arabic, and characters that cannot be seen.
_IGNORED = re.compile(
    "[\u0300-\u036f\u05b0-\u05bd\u0640\u064b-\u0652\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]"
)
# Letters whose accent Unicode does not take apart, and curly quotes.
_PLAIN = str.maketrans("øłđħı’‘“”", "oldhi''\"\"")


class NewRule(Struct, frozen=True, omit_defaults=True):
    """A rule as it is typed and exported, with the name of its category."""

    contains: str
    category: str
    field: str | None = None  # where to look, if not in the text


class Rule(NewRule, frozen=True, kw_only=True):
    """A stored rule, whose `category` is an identity."""

    id: str
    number: int  # higher for a newer rule
    doubted: bool = False  # the examples often contradict it


def fold(text: str) -> str:
    """The text as rules see it: no capitals, no accents, and single spaces."""
    return single_spaced(text, _plainly_spelt)


def _plainly_spelt(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", normalise("NFKD", text).casefold()).translate(_PLAIN)
    return normalise("NFC", bare)


def check_rule(rule: NewRule) -> None:
    if len(rule.contains) > limits.RULE_CHARACTERS:
        raise Invalid(
            f"The rule “{rule.contains[:40]}…” is too long. Use at most {limits.RULE_CHARACTERS} characters."
        )
    if not fold(rule.contains):
        raise Invalid("The rule is blank, and would match everything. Say what a text must contain.")
    if rule.field is not None:
        check_name(rule.field, "field's name")

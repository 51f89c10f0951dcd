"""Documents, and the rules for when two names or two texts are the same."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Annotated, Any, Protocol

from msgspec import Meta, Struct

from ..errors import Invalid
from .chunks import single_spaced
from .limits import NAME_CHARACTERS
from .tones import Tones
from .unicode import normalise

Tokens = dict[str, int]

# A label is what a person has said of a document: its categories, NONE, or nothing yet.
Label = tuple[str, ...]
NONE: Label = ("",)  # “none of these”. No category has a blank name or identity
NONE_NAME = "(none)"  # how that is spelled wherever a category is typed

_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"


class Details(Struct, gc=False, kw_only=True, omit_defaults=True):
    """What else is known of a document. Exports, imports and undo carry whatever is declared here."""

    none: bool = False  # it is an example of “none of my categories”
    fields: dict[str, str] | None = None
    repeats: Annotated[int, Meta(ge=1, le=10**9)] = 1  # how many identical rows it stands for
    checked: bool = False  # a person has confirmed or corrected its categories
    labeller: str = ""  # who did so
    origins: tuple[int, ...] = ()  # the content keys of other rows that it stands for
    sampled: bool = False  # a spot check drew it at random
    confirmed: bool = False  # a model doubted its label, and a person stood by it
    # The rows that were posted with it singly, or under its id. Null: see `Stored.is_loose`.
    posted: Annotated[int, Meta(ge=0, le=10**9)] | None = None
    former_keys: tuple[int, ...] = ()  # of its text before it was edited, by which rows still name it
    unconsidered: tuple[str, ...] = ()  # categories that came after its label, and before it was exported
    tones: Tones | None = None  # those that a person gave its categories


class Document(Details, kw_only=False):
    """A text with its categories. `tokens` are SortDC's ready-made counts, which add to the text's own."""

    text: str
    categories: tuple[str, ...] = ()
    id: str | None = None
    tokens: Tokens | None = None

    @property
    def label(self) -> Label:
        return self.categories or (NONE if self.none else ())


def label_fields(label: Label) -> dict[str, Any]:
    """The fields in which a stored document holds a label."""
    return {"category_ids": () if label == NONE else label, "none": label == NONE, "unconsidered": ()}


_details = attrgetter(*Details.__struct_fields__)
_NO_DETAILS = _details(Details())


def details_of(document: object) -> dict[str, Any]:
    """The details of a given or stored document that differ from the defaults."""
    if (values := _details(document)) == _NO_DETAILS:
        return {}
    named = zip(Details.__struct_fields__, values, _NO_DETAILS, strict=True)
    return {name: value for name, value, default in named if value != default}


class _HasTokens(Protocol):
    tokens: Tokens | None


def ready_tokens(documents: Sequence[_HasTokens]) -> list[Tokens | None] | None:
    """Each document's ready-made tokens, or None if no document has any."""
    tokens = [document.tokens for document in documents]
    return tokens if any(tokens) else None


def normal_form(text: str) -> str:
    return normalise("NFKC", text)


def tidy(text: str) -> str:
    """The text in one Unicode normal form, with single spaces and none at the ends."""
    return single_spaced(text, normal_form)


def category_key(name: str) -> str:
    """What `Spam`, `spam ` and ` SPAM` have in common."""
    return tidy(name).casefold()


def check_name(name: str, what: str) -> None:
    if not name.strip().strip(_INVISIBLE).strip():
        raise Invalid(f"The {what} is blank. Give it a name.")
    if len(name) > NAME_CHARACTERS:
        raise Invalid(f"The {what} “{name[:40]}…” is too long. Use at most {NAME_CHARACTERS} characters.")

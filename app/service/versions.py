"""The version of a document that a person was shown, so that their write does not undo someone else's."""

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import Invalid, Stale
from ..records.documents import Document
from ..records.taxonomy import Taxonomy
from ..repository.fingerprints import content_key, text_keys
from ..repository.segments import Stored

_QUOTED_CHARACTERS = 300


class Version(NamedTuple):
    """Digests of a document's text and of its categories."""

    text: int
    label: int

    def __str__(self) -> str:
        return f"{self.text:x}-{self.label:x}"


def version_of(text: str, category_ids: Iterable[str]) -> Version:
    return Version(text_keys([text])[0], content_key(0, tuple(category_ids)))


def parse_version(given: str) -> Version:
    try:
        text, label = given.split("-")
        return Version(int(text, 16), int(label, 16))
    except ValueError:
        raise Invalid("The version is not one that Sortwell gave out. Send the document's ETag.") from None


def unconflicting(
    stored: Stored,
    shown: Version,
    content: Document | None,
    label: tuple[str, ...] | None,
    taxonomy: Taxonomy,
) -> tuple[Document | None, tuple[str, ...] | None]:
    """What to write. A part that only someone else has changed is left out, so that both changes stand."""
    now = version_of(stored.text, stored.label)
    sent = version_of(content.text if content else stored.text, stored.label if label is None else label)
    text_clashes, label_clashes = (len({*versions}) == 3 for versions in zip(shown, now, sent, strict=True))
    if not text_clashes and not label_clashes:
        return (
            None if sent.text == shown.text != now.text else content,
            None if sent.label == shown.label != now.label else label,
        )
    names = taxonomy.spelled(stored.label)
    theirs = [
        *([f"its text to “{stored.text[:_QUOTED_CHARACTERS]}”"] if text_clashes else []),
        *([f"its category to “{', '.join(names) or 'no category'}”"] if label_clashes else []),
    ]
    raise Stale(
        f"Meanwhile, someone has changed {' and '.join(theirs)}. Nothing was saved. "
        "Save again to replace that with yours, or reload to keep it.",
        stored={"text": stored.text, "categories": names},
        sent={"text": content and content.text, "categories": label and taxonomy.spelled(label)},
        # To send with the next try. It accepts only the changes that this message has named.
        version=str(
            Version(now.text if text_clashes else shown.text, now.label if label_clashes else shown.label)
        ),
    )

"""The version of a document that a person was shown, so that their write does not undo someone else's."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from ..errors import Invalid, Stale
from ..records.documents import Document, Label
from ..records.fields import Fields, field_key
from ..records.taxonomy import Taxonomy
from ..records.tones import Tones
from ..repository.fingerprints import content_key, fields_key, id_key, text_keys
from ..repository.segments import Stored

_QUOTED_CHARACTERS = 300
_TEXT, _LABEL, _TONES = "text", "label", "tones"


class Version(Struct, frozen=True):
    """A digest of each part of a document that can change by itself: its text, its label and each field."""

    parts: dict[str, int]

    def __str__(self) -> str:
        fields = sorted(self.parts.keys() - {_TEXT, _LABEL})
        digests = (f"{part}.{self.parts[part]:x}" for part in fields)
        return "-".join([f"{self.parts[_TEXT]:x}", f"{self.parts[_LABEL]:x}", *digests])


class Edit(NamedTuple):
    """What to write. None leaves that as it is."""

    content: Document | None
    label: Label | None
    fields: Fields | None


def version_of(
    text: str, category_ids: Iterable[str], fields: Fields | None, tones: Tones | None = None
) -> Version:
    parts = {_part(name): fields_key({name: value}) for name, value in (fields or {}).items()}
    parts |= {_TONES: fields_key(dict(tones))} if tones else {}
    return Version({_TEXT: text_keys([text])[0], _LABEL: content_key(0, tuple(category_ids)), **parts})


def parse_version(given: str) -> Version:
    try:
        text, label, *fields = given.split("-")
        parts = dict(each.split(".") for each in fields) | {_TEXT: text, _LABEL: label}
        return Version({part: int(digest, 16) for part, digest in parts.items()})
    except ValueError:
        raise Invalid("The version is not one that Sortwell gave out. Send the document's ETag.") from None


def unconflicting(stored: Stored, shown: Version, edit: Edit, taxonomy: Taxonomy) -> Edit:
    """A part that only someone else has changed is left as it is, so that both changes stand."""
    ours, theirs = edit.fields or {}, stored.fields or {}
    now = version_of(stored.text, stored.label, theirs).parts
    sent = version_of(
        edit.content.text if edit.content else stored.text,
        stored.label if edit.label is None else edit.label,
        theirs if edit.fields is None else ours,
    ).parts
    changed = {part for part in now | shown.parts if now.get(part) != shown.parts.get(part)}
    clashes = {part for part in changed if sent.get(part) not in (now.get(part), shown.parts.get(part))}
    if clashes:
        # The next try is to accept only the changes that this message has named.
        accepted = {part: digest for part, digest in shown.parts.items() if part not in clashes}
        accepted |= {part: now[part] for part in clashes & now.keys()}
        raise _stale(stored, edit, clashes, Version(accepted), taxonomy)
    left = {part for part in changed if sent.get(part) == shown.parts.get(part)}
    fields = {name: value for name, value in ours.items() if _part(name) not in left}
    fields |= {name: value for name, value in theirs.items() if _part(name) in left}
    return Edit(
        None if _TEXT in left else edit.content,
        None if _LABEL in left else edit.label,
        None if edit.fields is None else {name: fields[name] for name in ours | theirs if name in fields},
    )


def _stale(stored: Stored, edit: Edit, clashes: set[str], version: Version, taxonomy: Taxonomy) -> Stale:
    names, fields = taxonomy.spelled(stored.label), stored.fields or {}
    parts = {
        _TEXT: ("text", stored.text),
        _LABEL: ("category", ", ".join(names) or "no category"),
        **{_part(name): (f"field “{name}”", fields.get(name, "")) for name in (edit.fields or {}) | fields},
    }
    theirs = [
        f"its {what} to “{value[:_QUOTED_CHARACTERS]}”"
        for part, (what, value) in parts.items()
        if part in clashes
    ]
    return Stale(
        f"Meanwhile, someone has changed {' and '.join(theirs)}. Nothing was saved. "
        "Save again to replace that with yours, or reload to keep it.",
        stored={"text": stored.text, "categories": names},
        sent={
            "text": edit.content and edit.content.text,
            "categories": edit.label and taxonomy.spelled(edit.label),
        },
        version=str(version),
    )


def _part(field: str) -> str:
    """An ETag cannot hold every character of a field's name."""
    return f"{id_key(field_key(field)):x}"

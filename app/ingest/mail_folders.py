"""Tells a person's own mail folders and labels from those that mail programs make."""

import re
from collections.abc import Sequence

from .folders import folder_categories
from .sources import Source

# Where a message is, or whether it has been read. Gmail gives nearly every message one of these.
_PLACES = re.compile(
    r"""inbox|sent(\ (mail|items|messages))?|drafts?|trash|bin|deleted\ (items|messages)
    |archived?|archives|all\ mail.*|unread|opened|chats?|snoozed|scheduled|outbox|mbox
    |posteingang|gesendet|entwürfe|papierkorb|archiviert|ungelesen|geöffnet
    |boîte\ de\ réception|(messages\ )?envoyés?|brouillons|corbeille|archivés?|non\ lus?|ouverts?
    |recibidos|enviados?|borradores|papelera|archivados?|no\ leídos?|abiertos?
    |caixa\ de\ entrada|rascunhos|lixeira|arquivad[oa]s?|não\ lidas?|abert[oa]s?
    |posta\ in\ arrivo|posta\ inviata|inviati|bozze|cestino|archiviati|da\ leggere|apert[io]
    |postvak\ in|verzonden|concepten|prullenbak|gearchiveerd|ongelezen|geopend
    |входящие|отправленные|черновики|корзина|непрочитанные|открытые""",
    re.IGNORECASE | re.VERBOSE,
)
# What a message is worth. Gmail sets these labels itself, but a mailbox of such a name is a category.
_MARKS = re.compile(
    r"""spam|junk(\ e-?mail)?|important|starred|wichtig|markiert|favoris|importantes?|destacados?|com\ estrela
    |importanti|speciali|belangrijk|met\ ster|спам|важные|помеченные""",
    re.IGNORECASE | re.VERBOSE,
)
_PREFIXED = re.compile(
    r"(category|kategorie|catégorie|categoría|categoria|categorie|категория)[\s:].*|imap_.*|\[(gmail|imap)\].*|\\.*",
    re.IGNORECASE,
)
_MAILBOX_SUFFIX = re.compile(r"\.(mbox|mbx|sbd)(\.gz)?$", re.IGNORECASE)
# Thunderbird's mailbox of deleted mail and its folder of deleted folders, and Apple Mail's two names.
_TRASH = frozenset({"Trash.sbd", "Trash.mbox", "Deleted Messages.mbox"})


def is_place(label: str) -> bool:
    return bool(_PLACES.fullmatch(label))


def is_persons_label(label: str) -> bool:
    return not (is_place(label) or _MARKS.fullmatch(label) or _PREFIXED.fullmatch(label))


def mailbox_path(source: Source, format: str) -> list[str]:
    """Of the mailbox that this file is, or lies in. Apple Mail's is a folder with subfolders."""
    if format == "mbox":
        return source.parts
    depths = [depth for depth, name in enumerate(source.parts[:-1], 1) if name.endswith(".mbox")]
    return source.parts[: depths[-1]] if depths else []


def mailbox_name(part: str) -> str:
    return _MAILBOX_SUFFIX.sub("", part)


def mailbox_categories(paths: Sequence[list[str]]) -> list[str]:
    """The first folder, or else the name, in which the paths of mailboxes differ."""
    names = folder_categories([list(map(mailbox_name, path)) for path in paths])
    return ["" if is_place(name) or _PREFIXED.fullmatch(name) else name for name in names]


def is_left_out(source: Source, format: str) -> bool:
    """Deleted mail, and what Apple Mail keeps beside its messages: attachments and settings."""
    path = mailbox_path(source, format)
    if format == "emlx":
        return not _TRASH.isdisjoint(path)
    if format == "mbox":
        return path[-1] == "Trash" or not _TRASH.isdisjoint(path[:-1])
    return bool(path) and (
        source.suffix in (".plist", ".emlxpart") or "Attachments" in source.parts[len(path) :]
    )

"""Dresses labelled texts as mail: a signature and a quoted message, drawn at random, under each."""

import random
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from .jsonl import Row

_PEOPLE = ("Ann Lee", "Omar Haddad", "Priya Nair", "Jonas Weber", "Marie Dubois", "Tom O'Neill", "Li Wei")
_TITLES = ("Account Manager", "Head of Payments", "Travel Consultant", "Card Services", "Owner")
_FIRMS = ("Example Transfers Ltd", "Example Exchange", "Example Cash & Carry", "Example GmbH")
_SIGN_OFFS = (
    "Kind regards,",
    "Thanks,",
    "Best,",
    "Cheers",
    "Many thanks",
    "Mit freundlichen Grüßen",
    "--",
    "",
)
_LAST_WORDS = (
    "",
    "Sent from my iPhone",
    "This email and any attachments are confidential. If you are not the intended recipient, delete it.",
    "CONFIDENTIALITY NOTICE\nThe contents of this message are privileged, and meant for the addressee only.",
    "Please consider the environment before printing this email.",
)


class Earlier(NamedTuple):
    sender: str
    date: str
    text: str

    @property
    def marked(self) -> str:
        return textwrap.indent(textwrap.fill(self.text, 70), "> ")


STYLES: dict[str, Callable[[Earlier], str]] = {
    "Gmail": lambda mail: f"On {mail.date} at 10:02, {mail.sender}\nwrote:\n\n{mail.marked}",
    "Gmail, from HTML": lambda mail: f"On {mail.date} at 10:02, {mail.sender} wrote:\n{mail.text}",
    "Outlook": lambda mail: (
        f"{'_' * 32}\nFrom: {mail.sender}\nSent: {mail.date}\nTo: Support\nSubject: Question\n\n{mail.text}"
    ),
    "Older Outlook": lambda mail: f"-----Original Message-----\nFrom: {mail.sender}\n\n{mail.text}",
    "German": lambda mail: f"Am {mail.date} um 10:02 schrieb {mail.sender}:\n{mail.marked}",
    "French Outlook": lambda mail: f"De : {mail.sender}\nEnvoyé : {mail.date}\nObjet : Carte\n\n{mail.text}",
    "Marks alone": lambda mail: mail.marked,
}


def as_mail(rows: list[Row], style: str | None = None, seed: int = 0) -> list[Row]:
    """Each row quotes the text of another. With no `style`, each takes its own."""
    chance = random.Random(seed)
    mails = []
    for row in rows:
        date = f"{chance.randint(1, 28)} March 2024"
        earlier = Earlier("Support <help@example.com>", date, chance.choice(rows)["text"].strip())
        quote = STYLES[style or chance.choice(list(STYLES))](earlier)
        mails.append(row | {"text": f"{row['text']}\n\n{_signature(chance)}\n\n{quote}"})
    return mails


def _signature(chance: random.Random) -> str:
    card = [chance.choice(each) for each in (_SIGN_OFFS, _PEOPLE, _TITLES, _FIRMS)]
    phone = f"Tel: +44 20 7946 0{chance.randint(100, 999)}"
    return "\n".join([*card, phone, "", chance.choice(_LAST_WORDS)]).strip()

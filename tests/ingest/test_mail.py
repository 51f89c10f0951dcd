import gzip
import tracemalloc
from email.message import EmailMessage

import compressed_rtf
import pytest

from app.engine.text.mail import own_words
from app.errors import Unreadable
from app.ingest import blocks
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from app.ingest.tables.formats import mailboxes
from tests.ingest.support import load, whole
from tests.support.outlook import as_msg


def message(body="Some text", header="Subject: Hi"):
    return f"From ann@example.com Mon Mar  4 10:00:00 2024\n{header}\n\n{body}\n\n"


@pytest.mark.parametrize(
    ("labels", "categories"),
    [
        ("Inbox,Unread,Category Updates,billing", ("billing",)),
        ('Opened,"Refunds, late",Clients/Acme', ("Refunds, late", "Clients/Acme")),
        ("=?UTF-8?Q?Posteingang,Ge=C3=B6ffnet,R=C3=BCckgabe?=", ("Rückgabe",)),
        ("Archived,Important,\n Starred,IMAP_NotJunk", ()),
    ],
)
def test_only_a_persons_own_labels_are_categories(labels, categories):
    assert load("a.mbox", message(header=f"X-Gmail-Labels: {labels}")).categories == [categories]


@pytest.mark.parametrize(
    ("names", "categories"),
    [
        ("all.mbox", "-"),
        ("billing.mbox bug.mbox Inbox.mbox", "billing bug -"),
        ("mail/billing/2023.mbox mail/bug/2023.mbox", "billing bug"),
        ("mail/billing.mbox/mbox mail/bug.mbox/mbox", "billing bug"),
        ("mail/Inbox mail/Inbox.sbd/billing mail/Inbox.sbd/bug", "- billing bug"),
    ],
)
def test_a_mailbox_or_a_folder_for_each_category(names, categories):
    readings = read([bytes_source(name, message().encode()) for name in names.split()])
    assert [(*whole(each).categories[0], "-")[0] for each in readings] == categories.split()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block", [50, 333, 10_000])
def test_messages_are_found_wherever_a_block_ends(monkeypatch, block, line_end):
    monkeypatch.setattr(blocks, "FIRST_BLOCK_BYTES", block)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    data = "".join(message(f"Text {n}\n\nFrom 10:00 on it fails.\n>From here too.") for n in range(20))
    texts = load("a.mbox.gz", gzip.compress(data.replace("\n", line_end).encode())).texts
    assert [" ".join(text.split()) for text in texts] == [
        f"Hi Text {n} From 10:00 on it fails. From here too." for n in range(20)
    ]


def test_a_broken_or_huge_message_is_reported_and_stops_nothing(monkeypatch):
    monkeypatch.setattr(mailboxes, "_MESSAGE_BYTES", 10_000)
    data = message() + message(header="Subject: " + "x" * 5000) + message("long\n" * 10**6) + message("Last")
    result = load("a.mbox", data)
    assert (result.rows, result.texts[-1]) == ([1, 4], "Hi\n\nLast")
    assert "a header of more than" in result.skipped[2]
    assert "is over" in result.skipped[3]
    assert load("a.mbox", data, purpose="sort").rows == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("Content-Type: multipart/mixed; boundary=lost", "is damaged or cut short"),
        ("Content-Type: application/pkcs7-mime", "has no text, only attached or encrypted"),
    ],
)
def test_a_message_that_gives_no_text_says_why(header, cause):
    result = load("a.mbox", message() + message(header=header) + message(header=f"Subject: Hi\n{header}"))
    assert result.rows == [1, 3]
    assert cause in result.skipped[2]


def test_memory_does_not_grow_with_a_mailbox():
    def peak(count):
        source = bytes_source(
            "a.mbox", message("x" * 200_000, "Subject: Hi\nContent-Type: image/png").encode() * count
        )
        tracemalloc.start()
        assert sum(len(batch.documents) for batch in read([source])[0].batches()) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(200) < 1.5 * peak(50)


def test_an_attached_mail_is_read_as_a_forward():
    inner, outer = EmailMessage(), EmailMessage()
    inner["Subject"], outer["Subject"] = "Late", "Fwd: Late"
    inner.set_content("My parcel is late.")
    outer.set_content("")
    outer.add_attachment(inner)
    outer.add_attachment("A log file", filename="log.txt")
    (text,) = load("a.eml", outer.as_bytes()).texts
    assert own_words(text).split() == ["Fwd:", "Late", "Late", "My", "parcel", "is", "late."]


@pytest.mark.parametrize(
    ("label", "charset", "text"),
    [
        ("iso-8859-1", "utf-8", "Größe"),
        ("iso-8859-1", "cp1252", "5 € “net”"),
        ("ks_c_5601-1987", "cp949", "똠 환불"),
        ("shift_jis", "cp932", "①返金"),
        ("windows-874", "cp874", "คืนเงิน"),
        ("iso-2022-jp", "iso-2022-jp", "返金"),
        ("unknown-8bit", "utf-8", "Größe"),
    ],
)
def test_charsets_as_mail_names_them(label, charset, text):
    data = text.encode(charset)
    subject = "".join(f"={byte:02X}" for byte in data)
    header = f"Subject: =?{label}?q?{subject}?=\nContent-Type: text/plain; charset={label}\n\n"
    assert load("a.eml", header.encode() + data).texts == [f"{text}\n\n{text}"]


def test_a_mail_with_no_telling_name():
    assert load("17.host:2,S", "Return-Path: <a@example.com>\nSubject: Größe\n\nfalsch").texts == [
        "Größe\n\nfalsch"
    ]


@pytest.mark.parametrize(
    "body",
    [
        {"1000001F": "Верните деньги\0".encode("utf-16-le")},
        {"1000001E": "Верните деньги".encode("cp1251")},
        {"1000001F": " ".encode("utf-16-le"), "10130102": "<p>Верните деньги</p>".encode()},
        {
            "10090102": compressed_rtf.compress(
                rb"{\rtf1\ansi\ansicpg1251 \'c2\'e5\'f0\'ed\'e8\'f2\'e5 \'e4\'e5\'ed\'fc\'e3\'e8}"
            )
        },
    ],
)
def test_outlook_messages(body):
    data = as_msg({"0037001F": "Счёт".encode("utf-16-le"), **body}, code_page=1251)
    assert load("a.msg", data).texts == ["Счёт\n\nВерните деньги"]


def test_a_damaged_outlook_message_is_named():
    with pytest.raises(Unreadable, match=r"a\.msg is damaged"):
        load("a.msg", as_msg({"0037001F": b"H\0i\0"})[:700])

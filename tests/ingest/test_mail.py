import gzip
import tracemalloc
from email.message import EmailMessage

import compressed_rtf
import pytest

from app.engine.text.mail import own_words
from app.errors import Unreadable
from app.ingest import blocks
from app.ingest.reading import read
from app.ingest.sources import bytes_source, path_sources
from app.ingest.tables.formats import mailboxes
from tests.ingest.support import FILES, as_zip, load, whole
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
        ("spam.mbox ham.mbox", "spam ham"),
        ("Junk.mbox important.mbox Sent.mbox", "Junk important -"),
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


def multipart(kind, *parts):
    return (
        f"Content-Type: multipart/{kind}; boundary={kind}\n\n"
        + "".join(f"--{kind}\n{part}\n" for part in parts)
        + f"--{kind}--\n"
    )


BASE64 = "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n"
LOST = "Content-Type: multipart/alternative; boundary=lost\n\n--other\n\nMy parcel is late."
PDF = "Content-Type: application/pdf\n\n%PDF"
UNREAD_BODIES = {
    "another boundary": (LOST, "is damaged or cut short"),
    "no boundary": ("Content-Type: multipart/mixed\n\nMy parcel is late.", "is damaged"),
    "lost above a footer": (multipart("mixed", LOST, "\nSent to the list"), "is damaged"),
    "cut before the text": (multipart("mixed", PDF, "\nLate")[:-25], "is damaged"),
    "cut base64": (multipart("mixed", BASE64 + "TXkgcGFyY"), "is damaged"),
    "no base64": (multipart("alternative", BASE64 + "!!! not base64 ???"), "is damaged"),
    "S/MIME": ("Content-Type: application/pkcs7-mime\n\nMIAG", "is encrypted"),
    "PGP": (multipart("encrypted", "Content-Type: application/pgp-encrypted\n\nVersion: 1"), "is encrypted"),
    "sensitivity label": (
        multipart(
            "mixed",
            "\nYou have a protected message.",
            "Content-Type: application/x-microsoft-rpmsg-message\n\nx",
        ),
        "is encrypted",
    ),
}


@pytest.mark.parametrize("kind", UNREAD_BODIES)
def test_a_body_that_cannot_be_read_is_reported_despite_its_subject(kind):
    content, cause = UNREAD_BODIES[kind]
    with pytest.raises(Unreadable, match=f"a.eml {cause}"):
        load("a.eml", f"Subject: Hi\n{content}")
    result = load("a.mbox", message() + message("", f"Subject: Hi\n{content}") + message())
    assert result.rows == [1, 3]
    assert cause in result.skipped[2]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (multipart("mixed", PDF), "Hi"),
        (multipart("mixed", "\nLate", PDF)[:-12], "Hi\n\nLate"),
        (multipart("alternative", BASE64 + "TGF0Z", "Content-Type: text/html\n\n<p>Late"), "Hi\n\nLate"),
    ],
)
def test_a_mail_that_has_lost_no_text_is_read(content, text):
    assert load("a.eml", f"Subject: Hi\n{content}").texts == [text]


def test_a_mail_of_attachments_alone_says_so():
    with pytest.raises(Unreadable, match="only attached files"):
        load("a.eml", multipart("mixed", PDF))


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


@pytest.mark.parametrize(
    ("code_page", "charset", "text"),
    [
        (50220, "iso2022_jp", "返金してください"),
        (50221, "iso2022_jp_ext", "ｶｰﾄﾞで返金"),
        (0, "iso2022_jp", "返金してください"),
        (51932, "euc_jp", "返金"),
        (50225, "iso2022_kr", "환불"),
        (52936, "hz", "退款"),
        (54936, "gb18030", "退款"),
        (20866, "koi8_r", "Счёт"),
        (28592, "iso8859_2", "Zwróć"),
        (28605, "iso8859_15", "5 €"),
        (65000, "utf_7", "Größe"),
        (65001, "utf_8", "Größe"),
    ],
)
def test_an_outlook_message_in_html_has_a_code_page_of_its_own(code_page, charset, text):
    data = as_msg({"10130102": f"<p>{text}</p>".encode(charset)}, html_code_page=code_page)
    assert load("a.msg", data).texts == [text]


def gmail(*labels):
    return "".join(message(header=f"X-Gmail-Labels: {each}") for each in labels)


@pytest.mark.parametrize(
    "labels",
    [
        ("Odebrane,Otwarte,Faktury", "Odebrane,Nieprzeczytane,Usterki", "Spam,Nieprzeczytane"),
        ("受信トレイ,開封済み,請求", "受信トレイ,開封済み", "アーカイブ済み"),
        ("Doručené,Otevřeno,Kategorie Osobní,Faktury", "Doručené,Kategorie Osobní"),
    ],
)
def test_gmail_labels_in_an_unknown_language_are_asked_about(labels):
    data = gmail(*labels)
    assert f"“{labels[0].split(',')[0]}”" in load("a.mbox", data).layout.doubts["category_columns"]
    assert load("a.mbox", data, category_columns=("labels",)).layout.doubts == {}
    assert load("a.mbox", data, purpose="sort").layout.doubts == {}


@pytest.mark.parametrize(
    "labels", [("Inbox,Opened,billing,urgent", "Sent", "bug,urgent"), ("billing", "bug")]
)
def test_other_gmail_labels_are_not(labels):
    assert load("a.mbox", gmail(*labels)).layout.doubts == {}


def test_a_mailboxs_name_stands_in_where_gmail_has_only_its_own_labels():
    files = {
        "Mail/spam.mbox": gmail("Spam,Unread"),
        "Mail/ham.mbox": gmail("Inbox,Opened"),
        "Mail/ann.mbox": gmail("Inbox,billing", "Inbox"),
    }
    readings = read([bytes_source(name, data.encode()) for name, data in files.items()])
    assert [whole(each).categories for each in readings] == [[("spam",)], [("ham",)], [("billing",), ()]]
    assert load("a.zip", as_zip({"Takeout/Mail/Work.mbox": gmail("Inbox,Opened")})).categories == [()]


def test_apple_mails_messages_in_a_folder_for_each_category():
    result = whole(*read(path_sources([FILES / "apple-emlx"])))
    assert (result.counts, result.problems) == ({"billing": 2, "bug": 2, "delivery": 2}, [])
    assert ("Question 0\n\nThe app crashes when I open it", "bug") in result.pairs


def test_apple_mails_own_folder():
    emlx, inside = (FILES / "apple-emlx/bug/0.emlx").read_bytes(), "7F3A/Data/1"
    files = {
        f"V10/AC1/INBOX.mbox/{inside}/Messages/1.emlx": emlx,
        f"V10/AC1/Billing.mbox/{inside}/Messages/2.partial.emlx": emlx,
        f"V10/AC1/Billing.mbox/{inside}/Messages/2.2.emlxpart": b"JVBERi0=",
        f"V10/AC1/Billing.mbox/{inside}/Attachments/2/2/invoice.txt": b"An invoice",
        "V10/AC1/Billing.mbox/Info.plist": b"<plist/>",
        f"V10/AC1/Bugs.mbox/{inside}/Messages/3.emlx": emlx,
        f"V10/AC1/Bugs.mbox/{inside}/Messages/4.emlx": emlx[:100],
        f"V10/AC1/Deleted Messages.mbox/{inside}/Messages/5.emlx": emlx,
    }
    result = load("mail.zip", as_zip(files))
    assert result.categories == [(), ("Billing",), ("Bugs",)]
    assert ["4.emlx is damaged" in problem.reason for problem in result.problems] == [True]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.engine.text.mail import Quotes, own_words, own_words_of_mail
from benchmarks.mail import STYLES, as_mail

NEW = "My card has not arrived yet."
OLD = "Your refund was paid on Monday."
GMAIL_FORWARD = "---------- Forwarded message ---------\nFrom: Jan <jan@example.com>\nDate: 4 Mar 2024\n"

TAILS = [
    f"On Mon, 4 Mar 2024 at 10:02, Jan <jan@example.com> wrote:\n> {OLD}",
    f"On Mon, 4 Mar 2024 at 10:02, Jan Smith <\njan@example.com> wrote:\n\n{OLD}",
    f"Jan wrote:\n> {OLD}\n>\n> > And before that.",
    f"---- On Mon, 04 Mar 2024 Jan wrote ----\n{OLD}",
    f"Le lun. 4 mars 2024 à 10:02, Jan a écrit\xa0:\n{OLD}",
    f"El lun, 4 mar 2024 a las 10:02, Jan escribió:\n{OLD}",
    f"пн, 4 мар. 2024 г. в 10:02, Ян <jan@example.com>:\n{OLD}",
    f"Jan 于2024年3月4日周一 10:02写道：\n{OLD}",
    f"Von: Jan\nGesendet: Montag, 4. März 2024\nAn: Hilfe\nBetreff: Geld\n\n{OLD}",
    f"*From:* Jan\n*Sent:* Monday\n*To:* Help\n\n{OLD}",
    f"发件人: Jan\n发送时间: 2024年3月4日\n主题: 退款\n\n{OLD}",
    f"-----Ursprüngliche Nachricht-----\n{OLD}",
    f"##- Please type your reply above this line -##\n{OLD}",
    f"{GMAIL_FORWARD}\n{OLD}",
    "-- \nAnn\nAsk us about a loan today!",
    "Kind regards\nAnn Lee\nWe have moved to a new office in Leeds.",
    "Thanks,\nAnn",
    "Thanks, Ann",
    "Cheers,\nThe Example Customer Success Team",
    "Ann Lee\nRefunds Manager",
    "This email and any files that were transmitted with it are\nconfidential and intended for you alone.",
    "С уважением,\nАнна",
    "Ann Lee\nHead of Refunds\n+44 20 7946 0000",
    "Ann Lee | Head of Refunds | Example Ltd",
    "Sent from my iPhone",
    "This e-mail is confidential. If you are not the intended\nrecipient, please tell the sender.",
    "Diese E-Mail enthält vertrauliche Informationen. Sind Sie nicht der Adressat, löschen Sie sie.",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("tail", TAILS)
def test_only_the_new_part_is_read(tail, line_end):
    assert own_words(f"{NEW}\n\n{tail}".replace("\n", line_end)) == NEW


@pytest.mark.parametrize("flattened", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_simulated_mail_loses_its_quote(style, flattened):
    rows = [{"text": f"Where is parcel {number} now?"} for number in range(40)]
    for row, mail in zip(rows, as_mail(rows, style), strict=True):
        if flattened:
            read = own_words(" ".join(mail["text"].split()))
            assert read.startswith(row["text"])
            assert read.count("parcel") == 1
        else:
            assert own_words(mail["text"]) == row["text"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Thanks",
        "Thanks,\nAnn",
        "Hello,\nThanks!\nMy card has not arrived yet.",
        "Lost card\n\nThank you.\nIt still fails",
        "Please book this trip:\nFrom: London\nTo: Paris\nDate: 4 March\nTwo adults",
        "The agent wrote:\nnothing useful at all.",
        "Help\nThis message keeps showing when I log in.",
        "Best\nprice for a new card?",
        "Order\nRed Shirt\nBlue Jeans",
        "Write to ann@example.com. She knows why the parcel is late. Or call her on Monday.",
        "Title\r\n\r\nA paragraph.  \r\nAnother one.\r\n",
    ],
)
def test_other_texts_are_unchanged(text):
    assert own_words(text) == text


@pytest.mark.parametrize(
    "above", ["", "Fwd: Money\n\n", "WG: Money\n\nFYI\n\nKind regards\nAnn\n\n", "Sent from my iPhone\n\n"]
)
@pytest.mark.parametrize(
    "forward",
    [
        f"{GMAIL_FORWARD}Subject: Money\n\n{OLD}\n\nBest regards\nJan",
        f"From: Jan\nSent: Monday\nSubject: Money\n\n{OLD}\n\nOn 1 March 2024, Ann wrote:\n> {NEW}",
        f"Begin forwarded message:\n\n> From: Jan <jan@example.com>\n> Subject: Money\n>\n> {OLD}",
    ],
)
def test_a_bare_forward_is_read_by_what_it_forwards(above, forward):
    read = " ".join(own_words(above + forward).split())
    assert read.endswith(f"Money {OLD}")
    assert "Jan" not in read


@pytest.mark.parametrize("quotes", [Quotes.DROP_IF_MAIL, Quotes.DROP_IF_ADDRESSED])
@pytest.mark.parametrize(
    "text",
    [
        "Question\n> 500 money payment refund is wrong",
        "Job offer\nSenior Engineer\nAcme Ltd\nLondon",
        "Job offer\nSenior Engineer\nAcme Ltd\njobs@example.com",
        "It fails here:\n>>> import sortwell\nImportError",
    ],
)
def test_only_mail_is_treated_as_mail(text, quotes):
    assert quotes.readable([text]) == [text]


@pytest.mark.parametrize("tail", [tail for tail in TAILS if not tail.startswith("Ann Lee")])
def test_any_one_sign_of_mail_is_enough(tail):
    assert own_words_of_mail(f"{NEW}\n\n{tail}") == NEW


def test_answers_between_and_below_quotes_are_read():
    text = f"Jan wrote:\n> {OLD}\nIt was not.\n> Anything else?\n{NEW}\n\nRegards,\nAnn\nPS: Hurry"
    assert " ".join(own_words(text).split()) == f"It was not. {NEW} PS: Hurry"


def test_a_pasted_header_is_read_by_its_subject_alone():
    header = "From: jan@example.com\nX-Mailer: Pigeon 2\nSubject: Re: Money\nOrganization: Acme\nLines: 2"
    assert " ".join(own_words(f"{header}\n\n{NEW}\n\n> {OLD}").split()) == f"Re: Money {NEW}"


@pytest.mark.parametrize("question", ["Problem", "Follow-up", "Fehler-Beschreibung"])
def test_the_answers_in_a_form_mail_are_no_header(question):
    form = f"From: jan@example.com\nSubject: Contact form\n{question}: The lamp is broken\n\nPlease call."
    assert " ".join(own_words(form).split()) == f"Contact form {question}: The lamp is broken Please call."


def test_a_reply_keeps_the_old_subject_only_if_it_says_little():
    quote = "\n\nAm 03.02.2021 schrieb Jan:\n> Die Laterne leuchtet nicht."
    new = "Danke, erledigt. Jetzt ist aber der Mülleimer voll."
    assert own_words(f"AW: Laterne defekt\n\n{new}{quote}").strip() == new
    assert own_words(f"AW: Laterne defekt\n\nUnd nun?{quote}") == "AW: Laterne defekt\n\nUnd nun?"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([NEW, "Re: x", "Fwd: x", "", ">", "İ", *"\n".join(TAILS).split("\n")]), max_size=9
    ),
    st.sampled_from(["\n", "\r\n", " ", "\n\n"]),
)
def test_words_keep_their_places_and_something_is_left(lines, joint):
    text = joint.join(lines)
    read = own_words(text)
    assert len(read) <= len(text)
    assert all(kept == original or kept.isspace() for kept, original in zip(read, text, strict=False))
    assert bool(read.strip()) == bool(text.strip())

"""Which texts are non-answers."""

import pytest
import stopwordsiso

from app.engine.text import non_answers
from app.engine.text.non_answers import is_non_answer, is_untaught, taught_non_answers


@pytest.mark.parametrize(
    "text",
    [
        *("n/a", "N.A.", " - ", "Nope!", "I don’t know", "No, nothing else to add at this time. Thanks!"),
        *(
            "Keine Ahnung",
            "weiss nicht",
            "Rien à ajouter.",
            "no sé",
            "Нечего добавить",
            "特になし。",
            "لا يوجد",
        ),
    ],
)
def test_non_answers(text):
    assert is_non_answer(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "yes",
            "thanks",
            "nothing works",
            "no parking",
            "not good",
            "no time",
            "nose",
            "no answer",
            "12",
        ),
        *("I don't know my password", "The save button does nothing", "nichts funktioniert", "没有收到货"),
    ],
)
def test_short_answers(text):
    assert not is_non_answer(text)


def test_every_language_with_stop_words_has_phrases():
    lines = non_answers.files(non_answers.__package__).joinpath("non_answers.txt").read_text("utf-8")
    assert {line[:2] for line in lines.splitlines() if line[0] != "#"} == stopwordsiso.langs()


@pytest.mark.parametrize(
    ("examples", "categories", "real"),
    [
        (["No", "a real text"], ["Deny"], {"no!"}),
        (["No", "Nah"], ["Deny"], {"no!", "nope"}),
        ([], ["Yes", "Reply > Don't know"], {"idk"}),
    ],
)
def test_what_is_taught_is_a_real_answer(examples, categories, real):
    taught = taught_non_answers(examples, categories)
    assert {text for text in ("no!", "nope", "idk", "n/a") if not is_untaught(text, taught)} == real

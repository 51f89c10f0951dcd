"""The tokenizer: words in any script, and the settings that shape tokens."""

import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from app.engine.text.normalisation import normaliser_for
from app.engine.text.statistics import measure_texts
from app.engine.text.tokens import Tokenizer
from app.engine.text.vocabulary import learn_vocabulary
from app.engine.token_counts import count_tokens
from app.records.settings import Settings

TEXTS = st.text() | st.text("abE é\u0301\u0323İß…ﬁ\u00a0\n!中か\u3099한\u1112\u1161\u200d😀")
SPELLINGS = st.builds(normaliser_for, st.booleans(), st.booleans())


def words_of(texts, tokenizer):
    words = tokenizer.split(texts)
    spelt = [words.distinct[number] for number in words.numbers]
    return [spelt[start:end] for start, end in zip(words.starts, words.starts[1:], strict=False)]


def tokens(text, **settings):
    return count_tokens(text, Settings(algorithm="linear", **{"ngrams_words": (), **settings}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello,  WORLD_2!", ["hello", "world", "2"]),
        ("Straße İstanbul ＡＢＣ", ["strasse", "istanbul", "abc"]),
        ("Привет, мир", ["привет", "мир"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("我用iPhone了", ["我", "用", "iphone", "了"]),
        ("co\u00adoperate\0now\ud800x", ["cooperate", "now", "x"]),
    ],
)
def test_words_of_many_scripts(text, words):
    assert words_of([text], Tokenizer()) == [words]


@given(st.lists(TEXTS, max_size=6), st.booleans())
@example(["abcdefgh abcdefghi abcdefghj abcdefgh12345678 12345678abcdefgh", "x" * 3000, ""], False)
def test_a_large_batch_is_split_as_its_texts_are_alone(texts, symbols):
    tokenizer = Tokenizer(keep_symbols=symbols)
    alone = [words_of([text], tokenizer)[0] for text in texts]
    assert words_of([*texts, "padding " * 1000], tokenizer)[:-1] == alone


def test_chunks_share_their_numbering():
    texts = [f"word{number} common {'filler ' * 100}" for number in range(4000)]
    assert words_of(texts, Tokenizer()) == [text.split() for text in texts]


@given(TEXTS, SPELLINGS)
def test_normal_form_and_surroundings_do_not_change_words(text, spelling):
    words = spelling.spaced(text).split()
    assert spelling.spaced(unicodedata.normalize("NFD", text)).split() == words
    assert spelling.spaced("x " * 500 + text).split()[500:] == words


@given(TEXTS, SPELLINGS)
def test_each_span_holds_its_word(text, spelling):
    spans = zip(spelling.spaced(text).split(), *spelling.spans(text), strict=True)
    assert all(word in spelling.spaced(text[start:end]) for word, start, end in spans)


def test_runs_are_counted_alike_among_few_and_many():
    tokenizer = Tokenizer(word_runs=(2, 3), letter_runs=(2, 4), word_edges=True, opening=2, closing=True)
    text, others = "the cat sat on the cat mat", [f"dog{number} ran off again" for number in range(600)]

    def counted(texts):
        vocabulary, counts, _ = learn_vocabulary(tokenizer, tokenizer.split(texts))
        first = counts.part(slice(0, 1))
        return {vocabulary.tokens[at]: count for at, count in zip(first.columns, first.values, strict=True)}

    assert counted([text])["the cat"] == 2
    assert counted([text, *others]) == counted([text])


def test_each_setting_shapes_the_tokens():
    text = "The runners are running"
    assert tokens(text) == {"the": 1, "runner": 1, "are": 1, "run": 1}
    assert "running" in tokens(text, stemming=False)
    assert tokens("chevaux", lang="french") == {"cheval": 1}
    assert set(tokens(text, stopwords=("THE", "are"))) == {"runner", "run"}
    assert set(tokens(text, words_min_length=4)) == {"runner", "run"}
    assert tokens(text, tokens_max_length=2) == {"th": 1, "ru": 2, "ar": 1}
    assert set(tokens(text, words=False, ngrams_words=3)) == {"the runners are", "runners are running"}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Where is the card that I ordered?", "english"),
        ("Ich habe die Karte nicht bekommen und das ist schlecht", "german"),
        ("Je ne trouve pas la carte dans le courrier", "french"),
        ("Я не знаю, что делать с этой картой", "russian"),
        ("我的卡还没有到", None),
    ],
)
def test_the_language_is_found(text, language):
    assert measure_texts([text]).language == language


def test_english_with_many_an_on_is_not_taken_for_finnish():
    places = ["login", "checkout", "Android", "startup", "save", "Mondays", "page two", "export"]
    texts = [f"{fault} on {place}" for fault in ("Crash", "Error", "Blank screen") for place in places]
    assert measure_texts(texts).language == "english"
    assert measure_texts(["Kortti on rikki ja se ei toimi", "Tilaus on myöhässä"]).language == "finnish"

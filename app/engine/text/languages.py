"""Recognises languages by their commonest words, in order to choose a stemmer and an encoder."""

import re
from collections.abc import Mapping, Sequence

_COMMON_WORDS = {
    "arabic": "في من على أن ان إلى الى عن مع هذا التي الذي ما لا كل هو",
    "catalan": "de la i el que les amb per els és una del no als dels",
    "czech": "a se na je že v to s z do pro ale jsem jako není",
    "danish": "og at det er en til på af ikke jeg med har som hvad mig",
    "dutch": "de het een van en is dat niet ik op te voor met zijn mijn",
    # Longer than the others, since many short English words are also on their lists.
    "english": """the a of and to is in that it for you my with was this have what how i on do at an as am are
        be by can we me no or not so if from will but all up out get has had your our when why where who which
        there they he she his her does did would should about please""",
    "finnish": "ja on ei että se oli ovat mutta kun myös tai niin kuin hän ole",
    "french": "de la le et les des est un une que pour pas je du dans mon ma ne vous",
    "german": "der die und das ist nicht ich zu den mit ein von eine auf für mein meine wie wo kann",
    "greek": "και το να η του την της με για δεν ο τα που είναι από",
    "hindi": "के है में की और से का को नहीं पर यह हैं एक भी लिए",
    "hungarian": "a az és hogy nem is egy van meg de csak ez volt már még",
    "indonesian": "yang dan di ini itu dengan untuk tidak dari saya ada ke akan pada juga",
    "italian": "di e il che la per non un è una del con sono della ho",
    "norwegian": "og å det er en til på av ikke jeg med har som hva meg",
    "persian": "و در به از که این را با است برای آن یک می هم شده",
    "polish": "i w nie na się z że do to jest jak ale po czy od",
    "portuguese": "de que e o não do da em um para com uma os é meu",
    "romanian": "de și în la cu nu o că pe este să un din pentru mai",
    "russian": "и в не на что я с как это по но у из за для",
    "spanish": "de que el la y en los no un por con una es para mi las se lo del este esta han quiero tengo",
    "swedish": "och att det är en till på av inte jag med har som för vad",
    "turkish": "ve bir bu çok için da de ama ile daha gibi en değil iyi var",
}
_LISTS = {language: words.split() for language, words in _COMMON_WORDS.items()}
_ENGLISH = frozenset(_LISTS["english"])
_NOT_ENGLISH = frozenset().union(*_LISTS.values()) - _ENGLISH
_WORD = re.compile(r"[^\W\d_]+")
_LOOKED_AT_TEXTS, _LOOKED_AT_CHARACTERS = 1_000, 400  # of each; these bound the time
_LEAST_LATIN_SHARE = 0.8  # of the characters, which leaves room for emoji and curly quotes

# Running text has a fifth or so of its words on its language's list; a mix of languages has far fewer.
_LEAST_SHARE = 0.06
_MOST_FOREIGN = 0.05  # of the texts of an English classifier; `is_foreign` errs on under 1% of English ones
_SENTENCE_WORDS = 8  # an English text of so many words nearly always has a common one


def find_language(frequencies: Mapping[str, int]) -> str | None:
    """The Snowball name of the language whose words occur this often, if one stands out."""
    counts = {language: [frequencies.get(word, 0) for word in words] for language, words in _LISTS.items()}
    # One word, such as "on", may be common in several languages. It takes many to point to one.
    best = max(counts, key=lambda language: sum(count**0.5 for count in counts[language]))
    return best if sum(counts[best]) > _LEAST_SHARE * sum(frequencies.values()) else None


def is_latin(text: str) -> bool:
    start = text[:_LOOKED_AT_CHARACTERS]
    return len(start.encode("latin-1", "ignore")) >= _LEAST_LATIN_SHARE * len(start)


def is_foreign(text: str) -> bool:
    """Whether one text is plainly not English."""
    start = text[:_LOOKED_AT_CHARACTERS].lower()
    words = _WORD.findall(start)
    english = sum(word in _ENGLISH for word in words)
    others = len(set(words) & _NOT_ENGLISH) + sum(not word.isascii() for word in words)
    return others > max(english, start.isascii() or len(words) > 3 * others)


def is_english(texts: Sequence[str]) -> bool:
    """Whether nearly all texts may be English. Keywords and names of no language count as English."""
    sample = [text[:_LOOKED_AT_CHARACTERS] for text in texts[:: len(texts) // _LOOKED_AT_TEXTS + 1]]
    sentences = [words for text in sample if len(words := _WORD.findall(text.lower())) >= _SENTENCE_WORDS]
    # This finds the languages that have no list.
    if sum(map(_ENGLISH.isdisjoint, sentences)) > len(sample) / 4:
        return False
    return sum(map(is_foreign, sample)) <= _MOST_FOREIGN * len(sample)

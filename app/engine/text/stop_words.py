"""The words that name no subject, in whichever languages some texts are written."""

from collections import Counter
from collections.abc import Sequence

from .normalisation import UNSPACED
from .tokens import Tokenizer

# The published English list would take “bill”, “help”, “order” and hundreds like them.
_ENGLISH = """a able about above actually after again against all almost already also always am an and another
    any anybody anymore anyone anything are aren around as at away be because been before being below best
    between both but by came can cannot cant come could couldn dear did didn didnt do does doesn doesnt doing
    don done dont down during each either else even ever every few for from get gets getting give go goes
    going gone got had hadn has hasn have haven having he hello her here hers hey hi him his how however i
    if im in into is isn it its itself ive just keep keeps kindly know let like ll look looking made make
    many may me might mine more most much must my myself need needed needs never no nor not now of off
    often ok okay on once one only onto or other our ours out over own per please pls possible quite re
    really regards said same say says see seem seems several shall she should shouldn since so some someone
    something still such take tell than thank thanks that the their them then there these they thing things
    think this those though through to too tried try trying two under until up upon us use used
    uses using ve very via want wanted wants was wasn way we well were weren what whats when where whether
    which while who whom whose why will with within without won wont would wouldn yes yet you your yours"""
# Most characters on the published Chinese list are also parts of common words. These hardly are.
_CHINESE = "的了是在和我你您他她它们們这這那吗嗎呢吧啊也都就很被把与與及或个個太么麼又还還"
# On a published list, although people's texts are often about them.
_SUBJECTS = """cuenta trabajo tiempo estado valor retour pièce état suche startseite apoio sistema trabalho
    viagem registrazione attesa werk работа время"""

_LOOKED_AT_TEXTS, _LOOKED_AT_CHARACTERS = 500, 400
# A language counts as present if its list covers this share of the words, with so many different ones.
_LEAST_SHARE, _FEWEST_WORDS = 0.03, 5


def stop_words_of(texts: Sequence[str]) -> frozenset[str]:
    """In lower case. The English ones are always among them."""
    import stopwordsiso

    sample = [text[:_LOOKED_AT_CHARACTERS] for text in texts[:: len(texts) // _LOOKED_AT_TEXTS + 1]]
    words = Tokenizer().split(sample)
    frequencies = Counter(words.distinct[number] for number in words.numbers.tolist())
    found = {*_ENGLISH.split(), *_CHINESE}
    lists = {
        language: {word.casefold() for word in stopwordsiso.stopwords(language)}
        for language in sorted(stopwordsiso.langs() - {"en"})
    }
    found |= {word for language in ("ja", "th", "zh") for word in lists.pop(language) if _is_long(word)}
    while True:
        left = frequencies.keys() - found
        covered = {language: left & listed for language, listed in lists.items()}
        counts = {language: sum(frequencies[word] for word in each) for language, each in covered.items()}
        best = max(counts, key=lambda language: counts[language] * (len(covered[language]) >= _FEWEST_WORDS))
        if counts[best] <= _LEAST_SHARE * frequencies.total() or len(covered[best]) < _FEWEST_WORDS:
            return frozenset(found.difference(_SUBJECTS.split()))
        found |= lists[best]


def _is_long(word: str) -> bool:
    return len(word) > 1 and UNSPACED.match(word) is not None

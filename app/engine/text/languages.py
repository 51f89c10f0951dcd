"""Recognises the language of some texts by its commonest words, in order to choose a stemmer."""

from collections.abc import Mapping

_COMMON_WORDS = {
    "arabic": "في من على أن ان إلى الى عن مع هذا التي الذي ما لا كل هو",
    "catalan": "de la i el que les amb per els és una del no als dels",
    "czech": "a se na je že v to s z do pro ale jsem jako není",
    "danish": "og at det er en til på af ikke jeg med har som hvad mig",
    "dutch": "de het een van en is dat niet ik op te voor met zijn mijn",
    "english": "the a of and to is in that it for you my with was this have what how i",
    "finnish": "ja on ei että se oli ovat mutta kun myös tai niin kuin hän ole",
    "french": "de la le et les des est un une que pour pas je du dans",
    "german": "der die und das ist nicht ich zu den mit ein von eine auf für",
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
    "spanish": "de que el la y en los no un por con una es para mi",
    "swedish": "och att det är en till på av inte jag med har som för vad",
    "turkish": "ve bir bu çok için da de ama ile daha gibi en değil iyi var",
}
# Running text has a fifth or so of its words on its language's list; a mix of languages has far fewer.
_LEAST_SHARE = 0.06


def find_language(frequencies: Mapping[str, int]) -> str | None:
    """The Snowball name of the language whose words occur this often, if one stands out."""
    hits = {
        language: sum(frequencies.get(word, 0) for word in words.split())
        for language, words in _COMMON_WORDS.items()
    }
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _LEAST_SHARE * sum(frequencies.values()) else None

"""The tokens of one text in readable form, as SortDC shows them."""

from ..records.settings import Settings
from .algorithms import find_algorithm
from .text.statistics import choose_tokenizer, measure_texts
from .text.tokens import MARKS
from .text.vocabulary import learn_vocabulary


def count_tokens(text: str, settings: Settings) -> dict[str, int]:
    """Whatever the settings leave to the algorithm is chosen from this text alone."""
    statistics = measure_texts([text])
    tokenizer = choose_tokenizer(find_algorithm(settings.algorithm).tokenizer, settings, statistics)
    vocabulary, counts, _ = learn_vocabulary(tokenizer, tokenizer.split([text]))
    tokens = zip(map(vocabulary.tokens.__getitem__, counts.columns), counts.values.tolist(), strict=True)
    return {token: int(count) for token, count in tokens if token[0] not in MARKS}

"""What a spot check says: the model's answers beside people's, and people's beside each other's."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from ...records.checks import CheckFigures, CoderProgress, Estimate
from ...records.documents import NONE, Label
from ...records.results import Verdict
from ...records.tones import Tones
from ...repository.checks import Drawn
from ...repository.head import Head
from .coders import Panel


class _Pair(NamedTuple):
    """The model's answer to one text, and what people say. That is several answers until it is settled."""

    verdict: Verdict
    given: frozenset[Hashable]
    said: list[frozenset[Hashable]]
    draws: float


def figures_of(head: Head, panel: Panel) -> CheckFigures:
    from ...engine.diagnostics.agreement import cohen_kappa, krippendorff_alpha

    def categories(label: Label) -> frozenset[Hashable]:
        """Where a text can have several, “none” is no category of its own."""
        return frozenset(label) if label != NONE or not head.multi_label else frozenset()

    def given(drawn: Drawn) -> frozenset[Hashable]:
        """An answer whose category has been deleted since stays as wrong as it was."""
        return categories(tuple(head.taxonomy.follow(each) or each for each in drawn.category_ids) or NONE)

    ref, names = panel.ref, panel.names()
    words = {id: panel.labels(panel.word(id)) for id in panel.ids}
    answered = [each for each in panel.sample.drawn if words.get(each.id)]
    elapsed = time_of_draw(panel, len(answered))
    pairs = [
        _Pair(each.verdict, given(each), list(map(categories, words[each.id])), draws(each, elapsed))
        for each in answered
        if each.verdict
    ]
    sure = [pair for pair in pairs if pair.verdict == "sure"]
    model = [pair.given for pair in pairs]
    kappa = cohen_kappa(model, [pair.said for pair in pairs])
    # The range allows for each dispute to be settled for the model, or against it.
    for pick in (min, max) if ref.coders > 1 else ():
        settled = cohen_kappa(model, [[pick(pair.said, key=_distance_from(pair.given))] for pair in pairs])
        kappa = kappa._replace(low=min(kappa.low, settled.low), high=max(kappa.high, settled.high))
    own = [list(map(categories, panel.labels(each.values()))) for each in panel.counted.values()]
    return CheckFigures(
        id=ref.id,
        created=ref.created,
        file=ref.file,
        file_id=ref.file_id,
        population=ref.population,
        model=ref.model,
        size=len(panel.ids),
        answered=len(answered),
        outdated=sum(map(panel.needs_look, panel.ids)),
        coders=ref.coders,
        people=[
            CoderProgress(name, sum(coder in each for each in panel.counted.values()))
            for coder, name in names.items()
        ],
        waiting=sum(not panel.is_complete(each.id) for each in answered),
        disputed=sum(map(panel.is_disputed, panel.ids)),
        closed=ref.closed,
        accuracy=_share(pairs, lambda pair, said: said == pair.given),
        sure_right=_share(sure, lambda pair, said: said == pair.given),
        sure_share=_share(pairs, lambda pair, _: pair.verdict == "sure"),
        none_share=_share(pairs, lambda _, said: said == categories(NONE)),
        kappa=_rounded(*kappa),
        alpha=_rounded(*krippendorff_alpha(own)) if len(names) > 1 else None,
    )


def tones_right(
    head: Head, panel: Panel, texts: Sequence[Drawn], said: Mapping[str, Tones]
) -> Estimate | None:
    """The share of the texts in which each rightly given category had the tone that people gave it."""
    taxonomy, elapsed = head.taxonomy, time_of_draw(panel, len(texts))
    hits = total = 0.0
    for drawn in texts:
        guessed = taxonomy.named_tones(dict(drawn.tones), taxonomy.living(drawn.category_ids))
        if judged := guessed.keys() & said[drawn.id].keys():
            total += draws(drawn, elapsed)
            hits += draws(drawn, elapsed) * all(guessed[name] == said[drawn.id][name] for name in judged)
    return estimate(hits, total) if total else None


def estimate(hits: float, total: float) -> Estimate:
    """A share, with its 95% interval."""
    import numpy as np

    from ...engine.diagnostics.prevalence import wilson_interval

    low, high = map(float, wilson_interval(np.array(hits), np.array(total)))
    return _rounded(hits / total if total else None, low, high)


def time_of_draw(panel: Panel, texts: int) -> float:
    """When so many of a check's texts had been drawn."""
    times = [each.time for each in panel.sample.drawn if each.id in panel.counted]
    return times[texts - 1] if texts else 0


def draws(drawn: Drawn, elapsed: float) -> float:
    """How many of a drawn text's rows have come up by then, on average."""
    if drawn.rows == 1 or not elapsed:
        return 1
    return drawn.rows * math.expm1(-elapsed) / math.expm1(-drawn.rows * elapsed)


def _share(pairs: Sequence[_Pair], test: Callable[[_Pair, frozenset[Hashable]], bool]) -> Estimate:
    """Each answer to a disputed text has an equal part in the value, and the range allows for any of them."""
    total = sum(pair.draws for pair in pairs)
    parts = [(sum(test(pair, each) for each in pair.said) / len(pair.said), pair.draws) for pair in pairs]
    fewest, likely, most = (
        estimate(sum(rounding(part) * weight for part, weight in parts), total)
        for rounding in (math.floor, float, math.ceil)
    )
    return Estimate(likely.value, fewest.low, most.high)


def _distance_from(given: frozenset[Hashable]) -> Callable[[frozenset[Hashable]], int]:
    return lambda said: len(said ^ given)


def _rounded(value: float | None, low: float, high: float) -> Estimate:
    return Estimate(None if value is None else round(value, 4), round(low, 4), round(high, 4))

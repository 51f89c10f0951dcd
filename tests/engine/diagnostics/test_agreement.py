"""Alpha and kappa equal those of NLTK and scikit-learn, and their ranges hold the truth."""

import random

import pytest
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from app.engine.diagnostics.agreement import Agreement, cohen_kappa, krippendorff_alpha

BALANCED, RARE, FIVE = (0.5, 0.5), (0.95, 0.05), (0.4, 0.3, 0.15, 0.1, 0.05)


def coded(chance, texts, shares, slips, several=False):
    """For each text, an answer from each coder. A coder who slips guesses, and more often on a hard text."""

    def guess():
        if several:
            return frozenset(at for at, share in enumerate(shares) if chance.random() < share)
        return frozenset(chance.choices(range(len(shares)), shares))

    found = [(guess(), chance.choice([0.4, 0.4, 2.2])) for _ in range(texts)]
    return [[guess() if chance.random() < each * hard else true for each in slips] for true, hard in found]


def in_nltk(texts, several):
    data = [(coder, at, each) for at, answers in enumerate(texts) for coder, each in enumerate(answers)]
    return AnnotationTask(data, lambda a, b: len(a ^ b) if several else float(a != b))


def kappa_of_first(texts):
    return cohen_kappa([first for first, *_ in texts], [others for _, *others in texts])


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_alpha_is_nltks_also_where_answers_are_missing(seed, several):
    chance = random.Random(seed)
    whole = coded(chance, 40, FIVE, [0.2] * (2 + seed % 3), several)
    texts = [answers[: chance.choice([1, 2, 4, 4])] for answers in whole]
    assert krippendorff_alpha(texts).value == pytest.approx(in_nltk(texts, several).alpha())


@pytest.mark.parametrize("seed", range(8))
def test_kappa_is_scikit_learns_and_a_disputed_text_is_shared_out(seed):
    texts = coded(random.Random(seed), 60, FIVE, [0.3] * (2 + seed % 2))
    model, people = zip(
        *((min(first), min(each)) for first, *others in texts for each in others), strict=True
    )
    assert kappa_of_first(texts).value == pytest.approx(cohen_kappa_score(model, people))


@pytest.mark.parametrize("seed", range(4))
def test_kappa_of_several_categories_is_nltks_weighted_kappa(seed):
    texts = coded(random.Random(seed), 60, FIVE, [0.3, 0.2], several=True)
    assert kappa_of_first(texts).value == pytest.approx(in_nltk(texts, True).weighted_kappa())


@pytest.mark.parametrize("measure", [krippendorff_alpha, kappa_of_first])
@pytest.mark.parametrize("slips", [(0.02, 0.02), (0.4, 0.4), (0.1, 0.15, 0.3)])
@pytest.mark.parametrize(
    ("shares", "several"), [(BALANCED, False), (RARE, False), (FIVE, False), (FIVE, True)]
)
def test_the_ranges_hold_the_agreement_on_all_texts(measure, slips, shares, several):
    chance = random.Random(0)
    texts = coded(chance, 3000, shares, slips, several)
    truth = measure(texts).value
    found = [measure(chance.choices(texts, k=size)) for size in (20, 100) for _ in range(75)]
    assert sum(each.low <= truth <= each.high for each in found) >= 0.93 * len(found)
    assert sum(each.high - each.low for each in found[75:]) / 75 < (1.1 if shares == RARE else 0.4)


def test_full_agreement_in_a_sample_leaves_room_for_doubt():
    found = krippendorff_alpha([[{"a"}, {"a"}], [{"b"}, {"b"}]] * 10)
    assert (found.value, found.high) == (1, 1)
    assert 0.5 < found.low < 0.8


@pytest.mark.parametrize("texts", [[], [[{"a"}, {"b"}]], [[{"a"}, {"a"}]] * 9, [[set(), set()]] * 9])
def test_too_few_texts_or_a_single_category_give_no_value(texts):
    assert krippendorff_alpha(texts) == kappa_of_first(texts) == Agreement(None, -1, 1)

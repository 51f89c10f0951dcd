"""Examples that were labelled before a category was added."""

import random
from dataclasses import replace

import pytest

from app.engine.examples import Examples
from app.engine.model_file import dump_model, load_model
from tests.engine.corpora import TOPICS, examples_of, joined, learn, sentence, tagged

*OLD, NEW = TOPICS
JOBS = ["vacancy", "career", "salary", "recruiter", "interview", "internship"]


def about(name, count, seed):
    chance = random.Random(seed)
    return [sentence(chance, name) for _ in range(count)]


def vacancies(count, seed):
    """Near misses of an older category."""
    chance, keywords = random.Random(seed), TOPICS[OLD[0]].split()[:4]
    return [" ".join([*chance.sample(keywords, 2), *chance.sample(JOBS, 3)]) for _ in range(count)]


def added_later(older, newer, name=NEW):
    unconsidered = [(name,)] * len(older.texts) + [()] * len(newer.texts)
    return replace(joined(older, newer), unconsidered=unconsidered)


def with_nones(texts):
    known = examples_of({name: about(name, 40, 1) for name in OLD})
    return joined(known, Examples(texts, [()] * len(texts)))


def share(model, texts, categories, encode=None):
    return sum(each.categories == categories for each in model.classify(texts, encode)) / len(texts)


@pytest.mark.parametrize("algorithm", ["linear", "semantic"])
def test_older_nones_keep_texts_out_of_older_categories_only(algorithm, encode):
    older = with_nones([*about(NEW, 150, 2), *vacancies(150, 3)])
    examples = added_later(older, examples_of({NEW: about(NEW, 12, 4)}))
    trained = learn(examples, encode, algorithm)
    model = load_model(dump_model(trained.model))
    vetoed = learn(replace(examples, unconsidered=None), encode, algorithm).model
    new, misses = about(NEW, 50, 5), vacancies(50, 6)
    assert share(model, new, [NEW], encode) > max(share(vetoed, new, [NEW], encode), 0.95)
    untaught = learn(examples.take(examples.split_by_scope()[0]), encode, algorithm).model
    assert share(model, misses, [], encode) >= 0.8 > share(untaught, misses, [], encode)
    assert 140 <= trained.report.out_of_scope <= 165
    texts = [*about(NEW, 3, 5), *vacancies(3, 6)]
    assert model.classify(texts, encode) == [model.classify([text], encode)[0] for text in texts]


@pytest.mark.parametrize("sampled", [False, True])
def test_a_category_with_only_a_name_gets_the_texts_that_were_none(sampled, encode):
    pets = ("dog", "cat", "puppy", "kitten", "rabbit", "hamster")
    texts = [f"My pet {pet} {does}" for pet in pets for does in ("is ill", "needs a vet", "will not eat")]
    examples = added_later(with_nones(texts), Examples([], []), "pets")
    examples = replace(examples, sampled=[sampled] * len(examples.texts))
    honoured, vetoed = (
        share(learn(each, encode, "auto", {"pets": ""}).model, texts, ["pets"], encode)
        for each in (examples, replace(examples, unconsidered=None))
    )
    assert (honoured, vetoed) == (1, 0)


def test_a_later_none_still_counts_against_the_newer_category(encode):
    misses = [f"{text} vacancy career salary recruiter" for text in about(NEW, 60, 7)]
    newer = joined(examples_of({NEW: about(NEW, 20, 4)}), Examples(misses[:40], [()] * 40))
    model = learn(added_later(with_nones(about(NEW, 50, 2)), newer), encode, "semantic").model
    assert share(model, misses[40:], [], encode) >= 0.9
    assert share(model, about(NEW, 50, 5), [NEW], encode) >= 0.9


@pytest.mark.parametrize("algorithm", ["linear", "semantic"])
@pytest.mark.parametrize("newer", [tagged(200, 1), examples_of({NEW: about(NEW, 10, 4)})])
def test_with_several_categories_older_examples_do_not_deny_a_newer_one(algorithm, newer, encode):
    full = tagged(500)
    rows = [row for row, names in enumerate(full.categories) if names != (NEW,)]
    older = full.take(rows)
    older = replace(older, categories=[tuple(set(names) - {NEW}) for names in older.categories])
    examples, test = added_later(older, newer), tagged(200, 2)
    true = {row for row, names in enumerate(test.categories) if NEW in names}

    def overlap(trained):
        results = trained.model.classify(test.texts, encode)
        given = {row for row, result in enumerate(results) if NEW in result.categories}
        return len(given & true) / len(given | true)

    trained = learn(examples, encode, algorithm)
    assert overlap(trained) >= overlap(learn(replace(examples, unconsidered=None), encode, algorithm)) + 0.1
    assert next(each for each in trained.report.categories if each.id == NEW).precision >= 0.9


def test_a_name_that_is_no_category_changes_nothing():
    examples = with_nones(vacancies(20, 3))
    marked = added_later(examples, Examples([], []), "deleted since")
    assert dump_model(learn(marked).model) == dump_model(learn(examples).model)

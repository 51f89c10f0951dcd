"""Telling whether new texts come from the same source as earlier ones."""

import random

from app.engine.diagnostics.drift import differ
from tests.support.piles import WORDS


def sample(seed, kinds):
    chance = random.Random(seed)
    return [" ".join(chance.sample(WORDS[chance.choice(kinds)], 5)) for _ in range(100)]


def test_two_samples_of_one_source_seldom_differ():
    assert sum(differ(sample(n, [*WORDS]), sample(n + 100, [*WORDS])) for n in range(20)) <= 1


def test_a_new_subject_or_another_mix_does():
    assert differ(sample(0, ["cats", "dogs"]), sample(1, ["cats", "dogs", None]))
    assert differ(sample(0, ["cats", "dogs"]), sample(1, ["cats"] * 9 + ["dogs"]))


def test_texts_without_words_do_not():
    assert not differ(["", " "], ["  "])

"""Made-up opinions whose topics and tones are known."""

import random

SUBJECTS = {
    "Food": ["soup", "pasta", "steak", "dessert", "salad", "pizza"],
    "Staff": ["waiter", "waitress", "host", "manager", "barman", "server"],
}
PHRASES = {
    "positive": ["was wonderful", "was excellent", "was lovely", "was really great"],
    "negative": ["was awful", "was terrible", "was disgusting", "was really bad"],
    # No model can tell these, so that a spot check has mistakes to correct.
    "hidden": ["was the usual", "was as last time"],
}


def opinions(count, seed, *, several):
    """By text, its tones."""
    chance, texts = random.Random(seed), {}
    while len(texts) < count:
        topics = chance.sample(list(SUBJECTS), chance.choice([1, 2]) if several else 1)
        kinds = {topic: chance.choice(list(PHRASES)) for topic in topics}
        said = (f"The {chance.choice(SUBJECTS[it])} {chance.choice(PHRASES[kinds[it]])}." for it in topics)
        text = f"{' '.join(said)} Visit {chance.randrange(1000)}"
        texts[text] = {topic: "negative" if kind == "hidden" else kind for topic, kind in kinds.items()}
    return texts

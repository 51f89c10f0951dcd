"""Made-up texts whose right answers are known, and the calls of a spot check."""

import random

WORDS = {
    "cats": ["cat", "kitten", "purrs", "meows", "whiskers", "milk", "mouse", "sofa"],
    "dogs": ["dog", "puppy", "barks", "wags", "leash", "bone", "stick", "postman"],
    None: ["invoice", "tax", "salary", "meeting", "printer", "office", "budget", "audit"],
}
HTML = {"Accept": "text/html"}


def texts_of(count, seed, kinds=tuple(WORDS)):
    """By text, its category."""
    chance, texts = random.Random(seed), {}
    while len(texts) < count:
        kind = chance.choice(kinds)
        texts[" ".join(chance.sample(WORDS[kind], 5))] = kind
    return texts


TRUTH = texts_of(120, seed=1)


def draw(client, at, **options):
    reply = client.post(f"{at}/checks", json=options)
    assert reply.status_code == 201, reply.json
    return reply.json


def answer_of(document, truth=TRUTH):
    return {"id": document["id"], "categories": [name] if (name := truth[document["text"]]) else []}


def answer(client, check, documents=None, truth=TRUTH):
    answers = [answer_of(each, truth) for each in documents or check["documents"]]
    return client.put(check["href"], json={"answers": answers}).json


def pile_of(wanted, others, seed=0):
    """By text, whether it is about cats."""
    chance = random.Random(seed)
    kinds = ["cats"] * wanted + [chance.choice(["dogs", None]) for _ in range(others)]
    chance.shuffle(kinds)
    return {
        f"{' '.join(chance.sample(WORDS[kind], 4))} {seed}x{n}": kind == "cats"
        for n, kind in enumerate(kinds)
    }

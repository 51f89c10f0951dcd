"""Made-up examples for the engine's tests. The support messages are model-labelled."""

import random

from app.engine.examples import Examples, TrainingSet
from app.engine.training.pipeline import train
from app.records.settings import Settings

TOPICS = {
    "billing": "invoice refund payment charge receipt price subscription card overdue discount tax bill",
    "bug": "crash error freeze broken exception glitch restart stuck blank timeout corrupt fails",
    "shipping": "parcel courier delivery tracking address package customs warehouse van depot late lost",
}
FILLER = (
    "the a my of to is it and for with this that have you please today again still really just about "
    "hello thanks team need help since yesterday morning week very could would when after before our"
)
MESSAGES = {
    "billing": [
        "I was charged twice this month", "Please send me the invoice", "How do I get a refund?",
        "My credit card was declined", "Why did the price go up?", "I want my money back",
        "The receipt shows the wrong amount", "Can I pay by bank transfer?", "Cancel the subscription fee",
        "Is tax included in the total?", "That is too expensive for us", "You owe me twenty dollars",
    ],
    "bug": [
        "The app crashes on start", "I get an error when saving", "The screen freezes all the time",
        "Nothing happens when I click the button", "The page will not load", "It hangs after the update",
        "The website is broken in Firefox", "Sync throws an exception", "Menus flicker and vanish",
        "The program closes by itself", "Software keeps restarting", "Login form shows a blank window",
    ],
    "shipping": [
        "Where is my parcel?", "The courier never came", "Can you deliver to Norway?",
        "My package arrived damaged", "I need a tracking number", "Change the postal address",
        "The box is stuck at customs", "How long does express mail take?", "The driver left it outside",
        "When will the order be dispatched?", "It was sent to a neighbour", "Do you ship overseas?",
    ],
}  # fmt: skip


def examples_of(texts_by_category):
    pairs = [(text, (name,)) for name, texts in texts_by_category.items() for text in texts]
    return Examples([text for text, _ in pairs], [names for _, names in pairs])


def support_messages():
    return examples_of(MESSAGES)


def sentence(chance, *names, keywords=3):
    words = chance.sample(FILLER.split(), 6)
    for name in names:
        words += chance.sample(TOPICS[name].split(), keywords)
    chance.shuffle(words)
    return " ".join(words)


def topics(each, seed=0):
    """`each` documents of every topic, sorted by topic."""
    chance = random.Random(seed)
    return examples_of({name: [sentence(chance, name) for _ in range(each)] for name in TOPICS})


def overlapping(sizes, seed=0, noise=0.3):
    """Documents whose keywords come from any topic with the chance `noise`, so that some are hard."""
    chance = random.Random(seed)

    def document(name):
        sources = [chance.choice(list(sizes)) if chance.random() < noise else name for _ in range(3)]
        return sentence(chance, *sources, keywords=1)

    return examples_of({name: [document(name) for _ in range(size)] for name, size in sizes.items()})


def tagged(count, seed=0):
    chance = random.Random(seed)
    names = [tuple(chance.sample(list(TOPICS), chance.choice((1, 1, 2)))) for _ in range(count)]
    return Examples([sentence(chance, *own) for own in names], names)


def joined(*parts):
    texts = [text for part in parts for text in part.texts]
    return Examples(texts, [names for part in parts for names in part.categories])


def learn(examples, encode=None, algorithm="linear", descriptions=None, pile=(), **settings):
    given = TrainingSet(examples, descriptions or {}, pile)
    *_, trained = train(given, Settings(algorithm=algorithm, **settings), encode)
    return trained


def answer(trained, text, encode=None):
    return trained.model.classify([text], encode, top=0)[0]


def likelihood(trained, text, category, encode=None):
    return next(each.likelihood for each in answer(trained, text, encode).ranking if each.id == category)

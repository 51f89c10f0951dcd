"""Processes that write to, classify with and clean up one classifier, all at once."""

import os
import random
from collections import Counter

from app.config import Config
from app.repository.catalog import Catalog
from app.repository.compaction import compact
from app.service.classifiers import open_classifier
from app.web.application import create_app
from tests.aws.scripts import TOPICS, C, rows


def _client(url, environment):
    os.environ.update(environment)
    return create_app(Config(store=url)).test_client()


def write(url, environment, writer, count):
    """Add documents, and change or delete some. Returns what must be stored, by id."""
    client, chance, kept = _client(url, environment), random.Random(writer), {}

    def sent(reply, status):
        assert reply.status_code == status, reply.text
        return reply.json

    for number, (text, name) in enumerate(rows(count, seed=writer)):
        document = {"text": f"{text} by {writer}", "category": name}
        own_id = {"id": f"{writer}-{number}"} if number % 2 else {}
        kept[sent(client.post(f"{C}/documents", json=document | own_id), 201)["id"]] = document
        id = chance.choice(list(kept))
        if number % 8 == 3:
            kept[id] = {"text": f"{kept[id]['text']} changed", "category": chance.choice(list(TOPICS))}
            sent(client.put(f"{C}/documents/{id}", json=kept[id]), 200)
        elif number % 8 == 7:
            sent(client.delete(f"{C}/documents/{id}"), 200)
            del kept[id]
    return kept


def classify(url, environment, stop):
    """Returns how often each status came."""
    client, statuses = _client(url, environment), Counter()
    while not stop.wait(0.3):
        statuses[client.post(f"{C}/classify", json={"text": "courier parcel"}).status_code] += 1
        statuses[client.get(f"{C}/documents?order=newest").status_code] += 1
    return statuses


def keep_compacting(url, environment, stop):
    os.environ.update(environment)
    classifier = open_classifier(Catalog(Config(store=url)), "c")
    while not stop.wait(1):
        compact(classifier)

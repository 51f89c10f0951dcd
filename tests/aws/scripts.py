"""What a script does with a deployed Sortwell, and made-up rows to do it with."""

import csv
import io
import random
import time

import urllib3

C = "/classifiers/c"
TOPICS = {
    "billing": "invoice payment charge refund receipt card price overdue",
    "shipping": "parcel delivery courier tracking address late warehouse box",
    "account": "password login profile username locked email reset settings",
}
_FILLER = "please the my about today again with thanks hello could you help regarding our issue"


def rows(count, words=8, seed=0):
    """Distinct (text, category) pairs. Each text ends in its number."""
    chance, names = random.Random(seed), list(TOPICS)
    pools = {name: (f"{own} " * 3 + _FILLER).split() for name, own in TOPICS.items()}
    for number in range(count):
        name = names[number % len(names)]
        text = " ".join([*chance.sample(TOPICS[name].split(), 2), *chance.choices(pools[name], k=words - 2)])
        yield f"{text} {number}", name


def as_csv(pairs):
    out = io.StringIO()
    csv.writer(out).writerows([("text", "category"), *pairs])
    return out.getvalue().encode()


def from_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def teach(call, count=30, algorithm="linear"):
    assert call("POST", "/classifiers", json={"id": "c", "algorithm": algorithm}).status_code == 201
    added = call(
        "POST", f"{C}/documents", json=[{"text": text, "category": name} for text, name in rows(count)]
    )
    assert added.json["added"] == count


def stage(call, name, data):
    """Send a file straight to the bucket, and return the upload's id."""
    upload = call("POST", f"{C}/uploads", json={"files": [{"name": name, "size": len(data)}]}).json
    assert (
        urllib3.request("POST", upload["url"], fields=upload["fields"] | {"file": (name, data)}).status == 204
    )
    return upload["id"]


def fetched(reply):
    """The body, from the bucket if the reply leads there."""
    if reply.status_code != 303:
        assert reply.status_code == 200, reply.text
        return reply.data
    found = urllib3.request("GET", reply.location)
    assert found.status == 200
    return found.data


def finished(call, url):
    deadline = time.monotonic() + 180
    while (job := call("GET", url).json)["state"] == "running":
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert job["state"] == "done", job
    return job["result"]


def import_file(call, name, data):
    reply = call("POST", f"{C}/documents", json={"upload": stage(call, name, data)})
    assert reply.status_code in (201, 202), reply.text
    return finished(call, reply.location) if reply.status_code == 202 else reply.json


def sort_file(call, name, data):
    reply = call("POST", f"{C}/classify", json={"upload": stage(call, name, data), "format": "csv"})
    if reply.status_code == 202:
        reply = call("GET", finished(call, reply.location)["href"])
    assert reply.status_code == 303, reply.text
    return from_csv(fetched(reply))


def train(call):
    while (reply := call("POST", f"{C}/train")).status_code == 202:
        pass
    assert reply.status_code == 200, reply.text
    return reply.json

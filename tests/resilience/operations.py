"""The operations that failures are injected into. Each says whether it was acknowledged."""

import io
import time
from unittest.mock import patch

from app.errors import Unavailable
from app.records.limits import DAY
from app.repository import draft
from app.web.views import imports, jobs
from tests.aws.scripts import C, as_csv, rows
from tests.resilience.support import failing, installation_on, next_client


def prepare(installation):
    """A classifier whose model is out of date, and whose segments hold deleted text."""
    client = next_client(installation)
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    given = [{"id": f"d{n}", "text": text, "category": name} for n, (text, name) in enumerate(rows(90))]
    client.post(f"{C}/documents", json=given[:80])
    client.post(f"{C}/documents", json=given[80:])
    client.post(f"{C}/train")
    client.delete(f"{C}/documents/d1")
    client.put(f"{C}/documents/d2", json={"text": "a changed password"})


def _acknowledged(reply):
    assert reply.status_code in (200, 201, 202, 503), reply.text
    return reply.status_code in (200, 201)


def import_array(installation):
    given = [{"id": "d3", "text": "replaced", "category": "new"}, {"text": "added", "category": "billing"}]
    return _acknowledged(next_client(installation).post(f"{C}/documents", json=given))


def import_as_job(installation):
    data = {"file": (io.BytesIO(as_csv(rows(20, seed=1))), "rows.csv")}
    with (
        patch.object(imports, "_SMALL_BYTES", 0),
        patch.object(jobs, "_SCRIPT_WAIT_SECONDS", 0),
        patch.object(draft, "SEGMENT_BYTES", 2000),
    ):
        return _acknowledged(next_client(installation).post(f"{C}/documents", data=data))


def train(installation):
    return _acknowledged(next_client(installation).post(f"{C}/train"))


def clean_up(installation):
    """Compacts, and a day later deletes what that retired."""
    try:
        for day in (1, 2):
            installation.sweep(time.time() + day * DAY)
    except Unavailable:
        return False
    return True


def delete_document(installation):
    return _acknowledged(next_client(installation).delete(f"{C}/documents/d4"))


def delete_category(installation):
    return _acknowledged(next_client(installation).delete(f"{C}/categories/account"))


def undo_import(installation):
    client = next_client(installation)
    listed = client.get(f"{C}/changes")
    return _acknowledged(listed) and _acknowledged(client.delete(listed.json[0]["href"]))


def delete_classifier(installation):
    return _acknowledged(next_client(installation).delete(C))


OPERATIONS = [
    import_array,
    import_as_job,
    train,
    clean_up,
    delete_document,
    delete_category,
    undo_import,
    delete_classifier,
]


def attempt(operation, url, kind, at):
    return operation(installation_on(url, failing(kind, at)))


def post_rows(url, classifier, given, kind=None, at=None):
    installation = installation_on(url, kind and failing(kind, at))
    assert next_client(installation).post(f"{classifier}/documents", json=given).status_code == 201
    return installation

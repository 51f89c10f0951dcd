"""One broad use of Sortwell through its API, for tests that watch what it does to the store."""

import io
import json
from urllib.parse import urlsplit

from tests.aws.events import PASSWORD
from tests.aws.scripts import as_csv, rows

T = "/classifiers/tour"
_PILE = dict(rows(60, seed=1))


def tour(call, store):
    """`call(method, url, **body)` acts as the owner. The `store` is for doing damage, which is repaired."""

    def ask(method, url, **body):
        reply = call(method, url, **body)
        while reply.status_code == 202:
            reply = call("GET", reply.location) if "/jobs/" in (reply.location or "") else call(method, url)
            if reply.is_json and "state" in reply.json and reply.json["state"] == "running":
                reply.status_code, reply.location = 202, urlsplit(reply.json["href"]).path
        assert reply.status_code < 400, (method, url, reply.text)
        return reply.json if reply.is_json else None

    assert call("POST", "/login", json={"password": "wrong"}).status_code == 401
    ask("POST", "/login", json={"password": PASSWORD})
    ask("POST", "/classifiers", json={"id": "tour", "algorithm": "linear"})
    _teach(ask)
    _sort(ask)
    _keep_a_file(ask)
    _check_and_repair(ask, store)
    _find_themes(ask)
    for page in ("", "/report", "/split", "/export?format=sortwell", "/review", "/review/suspects"):
        ask("GET", T + page)
    ask("DELETE", f"{T}/documents")
    ask("GET", "/classifiers")
    ask("DELETE", T)
    ask("POST", "/logout")


def _file(pairs):
    return {"file": (io.BytesIO(as_csv(pairs)), "rows.csv")}


def _teach(ask):
    ask("POST", f"{T}/documents", data=_file(rows(60)))
    ask("POST", f"{T}/documents", json=list(_PILE))
    ask("POST", f"{T}/documents", json=[{"id": id, "text": id, "category": "other"} for id in ("a", "b")])
    ask("PUT", f"{T}/documents/a", json={"text": "edited", "category": "billing"})
    ask("DELETE", f"{T}/documents/a")
    ask("PUT", f"{T}/categories/other", json={"id": "rest"})
    ask("DELETE", f"{T}/categories/rest")
    ask("DELETE", ask("GET", f"{T}/changes")[0]["href"])
    ask("POST", f"{T}/rules", json={"contains": "overdue", "category": "billing"})
    ask("DELETE", ask("GET", f"{T}/rules")[0]["href"])
    ask("POST", f"{T}/keys", json={"scope": "classify", "name": "script"})
    ask("DELETE", ask("GET", f"{T}/keys")[0]["href"])
    ask("POST", f"{T}/train")
    ask("PUT", f"{T}/pin", json={"model": ask("GET", T)["model"]["number"]})
    ask("DELETE", f"{T}/pin")


def _sort(ask):
    ask("POST", f"{T}/classify", json={"text": "a late parcel"})
    ask("DELETE", f"{T}/uploads/{ask('POST', f'{T}/uploads', data=_file(rows(5)))['id']}")
    upload = ask("POST", f"{T}/uploads", data=_file(rows(20, seed=2)))["id"]
    ask("POST", f"{T}/classify", json={"upload": upload, "format": "csv"})
    job = ask("GET", f"{T}/jobs")[0]["href"]
    ask("PUT", f"{job}/results/texts/7", json={"categories": ["billing"]})
    ask("GET", f"{job}/results")
    ask("GET", f"{job}/result")


def _keep_a_file(ask):
    file = ask("POST", f"{T}/files", data=_file(rows(20, seed=4)))["href"]
    ask("GET", f"{file}/results")
    ask("GET", f"{file}/download")
    ask("DELETE", file)
    ask("POST", f"{T}/files", data=_file(rows(10, seed=5)))


def _check_and_repair(ask, store):
    check = ask("POST", f"{T}/checks", json={"size": 30})
    answers = [{"id": each["id"], "categories": [_PILE[each["text"]]]} for each in check["documents"]]
    ask("PUT", check["href"], json={"answers": answers})
    ask("GET", f"{T}/results")
    head = json.loads(store.get("heads/tour"))
    frame = head["memory"]["checks"][check["id"]]["frame"]
    others = [
        each.key for area in ("data", "tmp") for each in store.list(f"{area}/tour/{head['incarnation']}/")
    ]
    for keys in ([frame], ["heads/tour"], [key for key in others if "/segments/" not in key]):
        for key in keys:
            store.put(key, b"damaged")
        assert ask("DELETE", f"{T}/damage")
        assert ask("GET", f"{T}/damage") == []


def _find_themes(ask):
    ask("POST", f"{T}/documents", json=[text for text, _ in rows(60, seed=3)])
    ask("POST", f"{T}/themes", json={})
    ask("PUT", f"{T}/themes", json={"count": 3})
    ask("POST", f"{T}/themes/accept", json={})

"""Screenings through Sortwell's routes, at ten texts a round: screen ALGORITHM FILE SEARCHES [all]

It prints each order of reading, which ends with the last wanted text unless `all` are read.
"""

import json
import sys
from pathlib import Path

from flask.testing import FlaskClient

from app.config import Config
from app.service.installation import Installation
from app.stores.memory import MemoryStore
from app.web.application import build_app

from ..jsonl import Row, read_rows


def screen(client: FlaskClient, algorithm: str, rows: list[Row], search: Row, *, whole: bool) -> list[int]:
    name = search["category"]
    settings = {"algorithm": algorithm, "categories": [{"id": name, "description": search["description"]}]}
    url = client.post("/classifiers", json=settings).location
    client.post(
        f"{url}/documents", json=[{"id": str(at), "text": row["text"]} for at, row in enumerate(rows)]
    )
    left = {at for at, row in enumerate(rows) if whole or name in row["labels"]}
    order, offered = list[int](), search["known"]
    while True:
        answers = [
            {"id": str(at), "about": name, "categories": [name] if name in rows[at]["labels"] else []}
            for at in offered
        ]
        assert client.put(f"{url}/review", json={"answers": answers}).get_json()["saved"] == len(offered) > 0
        if not (left := left.difference(offered)):
            return order
        reply = client.get(f"{url}/review/uncategorised", query_string={"find": name, "limit": 10})
        order += (offered := [int(each["id"]) for each in reply.get_json()])


def main(algorithm: str, file: str, searches: str, whole: str = "") -> None:
    client, rows = (
        build_app(Installation(Config(store=""), MemoryStore())).test_client(),
        read_rows(Path(file)),
    )
    for search in read_rows(Path(searches)):
        print(json.dumps(screen(client, algorithm, rows, search, whole=bool(whole))))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The requests by which a script, and by which a browser, uses each feature."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from .clients import Body, Client, Reply, fetch, form, json_body
from .jsonl import Row
from .processes import Failed

_POLL_SECONDS = 0.02


class Api:
    """JSON, from a server or from the Lambda handler."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def create(self, id: str, algorithm: str) -> None:
        self.client.request("POST", "/classifiers", json_body({"id": id, "algorithm": algorithm}))

    def delete(self, id: str) -> None:
        self.client.request("DELETE", f"/classifiers/{id}")

    def count(self, id: str) -> int:
        """From the list, because asking after the classifier itself would start its training."""
        [found] = (each for each in self.client.request("GET", "/classifiers").json() if each["id"] == id)
        return int(found["documents"])

    def import_file(self, id: str, file: Path, **options: str) -> None:
        self._finish(self._post(id, "documents", self._upload(id, file, **options)))

    def keep_file(self, id: str, file: Path) -> None:
        self._finish(self._post(id, "files", self._upload(id, file)))

    def train(self, id: str) -> None:
        while self._post(id, "train").status == 202:
            time.sleep(_POLL_SECONDS)

    def classify(self, id: str, text: str, *, explain: bool = False) -> None:
        self._post(id, f"classify?explain={explain:d}", self._document({"text": text}))

    def sort_file(self, id: str, file: Path) -> bytes:
        return self._download(self._post(id, "classify", self._upload(id, file, format="same")))

    def add(self, id: str, collection: str, row: Row) -> None:
        self._post(id, collection, self._document(row))

    def find_themes(self, id: str) -> None:
        """The job is followed in JSON, also for a page, which is opened once it is over."""
        self._finish(self.client.request("POST", f"/classifiers/{id}/themes"))
        self.get(id, "themes")

    def count_shares(self, id: str) -> None:
        self._finish(self.client.request("GET", f"/classifiers/{id}/results"))
        self.get(id, "results")

    def correct(self, id: str, row: Row) -> None:
        self.add(id, "documents", row)
        self.classify(id, row["text"])

    def get(self, id: str, path: str) -> None:
        self.client.request("GET", f"/classifiers/{id}/{path}")

    def read(self, id: str, path: str) -> Any:
        return self.client.request("GET", f"/classifiers/{id}/{path}").json()

    def results(self, id: str, texts: list[str]) -> Any:
        return self.client.request("POST", f"/classifiers/{id}/classify?top=1", json_body(texts)).json()

    def pin(self, id: str) -> None:
        [result] = self.results(id, ["Which model answers?"])
        self.client.request("PUT", f"/classifiers/{id}/pin", json_body({"model": result["model"]}))

    def draw_check(self, id: str, size: int, seed: int = 0) -> Any:
        body = json_body({"size": size, "seed": seed})
        return self.client.request("POST", f"/classifiers/{id}/checks", body).json()

    def answer_check(self, check: Row, labels: Mapping[str, list[str] | None]) -> Any:
        """Gives each document the labels of its text, and returns the check's figures."""
        answers = [
            {"id": each["id"], "categories": labels[each["text"].strip()]} for each in check["documents"]
        ]
        return self.client.request("PUT", check["href"], json_body({"answers": answers})).json()

    def take_back(self, check: Row) -> None:
        """Puts the check's documents back in the pile, and deletes it."""
        self.answer_check(check, {each["text"].strip(): None for each in check["documents"]})
        self.client.request("DELETE", check["href"])

    def _post(self, id: str, path: str, body: Body | None = None) -> Reply:
        return self.client.request("POST", f"/classifiers/{id}/{path}", body)

    def _document(self, row: Row) -> Body:
        return json_body(row)

    def _upload(self, id: str, file: Path, **options: str) -> Body:
        """The file as a form or, if the client cannot carry it, the id under which the bucket has it."""
        size = file.stat().st_size
        if size <= self.client.largest_upload:
            return form(file, **options)
        link = self._post(id, "uploads", json_body({"files": [{"name": file.name, "size": size}]})).json()
        data, content_type = form(file, **link["fields"])
        reply = fetch("POST", link["url"], data, {"content-type": content_type})
        if reply.status >= 300:
            raise Failed(f"The bucket refused the upload: {reply.data!r}")
        return json_body({"upload": link["id"], **options})

    def _finish(self, reply: Reply) -> Any:
        """Waits for the job that the reply started, if any, and returns its result."""
        if reply.status != 202:
            return None
        url = reply.headers.get("location") or reply.headers["hx-redirect"]
        while (job := self.client.request("GET", url).json())["state"] == "running":
            time.sleep(_POLL_SECONDS)
        if job["state"] == "failed":
            raise Failed(job["error"])
        return job["result"]

    def _download(self, reply: Reply) -> bytes:
        result = self._finish(reply)
        return (self.client.request("GET", result["href"]) if result else reply).data


class Page(Api):
    """The requests that the pages send, up to the last reply. No browser draws them."""

    def import_file(self, id: str, file: Path, **options: str) -> None:
        """Ends before the summary page, which starts a training that would slow the next job."""
        self._finish(self._post(id, "documents", self._preview(id, file, "teach", **options)))

    def sort_file(self, id: str, file: Path) -> bytes:
        return self._download(self._post(id, "classify", self._preview(id, file, "sort", format="same")))

    def get(self, id: str, path: str) -> None:
        self._open(f"/classifiers/{id}/{path}")

    def _post(self, id: str, path: str, body: Body | None = None) -> Reply:
        return self.client.request("POST", f"/classifiers/{id}/{path}", body, hx_request="true")

    def _document(self, row: Row) -> Body:
        return Body(urlencode(row).encode(), "application/x-www-form-urlencoded")

    def _preview(self, id: str, file: Path, purpose: str, **options: str) -> Body:
        """Uploads the file, opens its preview, and returns the form that confirms it."""
        page = self._post(id, "uploads", form(file, purpose=purpose)).headers["hx-redirect"]
        self._open(page)
        return form(upload=urlsplit(page).path.rpartition("/")[2], guess="true", **options)

    def _open(self, url: str) -> None:
        while (reply := self.client.request("GET", url, accept="text/html")).status == 303:
            url = reply.headers["location"]

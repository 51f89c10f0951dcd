"""The queries of the database store for MongoDB."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure, DuplicateKeyError, PyMongoError

from ..errors import Unavailable
from .database import DatabaseStore, Row, wrong_address

_REMEDIES = {
    13: "refuses access. Give a user who has the readWrite role on the database",
    18: "does not accept the user name and password. Correct them, or add ?authSource=admin to the address",
}


class MongoStore(DatabaseStore):
    """A piece's `_id` is its version and number, so the index that every collection has is enough."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        try:
            client: MongoClient[dict[str, Any]] = MongoClient(
                url,
                connect=False,
                w="majority",
                journal=True,
                readPreference="primary",
                serverSelectionTimeoutMS=5_000,
                socketTimeoutMS=60_000,
            )
            database = client.get_default_database()
        except (PyMongoError, ValueError):
            raise wrong_address(url) from None
        weakref.finalize(self, client.close)
        self._objects = database["sortwell_objects"]
        self._further = database["sortwell_pieces"]

    def _rows(self, keys: Sequence[str], with_data: bool) -> Sequence[Row]:
        return self._find({"$in": keys}, with_data)

    def _rows_between(self, low: str, high: str) -> Sequence[Row]:
        return self._find({"$gte": low, "$lte": high}, with_data=False)

    def _upsert(self, row: Row) -> None:
        with _explained():
            self._objects.replace_one({"_id": row.key}, _fields(row), upsert=True)

    def _insert(self, row: Row) -> bool:
        with _explained():
            try:
                self._objects.insert_one(_fields(row))
            except DuplicateKeyError:
                return False
        return True

    def _replace(self, row: Row, version: str) -> bool:
        with _explained():
            return (
                self._objects.replace_one({"_id": row.key, "version": version}, _fields(row)).matched_count
                == 1
            )

    def _delete_rows(self, keys: Sequence[str], versions: Sequence[str]) -> int:
        with _explained():
            return self._objects.delete_many(
                {"_id": {"$in": keys}, "version": {"$in": versions}}
            ).deleted_count

    def _add_piece(self, version: str, number: int, data: bytes, written: float) -> None:
        with _explained():
            self._further.insert_one({"_id": _piece_id(version, number), "written": written, "data": data})

    def _pieces(self, version: str, numbers: range) -> Sequence[bytes]:
        ids = [_piece_id(version, number) for number in numbers]
        with _explained():
            return [piece["data"] for piece in self._further.find({"_id": {"$in": ids}}).sort("_id")]

    def _versions_with_pieces(self, written_before: float) -> Sequence[str]:
        with _explained():
            pieces = self._further.find({"written": {"$lt": written_before}}, {"_id": True})
            return [piece["_id"].partition("/")[0] for piece in pieces]

    def _delete_pieces(self, versions: Sequence[str]) -> None:
        ranges = [{"_id": {"$gt": f"{version}/", "$lt": f"{version}/~"}} for version in versions]
        with _explained():
            self._further.delete_many({"$or": ranges})

    def _find(self, keys: dict[str, Any], with_data: bool) -> Sequence[Row]:
        with _explained():
            found = self._objects.find({"_id": keys}, None if with_data else {"data": False})
            return [Row(key=fields.pop("_id"), **fields) for fields in found]


def _fields(row: Row) -> dict[str, Any]:
    fields = row._asdict()
    return {"_id": fields.pop("key"), **fields}


def _piece_id(version: str, number: int) -> str:
    return f"{version}/{number:08}"


@contextmanager
def _explained() -> Iterator[None]:
    """The driver's own words may quote the address or the data, so they are not passed on."""
    try:
        yield
    except ConnectionFailure:
        raise Unavailable(
            "The MongoDB server cannot be reached. Check that it is running, and its host and port."
        ) from None
    except PyMongoError as error:
        code = getattr(error, "code", 0)
        remedy = _REMEDIES.get(code, f"failed ({type(error).__name__} {code}). Try again in a moment")
        raise Unavailable(f"The MongoDB server {remedy}.") from None

"""Reads and writes JSON Lines. It imports little, because the peers' timed processes use it."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with path.open("w", encoding="utf-8") as out:
        out.writelines(encode(row) + "\n" for row in rows)
    return path


def is_multi_label(rows: Iterable[Row]) -> bool:
    return any(len(row["labels"]) > 1 for row in rows)

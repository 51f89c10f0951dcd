"""Temporary stores, named by the environment variables that lead to them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support import servers

from .processes import PEERS_PYTHON, RELEASED_PROGRAMS, Variables

FOLDER, S3, MARIADB, MONGODB = KINDS = ("Folder", "S3 (MinIO)", "MariaDB", "MongoDB")


def isolate() -> None:
    """Keeps the user's own stores and accounts out of this process and its children."""
    kept = ("SORTWELL_ENCODER", PEERS_PYTHON, RELEASED_PROGRAMS)
    for name in list(os.environ):
        if name.startswith(("AWS_", "SORTWELL_")) and name not in kept:
            del os.environ[name]
    os.environ.update(servers.NO_AWS, ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@contextmanager
def fresh_store(kind: str) -> Iterator[Variables]:
    name = servers.fresh_name()
    if kind == FOLDER:
        with tempfile.TemporaryDirectory() as folder:
            yield {"SORTWELL_STORE": folder}
    elif kind == S3:
        with servers.minio() as variables:
            servers.s3_client(variables).create_bucket(Bucket=name)
            yield variables | {"SORTWELL_STORE": f"s3://{name}"}
    else:
        with servers.mariadb() if kind == MARIADB else servers.mongodb() as address:
            yield {"SORTWELL_STORE": f"{address}/{name}"}

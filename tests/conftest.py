"""Keeps every test away from the user's data and from AWS, and offers a fresh store of each kind."""

import os
from pathlib import Path

import hypothesis
import platformdirs
import pytest

from app.config import Config
from app.engine.encoders import ENCODERS
from app.errors import Unavailable
from app.service.classifiers import create_classifier
from app.service.encoders import Encoders
from app.service.installation import Installation
from tests.support import servers
from tests.support.hub import serving_hub, toys
from tests.support.missing import missing, sized, skip_if_quick, summary
from tests.support.shortcuts import take_shortcuts

DATA = Path(os.environ.get("SORTWELL_DATA") or Path(__file__).parents[2] / "shared" / "data")

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=sized(20, 50),
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        terminalreporter.write_line(summary(skipped), yellow=True)


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Covers the whole session, so that fixtures of every scope and their subprocesses are covered."""
    default_folder = tmp_path_factory.mktemp("user-data")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "SORTWELL_")):
                patch.delenv(name)
        for name, value in servers.NO_AWS.items():
            patch.setenv(name, value)
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setenv("SORTWELL_STORE", str(default_folder))
        patch.setattr(platformdirs, "user_data_dir", lambda name, **_: str(default_folder / name))
        take_shortcuts(patch, tmp_path_factory.mktemp("templates"))
        yield


@pytest.fixture(scope="session")
def data_folder():
    if not DATA.is_dir():
        pytest.skip("public data in SORTWELL_DATA")
    return DATA


@pytest.fixture(scope="session")
def encoders():
    try:
        Encoders(None).load("minilm")
    except Unavailable:
        missing("a download from huggingface.co")
    return Encoders(None)


@pytest.fixture
def warm_encoders(encoders, monkeypatch):
    """Installations share their memory of recent texts, so the shipped examples are encoded only once."""
    start = Encoders.__init__

    def start_warm(self, *arguments, **options):
        start(self, *arguments, **options)
        self._recent, self._recent_lock = encoders._recent, encoders._recent_lock

    monkeypatch.setattr(Encoders, "__init__", start_warm)


def _serve(server):
    skip_if_quick("storage servers")
    try:
        with server() as address:
            yield address
    except servers.NotInstalled:
        missing(f"the server {server.__name__}")


@pytest.fixture(scope="session")
def minio_server():
    yield from _serve(servers.minio)


@pytest.fixture(scope="session")
def mariadb_server():
    yield from _serve(servers.mariadb)


@pytest.fixture(scope="session")
def mongodb_server():
    yield from _serve(servers.mongodb)


@pytest.fixture(scope="session")
def s3_client(minio_server):
    return servers.s3_client(minio_server)


@pytest.fixture
def folder_url(tmp_path):
    return str(tmp_path / "store")


@pytest.fixture
def s3_bucket(minio_server, s3_client, monkeypatch):
    for name, value in minio_server.items():
        monkeypatch.setenv(name, value)
    bucket = servers.fresh_name()
    s3_client.create_bucket(Bucket=bucket)
    return bucket


@pytest.fixture
def s3_url(s3_bucket):
    return f"s3://{s3_bucket}/sortwell"


@pytest.fixture
def mysql_url(mariadb_server):
    return f"{mariadb_server}/{servers.fresh_name()}"


@pytest.fixture
def mongodb_url(mongodb_server):
    return f"{mongodb_server}/{servers.fresh_name()}"


@pytest.fixture(params=["folder", "s3", "mysql", "mongodb"])
def store_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def installation(folder_url):
    """Its jobs run in the foreground."""
    return Installation(Config(store=folder_url))


@pytest.fixture
def classifier(installation):
    return create_classifier(installation.catalog, "c", {"algorithm": "linear"})


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A machine with empty caches, whose encoders are toys on a stand-in for the hub."""
    from huggingface_hub import constants

    for name, toy in toys().items():
        monkeypatch.setitem(ENCODERS, name, toy)
    monkeypatch.setattr("app.service.encoders._loaded", {})
    with serving_hub() as hub:
        hub.home = tmp_path / "hf"
        settings = {
            "ENDPOINT": hub.address,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(hub.home / "hub"),
            "HF_ASSETS_CACHE": str(hub.home / "assets"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DOWNLOAD_TIMEOUT": 60,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub

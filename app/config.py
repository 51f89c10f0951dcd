"""How this installation is set up. Each environment variable is declared once, with its help."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

VARIABLES = {
    "SORTWELL_STORE": "A folder, s3://bucket/prefix, mysql://… or mongodb://….",
    "SORTWELL_PASSWORD": "The owner's password. Without it only this computer is served.",
    "SORTWELL_ENCODER": "A folder that holds the sentence encoders, in place of the download.",
    "SORTWELL_ORIGINS": "Origins whose pages may call the API, separated by commas.",
    "SORTWELL_CONFIG": "A SortDC config.yaml.",
}


@dataclass(frozen=True)
class Declared:
    """A classifier that the configuration file declares. The settings given there are read-only."""

    id: str
    settings: Mapping[str, Any]
    store: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Config:
    store: str = field(repr=False)
    password: str | None = field(default=None, repr=False)
    encoder: str | None = None
    origins: tuple[str, ...] = ()
    host: str = "127.0.0.1"
    port: int = 1337
    log_file: str | None = None
    log_requests: bool = False
    classifiers: tuple[Declared, ...] = ()


def load_config(file: str | None = None, environ: Mapping[str, str] = os.environ) -> Config:
    origins = environ.get("SORTWELL_ORIGINS", "").replace(",", " ").split()
    config = Config(
        store=environ.get("SORTWELL_STORE") or _data_folder(),
        password=environ.get("SORTWELL_PASSWORD") or None,
        encoder=environ.get("SORTWELL_ENCODER") or None,
        origins=tuple(origin.rstrip("/").lower() for origin in origins),
    )
    file = file or environ.get("SORTWELL_CONFIG")
    return _with_file(config, file) if file else config


def _with_file(config: Config, file: str) -> Config:
    from .config_file import read_config_file

    given = read_config_file(file)
    return replace(
        config,
        host=given.webservice.get("host", config.host),
        port=given.webservice.get("port", config.port),
        log_file=given.log.get("filepath", "sortdc.log"),
        log_requests=given.log.get("verbose", True),
        classifiers=tuple(Declared(*classifier) for classifier in given.classifiers),
    )


def _data_folder() -> str:
    import platformdirs

    return platformdirs.user_data_dir("sortwell", appauthor=False)

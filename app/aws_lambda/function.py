"""One instance of a function: set up from its environment, it takes requests and the worker's tasks."""

import os
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec

from ..config import Config, load_config
from ..errors import SortwellError, Unavailable
from ..service.installation import Installation
from ..web.application import build_app
from . import ENCODER_FOLDER, worker
from .gateway import Gateway
from .password import Password
from .replies import fit_replies

VARIABLES = {
    "SORTWELL_PASSWORD_PARAMETER": "The parameter in SSM Parameter Store that holds the password.",
    "SORTWELL_WORKER": "The function that runs jobs. Without it they run inside the request.",
    "SORTWELL_STATE_MACHINE": "The state machine that sorts the parts of a large file in parallel.",
}
_PACKAGED_ENCODER = Path(__file__).parents[2] / ENCODER_FOLDER


class Function:
    def __init__(self, environ: Mapping[str, str]) -> None:
        config = replace(load_config(environ=environ), log_file=None, log_requests=True)
        if not config.encoder and _PACKAGED_ENCODER.is_dir():
            config = replace(config, encoder=str(_PACKAGED_ENCODER))
        self.installation = Installation(config)
        self._forgetful = _forgets(config, environ)
        self._password = Password(config.password, environ.get("SORTWELL_PASSWORD_PARAMETER"))
        if name := environ.get("SORTWELL_WORKER"):
            worker.connect(self.installation, name, environ.get("SORTWELL_STATE_MACHINE"))
        app = build_app(self.installation)
        app.config["MAY_ERASE"] = False  # its role may not
        fit_replies(app, self.installation.catalog.store)
        self._gateway = Gateway(app)

    def __call__(self, event: dict[str, Any], context: Any) -> dict[str, Any]:
        if "requestContext" not in event:
            return worker.perform(self.installation, event, context)
        try:
            self._prepare()
        except SortwellError as error:
            return _refusal(error.detail)
        return self._gateway(event, context)

    def _prepare(self) -> None:
        if self._forgetful:
            raise Unavailable("Lambda keeps no files between requests. Set SORTWELL_STORE to s3://BUCKET.")
        if (password := self._password.current()) != self.installation.config.password:
            self.installation.config = replace(self.installation.config, password=password)


def _forgets(config: Config, environ: Mapping[str, str]) -> bool:
    """On Lambda itself, the only folders that last are file systems mounted under /mnt."""
    on_lambda = environ.get("AWS_EXECUTION_ENV", "").startswith("AWS_Lambda_")
    return on_lambda and "://" not in config.store and not os.path.normpath(config.store).startswith("/mnt/")


def _refusal(detail: str) -> dict[str, Any]:
    status = HTTPStatus.SERVICE_UNAVAILABLE
    problem = {"type": "about:blank", "title": status.phrase, "status": status.value, "detail": detail}
    return {
        "statusCode": status.value,
        "headers": {"content-type": "application/problem+json", "cache-control": "no-store"},
        "body": msgspec.json.encode(problem).decode(),
        "isBase64Encoded": False,
    }

"""Calling AWS services other than S3."""

from functools import cached_property
from typing import Any

from ..errors import Unavailable


class Client:
    """Connects when it is first used, since most requests need none of these services."""

    def __init__(self, service: str) -> None:
        self._service = service

    def call(self, operation: str, **parameters: object) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            return getattr(self._client, operation)(**parameters)
        except (BotoCoreError, ClientError) as error:
            raise Unavailable(
                f"AWS did not carry out {self._service} {operation} ({type(error).__name__}). "
                "Try again in a moment. If it lasts, check the function's settings and role."
            ) from error

    @cached_property
    def _client(self) -> Any:
        import boto3
        from botocore.config import Config

        retries = {"mode": "standard", "total_max_attempts": 3}
        config = Config(connect_timeout=3, read_timeout=10, retries=retries)
        return boto3.Session().client(self._service, config=config)

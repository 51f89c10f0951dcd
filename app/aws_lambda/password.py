"""The owner's password: given outright, or kept in SSM Parameter Store."""

import time

from ..errors import Unavailable
from .clients import Client

FRESH_SECONDS = 120  # how long an instance may go on with a password that has been replaced


class Password:
    def __init__(self, given: str | None, parameter: str | None) -> None:
        self._value = given
        self._parameter = None if given else parameter
        self._read_at = 0.0
        self._ssm = Client("ssm")

    def current(self) -> str:
        # The wall clock, because it also runs while the instance is frozen.
        if self._parameter and time.time() - self._read_at >= FRESH_SECONDS:
            reply = self._ssm.call("get_parameter", Name=self._parameter, WithDecryption=True)
            self._value, self._read_at = reply["Parameter"]["Value"], time.time()
        if not self._value:
            raise Unavailable(
                "Sortwell serves nothing on Lambda without a password. "
                "Set SORTWELL_PASSWORD_PARAMETER or SORTWELL_PASSWORD."
            )
        return self._value

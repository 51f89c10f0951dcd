"""API keys: each opens one classifier to one degree, and only its hash is stored."""

import hashlib
import hmac
import secrets
import time

from msgspec.structs import replace

from ...errors import NotFound, TooLarge
from ...records.access import Scope
from ...records.ids import new_id
from ...repository.classifier import Classifier
from ...repository.head import Head, KeyRef

KEY_PREFIX = "sw."
KEYS = 100


def create_key(classifier: Classifier, name: str, scope: Scope) -> tuple[KeyRef, str]:
    """The key's record and its secret, which is not stored."""
    secret = f"{KEY_PREFIX}{classifier.head.id}.{secrets.token_urlsafe(24)}"
    key = KeyRef(
        id=new_id(), name=name, scope=scope, digest=_digest(classifier.head, secret), created=time.time()
    )

    def change(head: Head) -> Head:
        if len(head.keys) >= KEYS:
            raise TooLarge(f"A classifier can have at most {KEYS} keys. Revoke one first.")
        return replace(head, keys=(*head.keys, key))

    classifier.update(change)
    return key, secret


def revoke_key(classifier: Classifier, id: str) -> None:
    def change(head: Head) -> Head:
        if all(key.id != id for key in head.keys):
            raise NotFound("There is no such key. It may have been revoked already.")
        return replace(head, keys=tuple(key for key in head.keys if key.id != id))

    classifier.update(change)


def find_key(head: Head, secret: str) -> KeyRef | None:
    digest = _digest(head, secret)
    return next((key for key in head.keys if hmac.compare_digest(key.digest, digest)), None)


def _digest(head: Head, secret: str) -> str:
    return hashlib.sha256(f"{head.incarnation} {secret}".encode()).hexdigest()[:32]

"""The store in an S3 bucket, or in a server that speaks S3."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import filterfalse, groupby, islice, pairwise
from typing import IO, Any
from urllib.parse import quote

import boto3
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, LoginError, NoCredentialsError

from ..errors import Invalid, NotFound, Unavailable
from .keys import checked, checked_prefix, missing
from .pieces import PIECE_BYTES
from .protocol import Changed, Entry, Sieve, StoredObject, UploadLink, Versioned

_LINK_SECONDS = 900
_DELETES_A_CALL = 1000
_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")

_Version = dict[str, Any]  # a version or a delete marker, as S3 lists it

_BAD_KEYS = "does not accept these AWS credentials. Renew them, and check this computer's clock"
_REMEDIES = {
    "NoSuchBucket": "does not exist. Create it, or correct SORTWELL_STORE",
    "AccessDenied": "refuses access. Let these AWS credentials list it and read, write and delete in it",
    "InvalidAccessKeyId": _BAD_KEYS,
    "SignatureDoesNotMatch": _BAD_KEYS,
    "ExpiredToken": _BAD_KEYS,
    "RequestTimeTooSkewed": _BAD_KEYS,
}
_CONFIG = Config(
    signature_version="s3v4",
    connect_timeout=3,
    read_timeout=15,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    tcp_keepalive=True,
    # The signature already covers a hash of the body, and many S3 servers know no newer checksum.
    request_checksum_calculation="when_required",
)
# Without threads, one part of a large file is in memory at a time.
_TRANSFER = TransferConfig(use_threads=False, preferred_transfer_client="classic")


class S3Store:
    def __init__(self, url: str) -> None:
        self._bucket, _, prefix = url.removeprefix("s3://").rstrip("/").partition("/")
        if not re.fullmatch(r"[\w.-]+", self._bucket):
            raise Invalid(
                "Write an S3 store as s3://bucket or s3://bucket/prefix. "
                "Keys and endpoints go in AWS's own variables, such as AWS_ENDPOINT_URL."
            )
        self._prefix = f"{prefix}/" if prefix else ""
        self._made_client: Any = None
        self._making_client = threading.Lock()

    def get(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        # HTTP has no empty range, so ask for one byte and drop it.
        last = "" if stop is None else max(start, stop - 1)
        options = {"Range": f"bytes={start}-{last}"} if start or stop is not None else {}
        with self._explained(), _ignoring("InvalidRange"):
            data: bytes = self._get(key, **options)["Body"].read()
            return data if stop is None or stop > start else b""
        return b""

    def stream(self, key: str) -> Iterator[bytes]:
        def pieces(body: Any) -> Iterator[bytes]:
            with self._explained(), body:
                yield from body.iter_chunks(PIECE_BYTES)

        with self._explained():
            return pieces(self._get(key)["Body"])

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        with self._explained():
            if isinstance(data, bytes):
                self._client.put_object(**self._at(key), Body=data)
            else:
                self._client.upload_fileobj(data, **self._at(key), Config=_TRANSFER)

    def get_versioned(self, key: str, known: Versioned | None = None) -> Versioned:
        with self._explained():
            if known is None:
                return _versioned(self._get(key))
            with _ignoring("304"):
                return _versioned(self._get(key, IfNoneMatch=known.version))
            return known

    def swap(self, key: str, data: bytes, version: str | None) -> Versioned:
        condition = {"IfNoneMatch": "*"} if version is None else {"IfMatch": version}
        with self._explained(), _ignoring(*_LOST_RACE):
            if version is None or self._may_have(key, version):
                return Versioned(
                    data, self._client.put_object(**self._at(key), Body=data, **condition)["ETag"]
                )
        raise Changed(key)

    def list(self, prefix: str) -> Iterator[Entry]:
        with self._explained():
            for page in self._pages("list_objects_v2", checked_prefix(prefix)):
                for found in page.get("Contents", ()):
                    if key := self._key_of(found):
                        yield Entry(key, found["Size"], found["LastModified"].timestamp())

    def delete(self, keys: Iterable[str]) -> None:
        with self._explained():
            self._delete_all({"Key": self._prefix + checked(key)} for key in keys)

    def delete_unchanged(self, key: str, version: str) -> None:
        with self._explained(), _ignoring(*_LOST_RACE):
            if self._may_have(key, version):
                self._client.delete_object(**self._at(key), IfMatch=version)

    def forget(self, before: float, own: Sieve) -> None:
        expired: dict[StoredObject, list[_Version]] = {}
        with self._explained():
            for key, history in self._histories():
                for life in _lives(history):
                    if versions := _expired(life, before):
                        expired[StoredObject(key, partial(self._read_version, life[0]))] = versions
            old = [version for sample in own(expired) for version in expired[sample]]
            # Markers go last: deleting one that still hides a version would bring that version back.
            for versions in ([*filterfalse(_is_marker, old)], [*filter(_is_marker, old)]):
                self._delete_all({"Key": each["Key"], "VersionId": each["VersionId"]} for each in versions)
            self._abort_uploads(before, own)

    def upload_link(self, key: str, max_bytes: int) -> UploadLink:
        with self._explained():
            form = self._signer.generate_presigned_post(
                **self._at(key), Conditions=[["content-length-range", 0, max_bytes]], ExpiresIn=_LINK_SECONDS
            )
        return UploadLink(form["url"], form["fields"])

    def download_link(self, key: str, filename: str, content_type: str) -> str:
        plain_name = re.sub(r"[^A-Za-z0-9._ -]", "_", filename)
        disposition = f"attachment; filename=\"{plain_name}\"; filename*=UTF-8''{quote(filename, safe='')}"
        headers = {"ResponseContentDisposition": disposition, "ResponseContentType": content_type}
        with self._explained():
            link: str = self._signer.generate_presigned_url(
                "get_object", self._at(key) | headers, _LINK_SECONDS
            )
        return link

    @property
    def _client(self) -> Any:
        with self._making_client:
            if self._made_client is None:
                self._made_client = boto3.Session().client("s3", config=_CONFIG)
            return self._made_client

    @cached_property
    def _signer(self) -> Any:
        """Left alone, boto3 signs for AWS's global address, whose redirect to the region stops a browser."""
        if not self._on_aws:
            return self._client
        return boto3.Session().client("s3", config=_CONFIG.merge(Config(s3={"addressing_style": "virtual"})))

    @property
    def _on_aws(self) -> bool:
        return bool(self._client.meta.endpoint_url.endswith(".amazonaws.com"))

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + checked(key)}

    def _key_of(self, listed: dict[str, Any]) -> str | None:
        """The key of something listed, unless no store can have written it, like a console's `folder/`."""
        if listed["Key"].startswith(self._prefix):
            with suppress(Invalid):
                return checked(listed["Key"].removeprefix(self._prefix))
        return None

    def _get(self, key: str, **options: str) -> Any:
        with _ignoring("NoSuchKey"):
            return self._client.get_object(**self._at(key), **options)
        raise missing(key)

    def _may_have(self, key: str, version: str) -> bool:
        """AWS checks the version itself. MinIO does not on a delete or a missing key, so there look first."""
        if self._on_aws:
            return True
        try:
            return self.get_versioned(key, Versioned(b"", version)).version == version
        except NotFound:
            return False

    def _pages(self, operation: str, prefix: str) -> Any:
        return self._client.get_paginator(operation).paginate(
            Bucket=self._bucket, Prefix=self._prefix + prefix
        )

    def _histories(self) -> Iterator[tuple[str, Sequence[_Version]]]:
        """Each key's versions and delete markers, oldest first."""
        listed = (
            version
            for page in self._pages("list_object_versions", "")
            for version in sorted(
                page.get("Versions", []) + page.get("DeleteMarkers", []), key=lambda v: v["Key"]
            )
        )
        for key, versions in groupby(listed, key=self._key_of):
            if key:
                # S3 lists the newest first, and that order holds for versions of the same second.
                yield (
                    key,
                    sorted(versions, key=lambda v: (v["IsLatest"], v["LastModified"]), reverse=True)[::-1],
                )

    def _read_version(self, version: _Version, size: int) -> bytes:
        if _is_marker(version):
            return b""
        at = {"Bucket": self._bucket, "Key": version["Key"], "VersionId": version["VersionId"]}
        # Another program's version may be empty, archived, or encrypted with a key of its own.
        with _ignoring("InvalidRange", "NoSuchVersion", "NoSuchKey", "InvalidObjectState", "AccessDenied"):
            data: bytes = self._client.get_object(**at, Range=f"bytes=0-{size - 1}")["Body"].read()
            return data
        return b""

    def _abort_uploads(self, before: float, own: Sieve) -> None:
        # MinIO finds no uploads by prefix, so those of the whole bucket are listed.
        pages = self._client.get_paginator("list_multipart_uploads").paginate(Bucket=self._bucket)
        uploads = {
            StoredObject(key, lambda size: b""): upload["UploadId"]  # its parts cannot be read
            for page in pages
            for upload in page.get("Uploads", ())
            if (key := self._key_of(upload)) and upload["Initiated"].timestamp() < before
        }
        for sample in own(uploads):
            with _ignoring("NoSuchUpload"):
                self._client.abort_multipart_upload(**self._at(sample.key), UploadId=uploads[sample])

    def _delete_all(self, objects: Iterator[dict[str, str]]) -> None:
        while batch := [*islice(objects, _DELETES_A_CALL)]:
            reply = self._client.delete_objects(Bucket=self._bucket, Delete={"Objects": batch, "Quiet": True})
            if failures := reply.get("Errors"):  # they come with status 200
                raise ClientError({"Error": failures[0]}, "DeleteObjects")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        bucket = f"The S3 bucket {self._bucket}"
        try:
            yield
        except NoCredentialsError as error:
            raise Unavailable(
                f"{bucket} needs AWS credentials. Run `aws login` or `aws configure`, or set AWS_PROFILE."
            ) from error
        except LoginError as error:
            raise Unavailable(f"{bucket} needs a new AWS session. Run `aws login` again.") from error
        except ClientError as error:
            remedy = _REMEDIES.get(_code(error), f"failed ({_code(error)}). Try again in a moment")
            raise Unavailable(f"{bucket} {remedy}.") from error
        except BotoCoreError as error:
            raise Unavailable(
                f"{bucket} cannot be reached ({type(error).__name__}). Check the network and AWS settings."
            ) from error


def _is_marker(version: _Version) -> bool:
    return "ETag" not in version


def _lives(history: Sequence[_Version]) -> Iterator[Sequence[_Version]]:
    """The history, cut after each delete. Whoever made the object anew owns it until the next delete."""
    births = [n for n in range(1, len(history)) if _is_marker(history[n - 1]) and not _is_marker(history[n])]
    return (history[start:stop] for start, stop in pairwise([0, *births, len(history)]))


def _expired(life: Sequence[_Version], before: float) -> list[_Version]:
    """A version is as old as the moment at which the next one took its place. A marker has its own age."""
    expired = [older for older, newer in pairwise(life) if newer["LastModified"].timestamp() < before]
    if _is_marker(life[-1]) and life[-1]["LastModified"].timestamp() < before:
        expired.append(life[-1])
    return expired


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))


@contextmanager
def _ignoring(*codes: str) -> Iterator[None]:
    """Like `suppress`, for S3's error codes."""
    try:
        yield
    except ClientError as error:
        if _code(error) not in codes:
            raise


def _versioned(reply: dict[str, Any]) -> Versioned:
    return Versioned(reply["Body"].read(), reply["ETag"])

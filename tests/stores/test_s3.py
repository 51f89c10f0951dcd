"""What is particular to S3: old versions, links, and its ways of failing."""

import hashlib
import json
import time
from datetime import UTC, datetime, timedelta

import pytest
import urllib3
from botocore.stub import Stubber

from app.errors import NotFound, Unavailable
from app.stores import open_store
from app.stores.protocol import Changed


@pytest.fixture
def store(s3_url):
    return open_store(s3_url)


@pytest.fixture
def kept(s3_client, s3_bucket):
    """Turns versioning on. Gives the sizes of the versions in the bucket and the number of delete markers."""
    s3_client.put_bucket_versioning(Bucket=s3_bucket, VersioningConfiguration={"Status": "Enabled"})

    def look():
        listed = s3_client.list_object_versions(Bucket=s3_bucket)
        return sorted(v["Size"] for v in listed.get("Versions", ())), len(listed.get("DeleteMarkers", ()))

    return look


def moment():
    time.sleep(0.02)
    now = time.time()
    time.sleep(0.02)
    return now


def test_an_old_version_is_as_old_as_its_replacement(store, kept):
    store.put("a", b"1")
    store.put("a", b"22")
    before_third = moment()
    store.put("a", b"333")
    before_delete = moment()
    store.delete(["a"])

    store.forget(before_third, list)
    assert kept() == ([2, 3], 1)
    store.forget(before_delete, list)
    assert kept() == ([3], 1)
    store.forget(moment(), list)
    assert kept() == ([], 0)


def test_forget_keeps_an_object_that_was_made_again(store, kept):
    store.swap("a", b"1", None)
    store.delete(["a"])
    store.swap("a", b"22", None)
    store.forget(moment(), list)
    assert kept() == ([2], 0)


def test_forget_and_list_stay_under_the_prefix(store, kept, s3_client, s3_bucket):
    for key, body in [("sortwell2/a", b"1"), ("sortwell2/a", b"22"), ("sortwell/folder/", b"")]:
        s3_client.put_object(Bucket=s3_bucket, Key=key, Body=body)
    store.forget(moment(), list)
    assert kept() == ([0, 1, 2], 0)
    assert list(store.list("")) == []


def test_forget_ends_unfinished_uploads(store, s3_client, s3_bucket):
    def unfinished(key):
        return len(s3_client.list_multipart_uploads(Bucket=s3_bucket, Prefix=key).get("Uploads", ()))

    for key in ("sortwell/a", "other/a"):
        s3_client.create_multipart_upload(Bucket=s3_bucket, Key=key)
    store.forget(time.time() - 60, list)
    assert unfinished("sortwell/a") == 1
    store.forget(time.time() + 60, list)
    assert (unfinished("sortwell/a"), unfinished("other/a")) == (0, 1)


def test_an_upload_link_takes_a_file_up_to_its_limit(store):
    link = store.upload_link("uploads/a", max_bytes=10)

    def post(data):
        return urllib3.request("POST", link.url, fields={**link.fields, "file": ("a.csv", data)}).status

    assert post(b"x" * 11) == 400
    with pytest.raises(NotFound):
        store.get("uploads/a")
    assert post(b"x" * 10) == 204
    assert store.get("uploads/a") == b"x" * 10


def test_a_download_link_keeps_any_file_name_as_text(store):
    store.put("a", b"rows")
    reply = urllib3.request("GET", store.download_link("a", 'é "x";\n.csv', "text/csv"))
    assert (reply.data, reply.headers["Content-Type"]) == (b"rows", "text/csv")
    assert reply.headers["Content-Disposition"] == (
        "attachment; filename=\"_ _x___.csv\"; filename*=UTF-8''%C3%A9%20%22x%22%3B%0A.csv"
    )


def test_a_missing_bucket_is_not_a_missing_object(s3_url):
    with pytest.raises(Unavailable, match="does not exist"):
        open_store("s3://no-such-bucket").get("a")


def test_wrong_credentials_are_named(store, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(Unavailable, match="credentials"):
        store.get("a")


def test_absent_credentials_are_named(store, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(Unavailable, match="aws configure"):
        store.get("a")


@pytest.fixture
def aws_login(minio_server, s3_url, tmp_path, monkeypatch):
    """A profile as `aws login` leaves it, with MinIO's keys. Gives the file that holds the session."""
    session = "arn:aws:iam::123456789012:user/someone"
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {session}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    keys = {
        "accessKeyId": minio_server["AWS_ACCESS_KEY_ID"],
        "secretAccessKey": minio_server["AWS_SECRET_ACCESS_KEY"],
        "sessionToken": "",
        "accountId": "123456789012",
        "expiresAt": (datetime.now(UTC) + timedelta(days=1)).isoformat(),
    }
    cached = tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json"
    cached.write_text(json.dumps({"accessToken": keys, "refreshToken": "-", "dpopKey": "-", "clientId": "-"}))
    return cached


def test_the_credentials_of_aws_login_work(store, aws_login):
    store.put("a", b"1")
    assert store.get("a") == b"1"


def test_an_ended_aws_login_is_named(store, aws_login):
    aws_login.unlink()
    with pytest.raises(Unavailable, match="Run `aws login` again"):
        store.get("a")


class TestRepliesThatOnlyAwsGives:
    """botocore's stubber answers in place of a server, and checks each call against S3's service model."""

    @pytest.fixture
    def stubber(self, store, monkeypatch):
        monkeypatch.setattr(store, "_may_have", lambda key, version: True)
        with Stubber(store._client) as stubber:
            yield stubber
            stubber.assert_no_pending_responses()

    @pytest.mark.parametrize("code", ["PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"])
    def test_a_lost_race(self, store, stubber, s3_bucket, code):
        call = {"Bucket": s3_bucket, "Key": "sortwell/a", "IfMatch": "1"}
        stubber.add_client_error("put_object", code, expected_params=call | {"Body": b""})
        stubber.add_client_error("delete_object", code, expected_params=call)
        with pytest.raises(Changed):
            store.swap("a", b"", "1")
        store.delete_unchanged("a", "1")

    def test_a_refused_delete_that_comes_with_status_200(self, store, stubber):
        stubber.add_response("delete_objects", {"Errors": [{"Key": "sortwell/a", "Code": "AccessDenied"}]})
        with pytest.raises(Unavailable, match="refuses access"):
            store.delete(["a"])

    def test_a_history_that_spans_two_pages(self, store, stubber, s3_bucket):
        def version(name, second):
            modified = datetime.fromtimestamp(second, UTC)
            return {
                "Key": "sortwell/a",
                "VersionId": name,
                "IsLatest": name == "gone",
                "LastModified": modified,
            }

        more = {"IsTruncated": True, "NextKeyMarker": "sortwell/a", "NextVersionIdMarker": "gone"}
        stubber.add_response("list_object_versions", {"DeleteMarkers": [version("gone", 5)], **more})
        stubber.add_response("list_object_versions", {"Versions": [version("text", 5) | {"ETag": "1"}]})
        for name in ("text", "gone"):
            delete = {"Objects": [{"Key": "sortwell/a", "VersionId": name}], "Quiet": True}
            stubber.add_response("delete_objects", {}, {"Bucket": s3_bucket, "Delete": delete})
        stubber.add_response("list_multipart_uploads", {})
        store.forget(10, list)

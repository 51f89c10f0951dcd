"""The SAM template is valid, safe, and in step with the code."""

import io
import time
from fnmatch import fnmatchcase

import boto3
import cfnlint.api
import pytest

from app.aws_lambda import function
from app.config import VARIABLES
from app.errors import Unavailable
from app.records import limits
from app.repository import cleanup, vectors
from app.service.sorting import parts
from infra.deploy import TEMPLATE
from infra.package import PYTHON
from tests.aws.cloud import context
from tests.aws.events import Caller
from tests.aws.scripts import C, as_csv, import_file, rows, sort_file, teach, train
from tests.aws.template import ACCOUNT, REGION, Template
from tests.support.serving import ROOT
from tests.support.tour import tour

# The action that IAM asks for, where it is not the operation's own name.
ACTIONS = {
    "CompleteMultipartUpload": "PutObject",
    "CreateMultipartUpload": "PutObject",
    "UploadPart": "PutObject",
    "ListObjectsV2": "ListBucket",
    "ListObjectVersions": "ListBucketVersions",
    "ListMultipartUploads": "ListBucketMultipartUploads",
}


def test_cfn_lint_finds_nothing_and_would_find_a_broken_state_machine():
    text = TEMPLATE.read_text()
    assert cfnlint.api.lint(text, regions=["us-east-1"]) == []
    assert cfnlint.api.lint(text.replace("ItemsPath:", "ItemPath:"), regions=["us-east-1"])


def test_the_bucket_is_private_encrypted_versioned_and_outlives_the_stack():
    template = Template()
    bucket = template["Bucket"]
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert bucket["BucketEncryption"]
    assert bucket["VersioningConfiguration"] == {"Status": "Enabled"}
    assert template.content["Resources"]["Bucket"]["DeletionPolicy"].startswith("Retain")


def test_expiry_agrees_with_the_limits():
    rules = {rule.get("Prefix", ""): rule for rule in Template()["Bucket"]["LifecycleConfiguration"]["Rules"]}
    assert rules.keys() == {"", "tmp/", cleanup.REPLIES}
    assert "ExpirationInDays" not in rules[""]
    assert (
        rules[""]["NoncurrentVersionExpiration"]["NoncurrentDays"] * limits.DAY == limits.OLD_VERSION_SECONDS
    )
    assert rules["tmp/"]["ExpirationInDays"] * limits.DAY == limits.KEEP_SECONDS


def test_the_functions_suit_the_package_and_the_limits():
    template = Template()
    shared = template.content["Globals"]["Function"]
    assert shared["Runtime"] == f"python{PYTHON}"
    assert shared["Timeout"] <= limits.GRACE_SECONDS / 2
    assert shared["EphemeralStorage"]["Size"] * limits.MB >= limits.FILE_BYTES + 2 * limits.UNPACKED_BYTES
    given = template.environment("Web").keys() | template.environment("Worker").keys()
    assert given <= (VARIABLES | function.VARIABLES).keys() - {"SORTWELL_PASSWORD"}


def test_every_parameter_and_variable_is_documented():
    page = (ROOT / "docs" / "deployment.md").read_text()
    assert [
        name for name in [*Template().content["Parameters"], *function.VARIABLES] if f"`{name}`" not in page
    ] == []


def needs(service, operation, given):
    """The (action, resource) pairs that IAM checks for a call."""
    if service == "lambda":
        return [
            ("lambda:InvokeFunction", f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{given['FunctionName']}")
        ]
    if service == "ssm":
        return [(f"ssm:{operation}", f"arn:aws:ssm:{REGION}:{ACCOUNT}:parameter{given['Name']}")]
    if service == "stepfunctions":
        return [(f"states:{operation}", given["stateMachineArn"])]
    bucket = f"arn:aws:s3:::{given['Bucket']}"
    if operation == "CreateBucket":  # no call: botocore borrows its URL when it signs a form for an upload
        return [("s3:PutObject", f"{bucket}/tmp/any")]
    if operation == "GetObject" and "VersionId" in given:
        return [("s3:GetObjectVersion", f"{bucket}/{given['Key']}")]
    if operation == "DeleteObjects":
        return [
            (
                "s3:DeleteObjectVersion" if "VersionId" in each else "s3:DeleteObject",
                f"{bucket}/{each['Key']}",
            )
            for each in given["Delete"]["Objects"]
        ]
    return [
        (f"s3:{ACTIONS.get(operation, operation)}", f"{bucket}/{given['Key']}" if "Key" in given else bucket)
    ]


class BrokenFile(io.BytesIO):
    def read(self, size):
        if self.tell():
            raise Unavailable("The file cannot be read.")
        return super().read(size)


def test_each_role_allows_the_calls_that_its_function_makes_and_no_others(cloud, monkeypatch):
    made = {"Web": set(), "Worker": set()}
    functions = {name: function.Function(cloud.template.environment(name)) for name in made}
    new_session, connecting = boto3.Session, []

    def recording_session():
        session, calls = new_session(), made[connecting[-1]]

        def record(params, model, **_):
            calls.update(needs(model.service_model.service_name, model.name, params))

        session.events.register("provide-client-params", record)
        return session

    def run(name, event):
        # A client is made at its first use, and until then a request waits for the worker or the reverse.
        connecting.append(name)
        return functions[name](event, context())

    monkeypatch.setattr(boto3, "Session", recording_session)
    monkeypatch.setattr(parts, "PART_DOCUMENTS", 5)
    monkeypatch.setattr(vectors, "_SMALL_SHARDS", 0)
    cloud.worker = lambda event: run("Worker", event)
    call = Caller(lambda event: run("Web", event))

    tour(call, functions["Worker"].installation.catalog.store)
    teach(call, algorithm="semantic")
    train(call)
    call("POST", f"{C}/documents", json={"text": "a late parcel", "category": "shipping"})
    train(call)
    sort_file(call, "rows.csv", as_csv(rows(110)))
    upload = call("POST", f"{C}/uploads", json={"files": [{"name": "a.csv", "size": 1}]}).json["id"]
    call("DELETE", f"{C}/uploads/{upload}")
    import_file(call, "rows.csv", as_csv(rows(40, seed=1)))
    cloud.settle()
    assert call("POST", f"{C}/classify", json=[{"text": "", "id": "x" * 200}] * 20_000).status_code == 303
    for each in functions.values():
        with pytest.raises(Unavailable):
            each.installation.catalog.store.put("tmp/broken", BrokenFile(bytes(11 * limits.MB)))
    call("DELETE", C)
    for day in (1, 2, 6):
        functions["Worker"].installation.sweep(time.time() + day * limits.DAY)

    assert cloud.errors == []
    for name, calls in made.items():
        grants = {grant for grant in cloud.template.grants(f"{name}Role") if not grant[0].startswith("logs:")}
        used = {
            (action, resource): {
                each for each in grants if each[0] == action and fnmatchcase(resource, each[1])
            }
            for action, resource in calls
        }
        assert [call for call, allowed_by in used.items() if not allowed_by] == [], name
        assert grants - set().union(*used.values()) == set(), name

"""The deployment's own logic, against stand-ins. botocore checks each call against the service's model."""

import json
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner

from app.engine.encoders import ENCODERS
from app.service.encoders.files import notice_key, store_key
from infra import deploy
from tests.aws.cloud import http_server
from tests.aws.template import ACCOUNT, PASSWORD_PARAMETER, Template

URL = "https://abcdefgh.lambda-url.us-east-1.on.aws/"


class Account:
    """STS, SSM, Lambda's quota, and CloudFormation with one stack, whose changes take two looks to end."""

    def __init__(self, bucket):
        self.bucket = bucket
        self.secrets, self.parameters, self.statuses, self.requests = {}, None, [], []
        self.failure = None
        self.unreserved = 1000

    def answer(self, request, body):
        if "/account-settings" in request.path:
            return (
                200,
                {},
                json.dumps({"AccountLimit": {"UnreservedConcurrentExecutions": self.unreserved}}).encode(),
            )
        if target := request.headers["X-Amz-Target"]:
            return self._ssm(target.split(".")[-1], json.loads(body))
        given = dict(parse_qsl(body.decode(), keep_blank_values=True))
        action = given["Action"]
        try:
            result = getattr(self, action)(given)
        except LookupError as error:
            detail = f"<Code>ValidationError</Code><Message>{error}</Message>"
            return 400, {}, f"<ErrorResponse><Error>{detail}</Error></ErrorResponse>".encode()
        return (
            200,
            {},
            f"<{action}Response><{action}Result>{result}</{action}Result></{action}Response>".encode(),
        )

    def _ssm(self, operation, given):
        name = given["Name"]
        if operation == "PutParameter":
            assert (given["Type"], given["Overwrite"] or name not in self.secrets) == ("SecureString", True)
            self.secrets[name] = given["Value"]
        return (200, {}, b"{}") if name in self.secrets else (400, {}, b'{"__type": "ParameterNotFound"}')

    def GetCallerIdentity(self, given):
        return f"<Account>{ACCOUNT}</Account>"

    def CreateStack(self, given):
        assert self.parameters is None
        return self._change(given, "CREATE", "DELETE_COMPLETE")

    def UpdateStack(self, given):
        return self._change(given, "UPDATE", "UPDATE_ROLLBACK_COMPLETE")

    def _change(self, given, kind, failed):
        keys = [key for key in given if key.endswith("ParameterKey")]
        parameters = {given[key]: given[key.replace("Key", "Value")] for key in keys}
        if parameters == self.parameters:
            raise LookupError("No updates are to be performed.")
        self.parameters = parameters
        self.requests.append(given)
        self.statuses = [f"{kind}_IN_PROGRESS", failed if self.failure else f"{kind}_COMPLETE"]
        return "<StackId>arn:stack</StackId>"

    def DescribeStacks(self, given):
        if not self.statuses:
            raise LookupError(f"Stack with id {given['StackName']} does not exist")
        status = self.statuses.pop(0) if len(self.statuses) > 1 else self.statuses[0]
        outputs = dict.fromkeys(Template().content["Outputs"], self.bucket) | {"Url": URL}
        listed = pairs("Parameter", self.parameters) + pairs("Output", outputs)
        return f"<Stacks><member><StackStatus>{status}</StackStatus>{listed}</member></Stacks>"

    def DescribeStackEvents(self, given):
        events = [(self.requests[-1]["ClientRequestToken"], self.failure), ("earlier", "An old failure")]
        members = "".join(
            f"<member><LogicalResourceId>Web</LogicalResourceId><ResourceStatus>CREATE_FAILED</ResourceStatus>"
            f"<ClientRequestToken>{token}</ClientRequestToken>"
            f"<ResourceStatusReason>{reason}</ResourceStatusReason></member>"
            for token, reason in events
        )
        return f"<StackEvents>{members}</StackEvents>"


def pairs(kind, values):
    members = (
        f"<member><{kind}Key>{k}</{kind}Key><{kind}Value>{v}</{kind}Value></member>"
        for k, v in values.items()
    )
    return f"<{kind}s>{''.join(members)}</{kind}s>"


@pytest.fixture
def account(s3_bucket, hub, monkeypatch):
    account = Account(s3_bucket)
    monkeypatch.setattr(deploy, "_POLL_SECONDS", 0)
    with http_server(account.answer) as address:
        for service in ("STS", "SSM", "LAMBDA", "CLOUDFORMATION"):
            monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", address)
        yield account


@pytest.fixture
def run(account, tmp_path):
    def run(*arguments, code=b"first"):
        (tmp_path / "lambda.zip").write_bytes(code)
        return CliRunner().invoke(
            deploy.deploy, [f"--zip={tmp_path}/lambda.zip", *arguments], catch_exceptions=False
        )

    return run


def test_a_first_deployment_prints_the_url_and_a_new_password(run, account, s3_client):
    result = run()
    assert (result.exit_code, result.stdout) == (0, f"{URL}\n")
    password = account.secrets[PASSWORD_PARAMETER]
    assert len(password) >= 20
    assert password in result.stderr
    assert password not in str(account.requests)
    declared = Template().content["Parameters"]
    required = {name for name in declared if "Default" not in declared[name]}
    assert account.parameters.keys() == required | {"ConcurrencyCap"}
    code = s3_client.get_object(Bucket=account.parameters["CodeBucket"], Key=account.parameters["CodeKey"])
    assert code["Body"].read() == b"first"
    assert len(account.requests[0]["TemplateBody"].encode()) <= 51_200  # CloudFormation's limit


def test_the_encoders_go_into_the_bucket_and_the_stack_stands_without_them(run, account, hub, s3_client):
    def stored():
        listed = s3_client.list_objects_v2(Bucket=account.bucket, Prefix="encoders/")
        return {each["Key"] for each in listed.get("Contents", ())}

    assert (run("--no-encoders").exit_code, hub.requests) == (0, [])
    hub.fault = "down"
    result = run()
    assert (result.stdout, stored()) == (f"{URL}\n", set())
    assert "multilingual is not in the bucket" in result.stderr
    hub.mend()
    run()
    assert stored() == {key(name) for name in ENCODERS for key in (store_key, notice_key)}


def test_an_upgrade_keeps_the_password_and_the_parameters(run, account):
    run("--set", "ConcurrencyCap=50")
    secrets, first = dict(account.secrets), account.parameters["CodeKey"]
    assert run(code=b"second").stdout == f"{URL}\n"
    assert account.parameters["CodeKey"] != first
    assert (account.parameters["ConcurrencyCap"], account.secrets) == ("50", secrets)


@pytest.mark.parametrize(
    ("unreserved", "cap"), [(1000, 20), (140, 20), (139, 19), (120, 10), (119, 0), (10, 0)]
)
def test_concurrency_is_capped_where_the_quota_allows(run, account, unreserved, cap):
    account.unreserved = unreserved
    result = run("--no-encoders")
    assert account.parameters["ConcurrencyCap"] == str(cap)
    assert (f"may run {cap} instances" if cap else f"to {unreserved} instances") in result.stderr


@pytest.mark.parametrize(("first", "cap"), [([], "20"), (["--set", "ConcurrencyCap=0"], "none")])
def test_a_raised_quota_brings_a_cap_unless_it_was_declined(run, account, first, cap):
    account.unreserved = 10
    run("--no-encoders", *first)
    account.unreserved = 1000
    run("--no-encoders")
    assert account.parameters["ConcurrencyCap"] == cap


def test_the_password_can_be_replaced_but_not_by_a_short_one(run, account, monkeypatch):
    run()
    monkeypatch.setenv("SORTWELL_PASSWORD", "short")
    assert "at least 12" in run("--new-password").stderr
    monkeypatch.setenv("SORTWELL_PASSWORD", "one that is long enough")
    result = run("--new-password")
    assert (result.stdout, account.secrets[PASSWORD_PARAMETER]) == (f"{URL}\n", "one that is long enough")
    assert "long enough" not in result.stderr


def test_a_failure_names_its_cause(run, account):
    account.failure = "MemorySize is above the quota"
    result = run()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Web: MemorySize is above the quota" in result.stderr
    assert "An old failure" not in result.stderr


@pytest.mark.parametrize("arguments", [["--stack", "my stack"], ["--set", "Origins"]])
def test_a_mistyped_option_changes_nothing(run, account, arguments):
    assert run(*arguments).exit_code == 2
    assert (account.secrets, account.requests) == ({}, [])

"""Creates or upgrades the stack with the zip from `make package`, and prints its URL."""

import hashlib
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import boto3
import click
from botocore.exceptions import BotoCoreError, ClientError

from app.engine.encoders import ENCODERS
from app.errors import SortwellError
from app.service.encoders.offline import copy_to_store
from app.stores import open_store

from .package import ZIP, local_encoders

TEMPLATE = Path(__file__).with_name("template.yaml")
_POLL_SECONDS = 5.0
_SHORTEST_PASSWORD = 12
_CAP = 20
_LOWEST_CAP = 10  # a page's requests, or the workers that sort one file, must fit under it
_FUNCTIONS = 2
_KEPT_UNRESERVED = 100  # AWS refuses a cap that leaves the account less concurrency than this


@click.command()
@click.option("--stack", default="sortwell", show_default=True, help="The name of the stack.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A parameter of the template.")
@click.option("--new-password", is_flag=True, help="Replace the password, which ends every session.")
@click.option("--zip", type=click.Path(exists=True, path_type=Path), default=ZIP, help="The package.")
@click.option("--no-encoders", is_flag=True, help="Do not put the sentence encoders in the bucket.")
def deploy(stack: str, settings: tuple[str, ...], new_password: bool, zip: Path, no_encoders: bool) -> None:
    """Deploy to the account and region that boto3 finds, as from AWS_PROFILE and AWS_DEFAULT_REGION."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,49}", stack):
        raise click.UsageError("A stack's name is a letter and then at most 49 letters, digits and hyphens.")
    if not all("=" in each for each in settings):
        raise click.UsageError("Write a parameter as --set NAME=VALUE, such as --set ConcurrencyCap=20.")
    parameters = {name: value for name, _, value in (each.partition("=") for each in settings)}
    if parameters.get("ConcurrencyCap") == "0":
        parameters["ConcurrencyCap"] = "none"  # so that later deployments can tell that it was chosen
    try:
        session = boto3.Session()
        if not session.region_name:
            raise click.ClickException("No region is chosen. Set AWS_DEFAULT_REGION, or run `aws configure`.")
        stacks = session.client("cloudformation")
        present = _describe(stacks, stack)
        earlier = {each["ParameterKey"]: each["ParameterValue"] for each in present.get("Parameters", ())}
        parameters = {"PasswordParameter": f"/sortwell/{stack}/password"} | earlier | parameters
        if parameters.get("ConcurrencyCap", "0") == "0":
            parameters["ConcurrencyCap"] = str(_default_cap(session.client("lambda")))
        parameters |= _upload(session, zip)
        _set_password(session.client("ssm"), parameters["PasswordParameter"], replace=new_password)
        outputs = _apply(stacks, stack, present, parameters)
    except (BotoCoreError, ClientError) as error:
        raise click.ClickException(f"AWS refused or could not be reached: {error}") from None
    if not no_encoders:
        _store_encoders(f"s3://{outputs['Bucket']}")
    _say(f"The classifiers are kept in s3://{outputs['Bucket']}.")
    click.echo(outputs["Url"])


def _default_cap(functions: Any) -> int:
    """The URL is public, so the cap bounds the bill. It is 0 if the quota leaves no room for one."""
    unreserved: int = functions.get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    cap = min(_CAP, (unreserved - _KEPT_UNRESERVED) // _FUNCTIONS)
    if cap < _LOWEST_CAP:
        _say(
            f"The account's quota leaves no room for a cap, and itself limits Sortwell to {unreserved} "
            "instances. Deploy again when the quota is raised."
        )
        return 0
    _say(f"Each function may run {cap} instances at once. To change that: --set ConcurrencyCap=NUMBER.")
    return cap


def _upload(session: Any, zip: Path) -> dict[str, str]:
    account, region = session.client("sts").get_caller_identity()["Account"], session.region_name
    s3, bucket = session.client("s3"), f"sortwell-code-{account}-{region}"
    place = {} if region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": region}}
    with suppress(s3.exceptions.BucketAlreadyOwnedByYou):
        s3.create_bucket(Bucket=bucket, **place)
    with zip.open("rb") as file:
        key = f"{hashlib.file_digest(file, 'sha256').hexdigest()}.zip"
        _say(f"Uploading the code to account {account} in {region}.")
        file.seek(0)
        # Anyone can guess this bucket's name, so it must be seen to be the account's own.
        s3.put_object(Bucket=bucket, Key=key, Body=file, ExpectedBucketOwner=account)
    return {"CodeBucket": bucket, "CodeKey": key}


def _store_encoders(url: str) -> None:
    """All of them, whichever the zip holds. The stack works without them, so a failure is only told."""
    for name in ENCODERS:
        try:
            copy_to_store(local_encoders(), name, open_store(url))
            _say(f"The encoder {name} is in the bucket.")
        except SortwellError as error:
            _say(f"The encoder {name} is not in the bucket. Deploy again to put it there. {error.detail}")


def _set_password(ssm: Any, name: str, *, replace: bool) -> None:
    if not replace:
        with suppress(ssm.exceptions.ParameterNotFound):
            ssm.get_parameter(Name=name)
            return
    given = os.environ.get("SORTWELL_PASSWORD")
    if given and len(given) < _SHORTEST_PASSWORD:
        raise click.ClickException(
            f"The URL is public, so SORTWELL_PASSWORD needs at least {_SHORTEST_PASSWORD} characters. "
            "Unset it to have one made."
        )
    password = given or secrets.token_urlsafe(18)
    ssm.put_parameter(Name=name, Value=password, Type="SecureString", Overwrite=replace)
    _say(f"The password is {'that of SORTWELL_PASSWORD' if given else password} (kept in {name}).")


def _apply(stacks: Any, name: str, present: dict[str, Any], parameters: dict[str, str]) -> dict[str, str]:
    token = f"sortwell-{secrets.token_hex(8)}"
    request = {
        "StackName": name,
        "TemplateBody": TEMPLATE.read_text("utf-8"),
        "Parameters": [{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()],
        "Capabilities": ["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
        "ClientRequestToken": token,
    }
    _say(f"{'Upgrading' if present else 'Creating'} the stack {name}. This takes a few minutes.")
    try:
        # A stack whose creation failed could never be upgraded, so none is left behind.
        reply = (
            stacks.update_stack(**request) if present else stacks.create_stack(**request, OnFailure="DELETE")
        )
    except ClientError as error:
        if "No updates are to be performed" not in str(error):
            raise
        return _outputs(present)
    while (stack := _describe(stacks, reply["StackId"]))["StackStatus"].endswith("_IN_PROGRESS"):
        time.sleep(_POLL_SECONDS)
    if stack["StackStatus"] not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
        causes = _causes(stacks, reply["StackId"], token)
        raise click.ClickException("\n".join([f"The stack ended as {stack['StackStatus']}.", *causes]))
    return _outputs(stack)


def _describe(stacks: Any, name: str) -> dict[str, Any]:
    try:
        stack: dict[str, Any] = stacks.describe_stacks(StackName=name)["Stacks"][0]
    except ClientError as error:
        if "does not exist" not in str(error):
            raise
        return {}
    return stack


def _causes(stacks: Any, id: str, token: str) -> list[str]:
    return [
        f"{event['LogicalResourceId']}: {event['ResourceStatusReason']}"
        for event in reversed(stacks.describe_stack_events(StackName=id)["StackEvents"])
        if event.get("ClientRequestToken") == token
        and event.get("ResourceStatusReason")
        and re.search("FAILED|ROLLBACK|DELETE", event["ResourceStatus"])
    ]


def _outputs(stack: dict[str, Any]) -> dict[str, str]:
    return {each["OutputKey"]: each["OutputValue"] for each in stack["Outputs"]}


def _say(message: str) -> None:
    click.echo(message, err=True)


if __name__ == "__main__":
    deploy()

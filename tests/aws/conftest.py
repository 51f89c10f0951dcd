"""The handler on S3: alone, and as the template's two functions."""

import pytest

from app.aws_lambda.function import Function
from tests.aws.cloud import Cloud, context
from tests.aws.events import PASSWORD, Caller
from tests.aws.template import Template


@pytest.fixture
def alone(s3_url):
    """A function with no worker."""
    return Function({"SORTWELL_STORE": s3_url, "SORTWELL_PASSWORD": PASSWORD})


@pytest.fixture
def call(alone):
    return Caller(lambda event: alone(event, context()))


@pytest.fixture
def cloud(s3_bucket, s3_client, monkeypatch):
    s3_client.put_bucket_versioning(Bucket=s3_bucket, VersioningConfiguration={"Status": "Enabled"})
    cloud = Cloud(Template(s3_bucket))
    with cloud.serving() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield cloud


@pytest.fixture
def worker(cloud):
    function = Function(cloud.template.environment("Worker"))
    cloud.worker = lambda event: function(event, context())
    return function


@pytest.fixture
def deployed(cloud, worker):
    """Calls the web function of the template's stack."""
    web = Function(cloud.template.environment("Web"))
    return Caller(lambda event: web(event, context()))

"""The SAM template, with its references filled in as for one stack."""

import re

import yaml

from infra.deploy import TEMPLATE

STACK, REGION, ACCOUNT = "sortwell", "us-east-1", "123456789012"
PASSWORD_PARAMETER = "/sortwell/sortwell/password"
WORKER_ARN = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{STACK}-worker"


class Template:
    def __init__(self, bucket="bucket"):
        values = {
            "AWS::StackName": STACK,
            "AWS::Region": REGION,
            "AWS::AccountId": ACCOUNT,
            "AWS::Partition": "aws",
            "Bucket": bucket,
            "Bucket.Arn": f"arn:aws:s3:::{bucket}",
            "Worker.Arn": WORKER_ARN,
            "PasswordParameter": PASSWORD_PARAMETER,
            "Origins": "",
        }

        def resolve(loader, tag, node):
            if not isinstance(node, yaml.ScalarNode):
                return {tag: loader.construct_sequence(node, deep=True)}
            if tag == "Sub":
                return re.sub(r"\$\{(.*?)}", lambda found: values[found[1]], node.value)
            return values.get(node.value, node.value)

        class Loader(yaml.SafeLoader):
            pass

        Loader.add_multi_constructor("!", resolve)
        self.content = yaml.load(TEMPLATE.read_text(), Loader)

    def __getitem__(self, resource):
        return self.content["Resources"][resource]["Properties"]

    def environment(self, function):
        shared = self.content["Globals"]["Function"]
        return shared["Environment"]["Variables"] | self[function]["Environment"]["Variables"]

    def grants(self, role):
        """Each (action, resource pattern) that a role allows."""
        return {
            (action, statement["Resource"])
            for policy in self[role]["Policies"]
            for statement in policy["PolicyDocument"]["Statement"]
            for action in statement["Action"]
        }

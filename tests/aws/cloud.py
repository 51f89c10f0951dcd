"""Stand-ins on loopback for the AWS services that the functions call, other than S3."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import Template as Substitution
from types import SimpleNamespace

from tests.aws import states
from tests.aws.events import PASSWORD, event, response
from tests.aws.template import ACCOUNT, PASSWORD_PARAMETER, REGION, WORKER_ARN

LAMBDA_CHAIN = 16  # invocations, after which recursion detection drops the next


@contextmanager
def http_server(answer):
    """Yields the server's address. `answer(request, body)` gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle_any(self):
            status, headers, body = answer(self, self.rfile.read(int(self.headers["Content-Length"] or 0)))
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def handle(self):
            with suppress(ConnectionError):  # the caller has been stopped
                super().handle()

        do_GET = do_POST = do_PUT = do_DELETE = do_OPTIONS = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def function_url(function):
    """Yields an address that leads to the function. It fails on whatever Lambda would find too large."""
    one_at_a_time = threading.Lock()

    def answer(request, body):
        headers = dict(request.headers) | {"x-forwarded-proto": "http"}
        with one_at_a_time:
            reply = response(function(event(request.command, request.path, body, headers), context()))
        reply.headers.remove("Content-Length")
        return reply.status_code, reply.headers, reply.data

    with http_server(answer) as address:
        yield address


def context(seconds=900):
    return SimpleNamespace(get_remaining_time_in_millis=lambda: 1000 * seconds)


class Cloud:
    """Lambda's Invoke, SSM's GetParameter and Step Functions' StartExecution, for the template's stack."""

    def __init__(self, template):
        self.template = template
        self.worker = None  # to be set: takes an event
        self.parameters = {PASSWORD_PARAMETER: PASSWORD}
        self.refused = set()  # operations
        self.tasks = []  # the events that the worker was given
        self.errors = []  # that the worker raised
        self._threads = []
        self._executions = set()  # their names

    @contextmanager
    def serving(self):
        """Yields the variables that lead boto3 here."""
        with http_server(self._answer) as address:
            yield {f"AWS_ENDPOINT_URL_{service}": address for service in ("LAMBDA", "SSM", "SFN")}
            self.settle()

    def settle(self):
        """Wait until the worker has nothing left to do."""
        deadline = time.monotonic() + 120
        while any(thread.is_alive() for thread in self._threads):
            assert time.monotonic() < deadline, "The worker never comes to rest."
            time.sleep(0.01)

    def tasks_of(self, kind):
        return [task for task in self.tasks if task["task"] == kind]

    def send(self, event):
        """An asynchronous invocation, which Lambda tries three times."""

        def deliver():
            for _ in range(3):
                with suppress(states.TaskError):
                    return self._invoke(event)
            return None

        self._in_background(deliver)

    def _answer(self, request, body):
        operation, given = request.headers.get("X-Amz-Target", "Invoke").split(".")[-1], json.loads(body)
        if operation in self.refused:
            return _error("AccessDeniedException")
        if operation == "GetParameter":
            assert given["WithDecryption"]
            if given["Name"] not in self.parameters:
                return _error("ParameterNotFound")
            return 200, {}, json.dumps({"Parameter": {"Value": self.parameters[given["Name"]]}}).encode()
        if operation == "StartExecution":
            name = self.template["Sort"]["StateMachineName"]
            assert given["stateMachineArn"] == f"arn:aws:states:{REGION}:{ACCOUNT}:stateMachine:{name}"
            if given["name"] in self._executions:
                return _error("ExecutionAlreadyExists")
            self._executions.add(given["name"])
            self._in_background(lambda: self._execute(json.loads(given["input"])))
            return 200, {}, b"{}"
        assert request.path == f"/2015-03-31/functions/{self.template['Worker']['FunctionName']}/invocations"
        assert request.headers["X-Amz-Invocation-Type"] == "Event"
        if given["step"] <= LAMBDA_CHAIN or self.template["Worker"].get("RecursiveLoop") == "Allow":
            self.send(given)
        return 202, {}, b""

    def _execute(self, given):
        machine = self.template["Sort"]

        def substituted(text):
            return Substitution(text).substitute(machine["DefinitionSubstitutions"])

        def call(resource, parameters):
            assert substituted(resource) == "arn:aws:states:::lambda:invoke"
            assert substituted(parameters["FunctionName"]) == WORKER_ARN
            if parameters.get("InvocationType") == "Event":
                self.send(parameters["Payload"])
                return {"StatusCode": 202}
            return {"StatusCode": 200, "Payload": self._invoke(parameters["Payload"])}

        states.execute(machine["Definition"], given, call)

    def _invoke(self, event):
        self.tasks.append(event)
        try:
            return self.worker(event)
        except Exception as error:
            self.errors.append(error)
            raise states.TaskError(type(error).__name__) from error

    def _in_background(self, work):
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads.append(thread)


def _error(kind):
    return 400, {"x-amzn-ErrorType": kind}, json.dumps({"__type": kind}).encode()

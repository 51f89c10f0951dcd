"""Real storage servers on loopback, in temporary folders, for tests and benchmarks."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

# boto3 finds dummy keys, no files of the user's, no metadata service, and an endpoint that nothing serves.
NO_AWS = {
    "AWS_ACCESS_KEY_ID": "sortwell-test",
    "AWS_SECRET_ACCESS_KEY": "sortwell-test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:0",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


class NotInstalled(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fresh_name():
    return f"test{uuid.uuid4().hex[:12]}"


@contextmanager
def minio():
    """Yields the environment variables that lead boto3 to the server."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    variables = {
        "MINIO_ROOT_USER": NO_AWS["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": NO_AWS["AWS_SECRET_ACCESS_KEY"],
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as folder:
        command = [_program("minio"), "server", f"--address=127.0.0.1:{port}"]
        command += [f"--certs-dir={folder}/certs", f"{folder}/data"]
        with _running(command, lambda: direct.open(f"{endpoint}/minio/health/cluster", timeout=2), variables):
            yield NO_AWS | {"AWS_ENDPOINT_URL": endpoint}


def s3_client(variables):
    import boto3

    return boto3.client(
        "s3",
        endpoint_url=variables["AWS_ENDPOINT_URL"],
        aws_access_key_id=variables["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=variables["AWS_SECRET_ACCESS_KEY"],
        region_name=variables["AWS_DEFAULT_REGION"],
    )


@contextmanager
def mariadb():
    """Yields the server's address, to which a database's name is added."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        install = [_program("mariadb-install-db"), *options, "--skip-test-db"]
        subprocess.run(
            [*install, "--auth-root-authentication-method=normal"], check=True, capture_output=True
        )
        command = [_program("mariadbd"), *options, "--bind-address=127.0.0.1", f"--port={port}"]
        command += [f"--socket={folder}/socket", f"--tmpdir={folder}", "--max-allowed-packet=4M"]
        with _running(command, lambda: socket.create_connection(("127.0.0.1", port))):
            yield f"mysql://root@127.0.0.1:{port}"


@contextmanager
def mongodb(port=None):
    """Yields the server's address, to which a database's name is added."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [_program("mongod"), f"--dbpath={folder}", "--bind_ip=127.0.0.1", f"--port={port}"]
        command += ["--nounixsocket", "--wiredTigerCacheSizeGB=0.25"]
        with _running(command, lambda: socket.create_connection(("127.0.0.1", port))):
            yield f"mongodb://127.0.0.1:{port}"


def _program(name):
    # Debian keeps servers off an ordinary user's PATH.
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        raise NotInstalled(f"{name} is not installed; .ci/run shows where to get it.")
    return path


@contextmanager
def _running(command, connect, variables=None):
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, env=os.environ | (variables or {}), stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 90
            while not _answers(connect):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{Path(command[0]).name} did not start:\n{log.read().decode()}")
                time.sleep(0.05)
            yield
        finally:
            server.kill()  # its data is thrown away, so there is nothing to shut down cleanly
            server.wait()


def _answers(connect):
    try:
        connect().close()
    except OSError:
        return False
    return True

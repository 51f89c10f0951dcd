"""Someone who uses every feature through one interface, and what each use costs."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from ..bench import Bench
from ..clients import Client, function, server
from ..interfaces import Api, Page
from .command import CommandUser
from .python import PythonUser, notebook
from .web import WebUser

PAGE, JSON, COMMAND, PYTHON, LAMBDA = INTERFACES = ("Page", "JSON", "Command", "Python", "Lambda")

User = WebUser | CommandUser | PythonUser


@contextmanager
def open_user(bench: Bench, interface: str, *, on_s3: bool = False) -> Iterator[User]:
    store = bench.s3 if on_s3 or interface == LAMBDA else bench.folder

    def start() -> AbstractContextManager[Client]:
        return function(store) if interface == LAMBDA else server(store)

    if interface == COMMAND:
        yield CommandUser(bench, store)
    elif interface == PYTHON:
        with notebook(bench) as user:
            yield user
    else:
        with start() as client:
            yield WebUser(bench, Page(client) if interface == PAGE else Api(client), start)

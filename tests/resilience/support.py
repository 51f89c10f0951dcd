"""The app on a store that fails on cue, in this process or in one that is killed."""

import errno
import multiprocessing
import os
import signal
from contextlib import suppress

from app.config import Config
from app.errors import Unavailable
from app.repository.sealing import seal, unseal
from app.service.installation import Installation
from app.stores.protocol import Changed
from app.web.application import build_app

_WRITES = ("put", "swap")


class WatchedStore:
    """Notes each call, and has `interfere(number, name, call)` make it."""

    def __init__(self, store, interfere=None):
        self.calls = []
        self._store = store
        self._interfere = interfere or (lambda number, name, call: call())

    def __getattr__(self, name):
        def method(*arguments):
            def call():
                result = getattr(self._store, name)(*arguments)
                return iter(list(result)) if name in ("list", "stream") else result

            self.calls.append((name, arguments[0]))
            return self._interfere(len(self.calls) - 1, name, call)

        return method


def failing(kind, at):
    """An interference with the call of this number."""

    def interfere(number, name, call):
        if kind == "full disk" and number >= at and name in _WRITES:
            raise Unavailable(os.strerror(errno.ENOSPC))
        if kind == "outage" and number >= at:
            raise Unavailable("The store cannot be reached.")
        if number != at or kind == "full disk":
            return call()
        if kind == "resent":  # a client that gets no reply sends the write again, and meets its own
            result = call()
            if name == "swap":
                raise Changed
            return result
        if kind in ("lost reply", "killed after"):
            with suppress(Exception):
                call()
        if kind.startswith("killed"):
            os.kill(os.getpid(), signal.SIGKILL)
        raise Unavailable("The store failed.")

    return interfere


def installation_on(url, interfere=None):
    installation = Installation(Config(store=url))
    installation.catalog.store = WatchedStore(installation.catalog.store, interfere)
    return installation


def client_of(installation):
    return build_app(installation).test_client()


_SHARED_APP = build_app(Installation(Config(store=os.devnull)))


def next_client(installation):
    """Takes over from the client before it, which spares building an app for each of a thousand cases."""
    _SHARED_APP.extensions["sortwell"] = installation
    return _SHARED_APP.test_client()


def let_leases_run_out(store):
    """As if a minute had passed."""
    for entry in list(store.list("tmp/")):
        if "/jobs/" in entry.key:
            stored = store.get_versioned(entry.key)
            job = unseal(stored.data, dict, entry.key)
            store.swap(entry.key, seal(job | {"expires": job["expires"] - 61}), stored.version)


def processes():
    """Makes processes quickly, from one that has done the imports and nothing else."""
    context = multiprocessing.get_context("forkserver")
    heavy = [
        "pytest",
        "boto3",
        "scipy.sparse",
        "app.engine.training.pipeline",
        "app.service.imports.importing",
        "filelock",
    ]
    context.set_forkserver_preload(["tests.resilience.operations", *heavy])
    return context

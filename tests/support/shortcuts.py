"""Spares each test the work that is the same for all, and that none can observe."""

from functools import partial

from flask import Flask
from flask.templating import Environment
from jinja2 import FileSystemBytecodeCache
from werkzeug.routing import Rule

_builders = {}


class _Rule(Rule):
    """Werkzeug compiles two functions for each route of each new app, which is most of making one."""

    def _compile_builder(self, append_unknown=True):
        key = self.rule, repr(self.defaults), append_unknown
        if key not in _builders:
            _builders[key] = super()._compile_builder(append_unknown)
        return _builders[key]


def take_shortcuts(patch, folder):
    """Every test still gets an app of its own. Servers and commands in other processes take no shortcut."""
    templates = FileSystemBytecodeCache(str(folder))
    patch.setattr(Flask, "jinja_environment", staticmethod(partial(Environment, bytecode_cache=templates)))
    patch.setattr(Flask, "url_rule_class", _Rule)
    patch.setattr("app.stores.folder._sync", lambda descriptor: None)  # only a power cut would tell

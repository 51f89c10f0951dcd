"""The app factory."""

from pathlib import Path

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import PathConverter

from ..config import Config, load_config
from ..errors import disk_space_explained
from ..records import limits
from ..repository.cleanup import sweep_regularly
from ..service.installation import Installation
from ..service.serving import run_on_threads, run_trainings_apart
from . import assets, presentation
from .guard import guard
from .headers import add_headers
from .logs import start_logging
from .problems import explain
from .views import BLUEPRINTS

_PACKAGE = Path(__file__).parents[1]


class _Id(PathConverter):
    """Any id that a client percent-encodes by itself, with slashes or line breaks too."""

    regex = r"[\s\S]+?"
    part_isolating = False


def create_app(config: Config | None = None, *, processes: bool = False) -> Flask:
    """The app for a machine that stays on: jobs and the clean-up run on its threads or `processes`."""
    installation = Installation(config or load_config())
    (run_trainings_apart if processes else run_on_threads)(installation)
    sweep_regularly(installation.sweep)
    return build_app(installation)


def build_app(installation: Installation) -> Flask:
    # A wheel has the templates inside the package, a checkout beside it.
    root = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
    app = Flask("sortwell", root_path=str(root))
    app.extensions["sortwell"] = installation
    app.config.update(
        MAX_CONTENT_LENGTH=limits.FILE_BYTES + limits.FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.REQUEST_BYTES,
        MAX_FORM_PARTS=limits.ARCHIVE_FILES + 10_000,
        # Where requests and replies are limited in size: how many bytes may pass through the app,
        # and a function that gives the origin of the bucket that takes the rest.
        DIRECT_ABOVE=None,
        BUCKET_ORIGIN=None,
        MAY_ERASE=True,  # or else only the clean-up may remove a deleted classifier's data
    )
    app.url_map.converters["id"] = _Id
    app.url_map.merge_slashes = app.url_map.strict_slashes = False
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=1)  # type: ignore[method-assign]
    app.dispatch_request = disk_space_explained()(app.dispatch_request)  # type: ignore[method-assign]
    start_logging(app, installation.config)
    app.before_request(guard)
    app.after_request(add_headers)
    app.register_error_handler(Exception, explain)
    assets.install(app)
    presentation.install(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    return app

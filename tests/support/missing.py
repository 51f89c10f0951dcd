"""What a test does when a program that it needs is not installed."""

import os

import pytest

# Read on import, before the tests clear Sortwell's variables.
_SKIPS_FORBIDDEN = bool(os.environ.get("SORTWELL_TEST_NO_SKIPS"))


def missing(reason):
    """Skip the test, or fail it where everything should be installed, as in CI."""
    if _SKIPS_FORBIDDEN:
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)

"""Which tests are skipped: the long ones in `make test`, and those whose program is not installed."""

import os
from collections import Counter

import pytest

# Read on import, before the tests clear Sortwell's variables.
_SKIPS_FORBIDDEN = bool(os.environ.get("SORTWELL_TEST_NO_SKIPS"))
QUICK = bool(os.environ.get("SORTWELL_TEST_QUICK"))


def missing(what):
    """Skip the test, or fail it where everything should be installed, as in CI."""
    if _SKIPS_FORBIDDEN:
        pytest.fail(f"This test needs {what}.", pytrace=False)
    pytest.skip(what)


def long(what):
    """A mark for a test or a parameter that `make test` leaves to `make test-all`."""
    return pytest.mark.skipif(QUICK, reason=what)


def skip_if_quick(what):
    """The same, inside a fixture."""
    if QUICK:
        pytest.skip(what)


def sized(quick, full):
    """How many examples or seeds to try, in `make test` and otherwise."""
    return quick if QUICK else full


def summary(skipped):
    """One line on all the skipped tests."""
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    listed = ", ".join(f"{reason} ({count})" for reason, count in reasons.most_common())
    return f"Skipped: {listed}. `make test-all` runs the long tests, and `.ci/run` installs what they need."

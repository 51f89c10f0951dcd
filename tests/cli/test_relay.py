import threading
from types import SimpleNamespace

from app.cli.relay import Relay


def test_slow_and_failing_requests_hold_up_no_other_until_the_threads_run_out():
    relay, release = Relay(3), threading.Event()
    first, second = threading.Event(), threading.Event()
    for service in (release.wait, release.wait, lambda: 1 / 0, first.set, release.wait, second.set):
        relay.add_task(SimpleNamespace(service=service))
    assert first.wait(30)
    assert not second.wait(0.1)
    release.set()
    assert second.wait(30)

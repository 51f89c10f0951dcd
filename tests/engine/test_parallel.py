"""Work on several threads, and the limit on numpy's own."""

from threadpoolctl import threadpool_info, threadpool_limits

from app.engine.parallel import in_parallel, single_threaded_blas


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["internal_api"] == "openblas"]


def test_outcomes_keep_the_order_of_their_items():
    assert in_parallel(str, range(50)) == list(map(str, range(50)))


def test_the_limit_stands_until_the_last_caller_has_left():
    first, second = single_threaded_blas(), single_threaded_blas()
    with threadpool_limits(2):
        before = blas_threads()
        first.__enter__()
        limited = blas_threads()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == limited
        assert blas_threads() == before
    assert not before or 1 in limited

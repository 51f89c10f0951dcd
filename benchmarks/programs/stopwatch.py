"""stopwatch.py COMMAND...: runs it, then prints its seconds and peak kilobytes as a last line of output.

A process inherits its parent's peak memory, so the parent must be as small as this one.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(f"\n{time.perf_counter() - start} {usage.ru_maxrss}", end="")
    sys.exit(os.waitstatus_to_exitcode(status))

"""A program that keeps a command running until its own standard input closes.

The hall runs Mosquitto under it, so that a broker that dies comes back, and a killed hall leaves none behind.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

MOST_FILES = 10_000
"""Each table is a connection, and a laptop's usual limit is 256 or 1,024."""


def keep(command: list[str]) -> None:
    over = threading.Event()

    def await_the_end() -> None:
        sys.stdin.read()
        over.set()

    threading.Thread(target=await_the_end, daemon=True).start()
    while not over.is_set():
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as child:
            while not over.wait(0.2) and child.poll() is None:
                pass
            child.kill()
        over.wait(0.5)


def _allow_more_files() -> None:
    import resource

    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_FILES if most == resource.RLIM_INFINITY else min(most, MOST_FILES)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, wanted), most))


if __name__ == "__main__":
    if os.name == "posix":
        _allow_more_files()
    keep(sys.argv[1:])

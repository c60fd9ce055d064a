"""A program that keeps a command running until its own standard input closes.

The hall runs Mosquitto under it, so that a broker that dies comes back, and a killed hall leaves none behind.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

MOST_FILES = 10_000
"""Each table is a connection, and a laptop's usual limit is 256 or 1,024."""
_PR_SET_PDEATHSIG = 1


def keep(command: list[str]) -> None:
    over = threading.Event()

    def await_the_end() -> None:
        sys.stdin.read()
        over.set()

    threading.Thread(target=await_the_end, daemon=True).start()
    while not over.is_set():
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=_tie()) as child:
            while not over.wait(0.2) and child.poll() is None:
                pass
            child.kill()
        over.wait(0.5)


def _tie() -> Callable[[], object] | None:
    """On Linux, what makes a child die with this process, even if that is killed."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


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

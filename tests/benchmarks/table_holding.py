"""Holds a child process to four slow cores, by stopping it until its CPU time is paid for. Linux only."""

import os
import signal
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

CORES, _SLICE_S = 4, 0.004
_CREDIT_S = 0.03
"""How much lost time may be made up. A slow core cannot save up the time for which it was idle."""


def cpu_s(pid):
    """Of all its threads. The clock's number is the one that clock_getcpuclockid(3) gives."""
    return time.clock_gettime(~pid << 3 | 2)


def waited_s(pid):
    """How long its most delayed thread has been ready to run while other work had the cores."""
    return max(waited for _, waited in _times_s(pid).values())


def _times_s(pid):
    """For each thread, how long it has run, and waited to."""
    times = {}
    for thread in _threads(pid):
        with suppress(OSError):
            ran, waited, _ = Path(f"/proc/{pid}/task/{thread}/schedstat").read_text().split()
            times[thread] = int(ran) / 1e9, int(waited) / 1e9
    return times


def _used_s(pid):
    """By each thread, and by the average core."""
    return {thread: ran for thread, (ran, _) in _times_s(pid).items()} | {None: cpu_s(pid) / CORES}


def _threads(pid):
    return [int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()]


def _go_first(pid):
    """Holding only takes time away. Priority, which needs root, keeps other work from taking more."""
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(2))
        for thread in _threads(pid):
            with suppress(ProcessLookupError):
                os.sched_setscheduler(thread, os.SCHED_RR, os.sched_param(1))


@contextmanager
def held(pid, share):
    """No thread gets more than that share of a core, nor all together more than four times as much."""
    over = threading.Event()

    def hold():
        paid_until, used_s = {}, _used_s(pid)
        while not over.is_set():
            began = time.monotonic()
            time.sleep(_SLICE_S)
            before_s, used_s = used_s, _used_s(pid)
            paid_until = {
                key: max(paid_until.get(key, began), began - _CREDIT_S)
                + (used - before_s.get(key, 0)) / share
                for key, used in used_s.items()
            }
            if (owed_s := max(paid_until.values()) - time.monotonic()) > 0:
                os.kill(pid, signal.SIGSTOP)
                time.sleep(owed_s)
                os.kill(pid, signal.SIGCONT)

    _go_first(pid)
    holder = threading.Thread(target=hold)
    holder.start()
    try:
        yield
    finally:
        over.set()
        holder.join()
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))

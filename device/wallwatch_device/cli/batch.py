"""Works through many inputs, several at once if asked, and winds up in good order when told to stop."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self, cast

from wallwatch_device.cli.process import save_cpu
from wallwatch_device.cli.progress import Bars
from wallwatch_device.errors import UnusableInput
from wallwatch_device.results import Report

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

Progress = Callable[[float, float | None], None]
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_ECHO_S = 0.3
"""`timeout` signals a command and then its whole group, so one order can arrive twice."""


class Work(Protocol):
    def __call__(self, *, progress: Progress, stop: Callable[[], bool]) -> Report: ...


class Task(NamedTuple):
    name: str
    work: Work
    afterward: Callable[[], None] | None = None
    """Is called once its outcome has been dealt with."""


class Refusal(NamedTuple):
    input: str
    error: str


Outcome = Report | Refusal


class Batch:
    """While one is entered, the first Ctrl-C only asks the work to stop; a second ends the program."""

    def __init__(self, tasks: Sequence[Task], jobs: int = 1) -> None:
        self.interrupted = False
        self.waiting = deque(tasks)
        """The tasks not yet begun."""
        self._jobs = min(jobs, len(tasks))
        self._bars = Bars(len(tasks))
        self._begun: deque[_Worker] = deque()
        self._interrupted_at = 0.0

    def __enter__(self) -> Self:
        # Under `nohup`, a hang-up stays ignored.
        heeded = [n for n in _STOP_SIGNALS if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
        self._handlers = {number: signal.signal(number, self._interrupt) for number in heeded}
        self._terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.hide()
        for worker in self._begun:
            worker.abandon()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def __iter__(self) -> Iterator[Outcome]:
        """The outcomes, in the order of the tasks."""
        outcomes = self._side_by_side() if self._jobs > 1 else self._one_by_one()
        for task, outcome in zip(list(self.waiting), outcomes, strict=False):
            self._bars.hide()
            yield outcome
            if task.afterward:
                task.afterward()

    def _interrupt(self, number: int, _: object) -> None:
        if signal.Signals(number).name == "SIGHUP":
            # The terminal has gone, and printing to it would fail before the files were written.
            for descriptor in self._terminals:
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        elif self.interrupted and time.monotonic() - self._interrupted_at > _ECHO_S:
            raise KeyboardInterrupt
        self.interrupted, self._interrupted_at = True, time.monotonic()

    def _one_by_one(self) -> Iterator[Outcome]:
        while self.waiting and not self.interrupted:
            task = self.waiting.popleft()
            outcome = _attempt(task, partial(self._bars.update, task.name), lambda: self.interrupted)
            self._bars.finish(task.name)
            yield outcome

    def _side_by_side(self) -> Iterator[Outcome]:
        """Each input has its own process, so even a crash in a decoder costs only that input."""
        from multiprocessing.connection import wait

        begun = self._begun
        while begun or (self.waiting and not self.interrupted):
            busy = {worker.pipe: worker for worker in begun if worker.outcome is None}
            if self.waiting and not self.interrupted and len(busy) < self._jobs:
                begun.append(_Worker(self.waiting.popleft()))
                continue
            for pipe in wait(list(busy), timeout=0.2):
                busy[cast("Connection", pipe)].listen(self._bars, stop=self.interrupted)
            while begun and (outcome := begun[0].outcome) is not None:
                begun.popleft()
                yield outcome


class _Worker:
    def __init__(self, task: Task) -> None:
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        self.outcome: Outcome | None = None
        self.pipe, far_end = context.Pipe()
        self._name = task.name
        self._told_to_stop = False
        self._process: BaseProcess = context.Process(target=_work_apart, args=(task, far_end), daemon=True)
        with _ignoring_stop_signals():
            self._process.start()
        far_end.close()

    def abandon(self) -> None:
        self.pipe.close()
        self._process.join(5)
        self._process.kill()

    def listen(self, bars: Bars, *, stop: bool) -> None:
        if stop and not self._told_to_stop:
            self._told_to_stop = True
            with suppress(OSError):
                self.pipe.send(True)
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            message = Refusal(self._name, "the process that checked it died, perhaps for want of memory")
        if isinstance(message, Report | Refusal):
            self.outcome = message
            self.pipe.close()
            self._process.join()
            bars.finish(self._name)
        else:
            bars.update(self._name, *message)


@contextmanager
def _ignoring_stop_signals() -> Iterator[None]:
    """A process started meanwhile ignores them for good. They reach a whole group of processes."""
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _work_apart(task: Task, pipe: "Connection") -> None:
    def progress(done_s: float, total_s: float | None) -> None:
        try:
            pipe.send((done_s, total_s))
        except OSError:
            sys.exit(1)  # The command has gone. Unwinding drops the half-written files.

    def told_to_stop() -> bool:
        try:
            return pipe.poll() and bool(pipe.recv())
        except (EOFError, OSError):
            sys.exit(1)

    save_cpu()
    outcome = _attempt(task, progress, told_to_stop)
    with suppress(OSError, EOFError):
        pipe.send(outcome)
        while True:  # closing with the order to stop unread would reset the pipe, and could lose the outcome
            pipe.recv()


def _attempt(task: Task, progress: Progress, stop: Callable[[], bool]) -> Outcome:
    try:
        return task.work(progress=progress, stop=stop)
    except UnusableInput as error:
        return Refusal(task.name, str(error).encode(errors="backslashreplace").decode())
    except MemoryError:
        return Refusal(task.name, "there is not enough memory to check it")
    except Exception as error:
        # A crash would lose the other inputs, and its exit status of 1 would read as "a fault at the table".
        return Refusal(task.name, f"a defect in wallwatch stopped the check ({error!r})")

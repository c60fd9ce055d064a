"""Works through many inputs, several at once if asked, and winds up in good order at Ctrl-C."""

import signal
import sys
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


class Work(Protocol):
    def __call__(self, *, progress: Progress, stop: Callable[[], bool]) -> Report: ...


class Task(NamedTuple):
    name: str
    work: Work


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

    def __enter__(self) -> Self:
        self._handlers = {n: signal.signal(n, self._interrupt) for n in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.hide()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def __iter__(self) -> Iterator[Outcome]:
        """The outcomes, in the order of the tasks."""
        for outcome in self._side_by_side() if self._jobs > 1 else self._one_by_one():
            self._bars.hide()
            yield outcome

    def _interrupt(self, *_: object) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True

    def _one_by_one(self) -> Iterator[Outcome]:
        while self.waiting and not self.interrupted:
            task = self.waiting.popleft()
            outcome = _attempt(task, partial(self._bars.update, task.name), lambda: self.interrupted)
            self._bars.finish(task.name)
            yield outcome

    def _side_by_side(self) -> Iterator[Outcome]:
        """Each input has its own process, so even a crash in a decoder costs only that input."""
        from multiprocessing.connection import wait

        begun: deque[_Worker] = deque()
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
        with _ignoring_ctrl_c():
            self._process.start()
        far_end.close()

    def listen(self, bars: Bars, *, stop: bool) -> None:
        if stop and not self._told_to_stop:
            self._told_to_stop = True
            with suppress(OSError):
                self.pipe.send(None)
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
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process started meanwhile ignores it for good. A terminal sends Ctrl-C to children too."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _work_apart(task: Task, pipe: "Connection") -> None:
    def progress(done_s: float, total_s: float | None) -> None:
        # If the command has gone, the closed pipe stops the work at the next frame.
        with suppress(OSError):
            pipe.send((done_s, total_s))

    save_cpu()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwinds, and so removes half-written files
    outcome = _attempt(task, progress, pipe.poll)
    with suppress(OSError, EOFError):
        pipe.send(outcome)
        while True:  # closing with the order to stop unread would reset the pipe, and could lose the outcome
            pipe.recv()


def _attempt(task: Task, progress: Progress, stop: Callable[[], bool]) -> Outcome:
    try:
        return task.work(progress=progress, stop=stop)
    except UnusableInput as error:
        return Refusal(task.name, str(error))
    except MemoryError:
        return Refusal(task.name, "there is not enough memory to check it")
    except Exception as error:
        # A crash would lose the other inputs, and its exit status of 1 would read as "a fault at the table".
        return Refusal(task.name, f"a defect in wallwatch stopped the check ({error!r})")

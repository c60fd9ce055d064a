"""Recordings, uploaded or read in place, and reviewed one at a time. Their deals are like live ones."""

import hashlib
import logging
import multiprocessing
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path

from msgspec.structs import replace

from wallwatch_device.media.files.files import MB
from wallwatch_device.replay import Watching
from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.names import ID_PATTERN, new_id
from wallwatch_device.store.records import Review, StoredDeal
from wallwatch_device.store.refusals import NoRoom, NotFound, TooMany
from wallwatch_device.store.shelf import PHOTOGRAPH
from wallwatch_device.store.store import Store
from wallwatch_device.table.recordings import Recordings
from wallwatch_device.table.reviewing import Job, Outcome, Progress, review
from wallwatch_engine import DealReport
from wallwatch_engine.wording.phrase import _

log = logging.getLogger(__name__)

MOST_UPLOAD_MB = 4000
MOST_WAITING = 4


class Reviews:
    def __init__(
        self,
        folder: Path,
        store: Store,
        clock: Clock,
        casebook: Casebook,
        recordings: Recordings,
        new_watcher: Callable[[], Watching],
        table_is_live: Callable[[], bool],
    ) -> None:
        self._uploads = folder / "uploads"
        self._store = store
        self._clock = clock
        self._casebook = casebook
        self._recordings = recordings
        self._new_watcher = new_watcher
        self._table_is_live = table_is_live
        self._lock = threading.RLock()
        self.pending: set[str] = set()
        """Being uploaded, waiting or running."""
        self._running: dict[str, BaseProcess] = {}
        self._worker = ThreadPoolExecutor(1, "reviews")
        self._memory = threading.Lock()
        for left_over in self._uploads.glob(ID_PATTERN):
            left_over.unlink()
        for earlier in store.reviews():
            if earlier.state in ("waiting", "running"):
                store.save(replace(earlier, state="interrupted"))

    def reserve(self, size: int, name: str, by: str) -> tuple[Review, Path]:
        """With where to put the upload. Follow it with `submit` or `fail`: it is listed whatever happens."""
        with self._lock:
            if len(self.pending) >= MOST_WAITING:
                raise TooMany(
                    _(
                        "The limit of {most} waiting recordings is reached. Try again when one is done.",
                        most=MOST_WAITING,
                    )
                )
            self.check_room(size)
            self._uploads.mkdir(exist_ok=True)
            self._store.save(record := Review(id=new_id(), name=name, by=by, at=self._clock.now()))
            self.pending.add(record.id)
            return record, self._uploads / record.id

    def check_room(self, size: int) -> None:
        if size >= self._recordings.free_bytes():
            raise NoRoom(_("There is no room on the disk for this recording."))

    def fail(self, record: Review, cause: str) -> None:
        with self._lock:
            if record.id in self.pending:
                self._store.save(replace(record, state="failed", messages=(cause,)))
            self._abandon(record.id)

    def submit(self, record: Review, mirror: bool = False) -> None:
        with self._lock:
            if record.id not in self.pending:
                raise NotFound(_("The upload was cancelled."))
            self._worker.submit(self._run, record, (self._uploads / record.id,), mirror)

    def open_in_place(self, name: str, files: Sequence[Path], mirror: bool) -> None:
        """Unless it has been checked already. One that was cut short keeps its deals, and their rulings."""
        known_by = repr((name, [file.stat().st_size for file in files], mirror))
        id = hashlib.sha256(known_by.encode()).hexdigest()[: len(new_id())]
        with self._lock:
            if not any(record.id == id and record.state == "done" for record in self._store.reviews()):
                self._store.save(record := Review(id=id, name=name, by="", at=self._clock.now()))
                self.pending.add(id)
                self._worker.submit(self._run, record, tuple(files), mirror)

    def delete(self, id: str) -> None:
        with self._lock:
            if not any(record.id == id for record in self._store.reviews()):
                raise NotFound(_("There is no such recording."))
            self._cancel(id)
            self._store.delete_review(id)
            self._recordings.delete(id)

    def cancel_all(self) -> None:
        with self._lock:
            for id in list(self.pending):
                self._cancel(id)

    def stop(self) -> None:
        self.cancel_all()
        self._worker.shutdown()

    @contextmanager
    def held_back(self) -> Iterator[bool]:
        """Gives False if a review is running. Otherwise none starts meanwhile, and its memory is free."""
        is_held = self._memory.acquire(blocking=False)
        try:
            yield is_held
        finally:
            if is_held:
                self._memory.release()

    def _cancel(self, id: str) -> None:
        if process := self._running.get(id):
            process.kill()
            process.join()
        self._abandon(id)

    def _abandon(self, id: str) -> None:
        self.pending.discard(id)
        (self._uploads / id).unlink(missing_ok=True)

    def _run(self, record: Review, files: tuple[Path, ...], mirror: bool) -> None:
        outcome = Outcome(False, (str(_("the review stopped on an error; the service's log has it")),))
        try:
            with self._memory:
                record, outcome = self._follow(replace(record, state="running"), files, mirror)
        except EOFError:
            pass
        except Exception:
            log.exception("The review of an upload failed.")
        with self._lock:
            self._running.pop(record.id, None)
            wanted = record.id in self.pending
            self._abandon(record.id)
            if wanted and not outcome.done:
                self._recordings.delete(record.id)
            if wanted:
                state = "done" if outcome.done else "failed"
                self._store.save(replace(record, state=state, messages=outcome.messages))

    def _follow(self, record: Review, files: tuple[Path, ...], mirror: bool) -> tuple[Review, Outcome]:
        # A fork would copy the other threads' locks as they stand.
        processes = multiprocessing.get_context("spawn")
        inbox, outbox = processes.Pipe(duplex=False)
        with inbox:
            with self._lock, outbox:
                if record.id not in self.pending:
                    raise EOFError
                job = self._job(record, files, mirror)
                process = self._running[record.id] = processes.Process(target=review, args=(job, outbox))
                process.start()
            filed = len(self._store.filmed_in(record.id))
            while not isinstance(message := inbox.recv(), Outcome):
                with self._lock:
                    if record.id not in self.pending:
                        raise EOFError
                    if isinstance(message, Progress):
                        record = replace(record, done_s=message.done_s, length_s=message.length_s)
                        self._store.save(record)
                    elif filed:
                        filed -= 1
                    else:
                        self._file(message, record, job)
        process.join()
        return record, message

    def _job(self, record: Review, files: tuple[Path, ...], mirror: bool) -> Job:
        settings, copy, drawing = self._store.settings, None, None
        if self._recordings.may_record:
            self._recordings.create(record.id)
            self._recordings.clip_starts(record.id, 0.0)
            copy = self._recordings.clip_path(record.id)
            drawing = self._recordings.still_path(record.id, *PHOTOGRAPH)
        # One long upload must not push every live deal out of the quota.
        room = min(settings.quota_mb * MB // 2, self._recordings.free_bytes())
        return Job(
            files, self._new_watcher, settings.ruleset(), mirror, copy, drawing, room, self._table_is_live()
        )

    def _file(self, report: DealReport, record: Review, job: Job) -> None:
        deal = StoredDeal(
            id=new_id(),
            table=self._store.table,
            started_at=record.at,
            ruleset=job.ruleset,
            seen=report,
            review=record.id,
            finished=True,
        )
        self._store.save(self._casebook.judged(deal))
        self._casebook.decide()

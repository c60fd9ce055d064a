"""What a table tells its hall, and what it does when told. Nothing here knows of the network."""

import logging
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from wallwatch_device.store.records import StoredDeal
from wallwatch_device.store.refusals import Refused
from wallwatch_device.store.settings import Settings
from wallwatch_device.table.service import Table
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.messages import Asked, Directive, GameNow, Report

log = logging.getLogger(__name__)
MOST_CHANGES = 20
"""In one report."""


class Reporter:
    def __init__(self, table: Table, since: int) -> None:
        self._table = table
        self._since = since
        self._sent: int | None = None
        self._ruled: tuple[str, ...] = ()
        self._adopted: tuple[Settings, Settings, str] | None = None
        """The table's settings and its own ones, as the hall's with this mark left them."""

    def reports(self) -> Iterator[Report]:
        """One, or as many as it takes to catch up."""
        store = self._table.store
        more = True
        while more:
            with store.lock:
                after = self._sent
                changes = [] if after is None else store.changes(max(after, self._since), MOST_CHANGES)
                more = len(changes) == MOST_CHANGES
                self._sent = changes[-1].sequence if changes else after
                deals = (change.record for change in changes if isinstance(change.record, StoredDeal))
                caught_up = after is not None and not more and store.database.on_disk
                report = self._report(after, tuple(map(self._as_the_hall_counts, deals)), caught_up)
            yield report

    def follow(self, directive: Directive) -> None:
        table = self._table
        if directive.resend_after is not None:
            # A number that the feed has not reached means that the store was put back from a copy.
            self._sent = directive.resend_after if directive.resend_after <= table.store.sequence() else 0
        if not table.clock.trusted:
            table.clock.set_date(directive.date)
        self._adopt(directive)
        if directive.clock:
            table.games.follow(directive.clock)
        for sent in directive.rulings:
            try:
                if sent.ruling not in table.casebook.find(sent.finding)[0].rulings:
                    table.casebook.enter(sent.finding, sent.ruling)
            except Refused as refusal:
                log.warning("A ruling from the hall was not stored: %s", refusal)
        self._ruled = tuple(sent.id for sent in directive.rulings)

    def answer(self, question: Asked) -> bytes:
        casebook = self._table.casebook
        match question:
            case messages.StillWanted():
                recording = self._table.store.deal(question.deal).recording
                return self._table.recordings.still(recording, question.time_s, question.when)
            case messages.EventCorrected():
                deal = casebook.correct_event(
                    question.deal, question.event, question.values, question.by, question.note
                )
            case messages.EastCorrected():
                deal = casebook.correct_east(question.deal, question.seat, question.by, question.note)
        return msgspec.json.encode(self._as_the_hall_counts(deal))

    def _adopt(self, directive: Directive) -> None:
        table = self._table
        try:
            with table.store.lock:
                settings = messages.under_hall(table.own_settings, directive.settings)
                table.borrow_settings(replace(settings, name=table.store.settings.name))
                self._adopted = (
                    table.store.settings,
                    table.own_settings,
                    messages.settings_mark(directive.settings),
                )
        except Refused as refusal:
            log.warning("The hall's settings were not taken: %s", refusal)

    def _settings_mark(self) -> str:
        """Any but the hall's own makes it send its settings again."""
        table, adopted = self._table, self._adopted
        return adopted[2] if adopted and adopted[:2] == (table.store.settings, table.own_settings) else ""

    def _report(self, after: int | None, deals: tuple[StoredDeal, ...], caught_up: bool) -> Report:
        table = self._table
        store, games = table.store, table.games
        game, latest = games.current, store.game
        return Report(
            name=store.settings.name,
            phase=table.scribe.status.phase,
            camera=table.camera_state,
            saving=table.database.on_disk,
            game=GameNow(games.state(game), games.hand_shown(game), games.left_s(game)) if game else None,
            # The clock's calls would fill the queue with the same notice from every table.
            notices=tuple(notice for notice in store.board.notices if notice.rule != "game-time"),
            settings_mark=self._settings_mark(),
            clock_order=latest.hall.order if latest and latest.hall and not latest.power_was_off else None,
            after=after,
            up_to=self._sent or 0,
            deals=deals,
            ruled=self._ruled if caught_up else (),
        )

    def _as_the_hall_counts(self, deal: StoredDeal) -> StoredDeal:
        """A table numbers its games from its first day, and the hall from the tournament's."""
        game = self._table.store.numbered_game(deal.game) if deal.game else None
        return replace(deal, game=game.hall.number) if game and game.hall else deal

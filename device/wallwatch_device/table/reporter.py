"""What a table tells its hall, and what it does when told. Nothing here knows of the network."""

import logging
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from wallwatch_device.store.records import BOARD, Board, Docket, StoredDeal
from wallwatch_device.store.refusals import Refused
from wallwatch_device.store.settings import Settings
from wallwatch_device.table.service import Table
from wallwatch_device.web.link import messages
from wallwatch_device.web.link.messages import Asked, Directive, GameNow, Report

log = logging.getLogger(__name__)
MOST_CHANGES = 20
"""In one report."""
_QUIET_BEATS = 3
"""A hand has hundreds of events. Those that change nothing else are sent together, at every third beat."""


class Reporter:
    def __init__(self, table: Table, since: int) -> None:
        self._table = table
        self._since = since
        self._sent: int | None = None
        self._sent_run = ""
        self._stored: tuple[str, ...] = ()
        self._adopted: tuple[Settings, Settings, str] | None = None
        """The table's settings and its own ones, as the hall's with this mark left them."""
        self._told: object = None
        self._told_of_play: object = None
        self._beats = 0

    def reports(self, beat: bool = True) -> Iterator[Report]:
        """As many as it takes to catch up. Between beats, none unless there is news."""
        store = self._table.store
        self._beats += beat
        more = True
        while more:
            with store.lock:
                after = self._sent
                changes = [] if after is None else store.changes(max(after, self._since), MOST_CHANGES)
                dockets = [self._as_the_hall_counts(docket) for _, docket in changes if docket]
                if not self._is_news(dockets):
                    changes, dockets = [], []
                more = len(changes) == MOST_CHANGES
                self._sent = changes[-1][0] if changes else after
                caught_up = after is not None and not more and store.database.on_disk
                report = self._report(after, dockets, caught_up)
                self._sent_run = store.run
            state = replace(report, play=None, game=report.game and replace(report.game, left_s=0))
            if beat or state != self._told:
                self._told = replace(state, after=self._sent, after_run=store.run, deals=(), board=None)
                yield report

    def follow(self, directive: Directive) -> None:
        table, store = self._table, self._table.store
        if directive.resend_after is not None:
            self._sent = store.resumed_after(directive.resend_run, directive.resend_after)
            self._sent_run, self._told_of_play = directive.resend_run, None
        if not table.clock.trusted:
            table.clock.set_date(directive.date)
        self._adopt(directive)
        if directive.clock:
            table.games.catch_up(directive.turns, self._since)
            table.games.follow(directive.clock)
        table.shelf.note_penalties(directive.penalties)
        with store.lock:
            for id, entries in directive.rulings:
                docket: Docket | None = store.board if id == BOARD else store.find(id)
                if docket and (merged := table.casebook.merged(docket, entries)) is not docket:
                    store.save(merged)
        self._stored = tuple(entry.id for _, entries in directive.rulings for entry in entries)
        self._told = None

    def answer(self, question: Asked) -> bytes:
        """Raises `Refused`."""
        table, deal = self._table, self._table.store.deal
        match question:
            case messages.StillWanted():
                return table.shelf.still(deal(question.deal), question.time_s, question.when)
            case messages.ClipWanted():
                return msgspec.msgpack.encode(table.shelf.clip(deal(question.deal), question.start))
            case messages.KeepWanted():
                table.shelf.keep(deal(question.deal), question.keep)
            case messages.DeletionWanted():
                table.shelf.delete(deal(question.deal))
            case messages.OrderGiven():
                table.games.order(question.order, question.by)
            case messages.HandNamed():
                table.games.set_hand(question.hand)
        return b""

    def _is_news(self, dockets: list[Docket]) -> bool:
        if not dockets:
            return True
        playing = [d for d in dockets if isinstance(d, StoredDeal) and d.report.stage == "play"]
        gist = [messages.gist(deal) for deal in playing] if playing == dockets else None
        if gist and gist == self._told_of_play and self._beats < _QUIET_BEATS:
            return False
        self._told_of_play, self._beats = gist, 0
        return True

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

    def _report(self, after: int | None, dockets: list[Docket], caught_up: bool) -> Report:
        table = self._table
        store, games = table.store, table.games
        now, latest = None, store.game
        deal, status = table.scribe.shown()
        if game := games.current:
            now = GameNow(games.state(game), games.hand_shown(game), games.left_s(game), game.players)
        return Report(
            name=store.settings.name,
            phase=table.scribe.status.phase,
            camera=table.camera_state,
            saving=table.database.on_disk,
            game=now,
            play=deal.report.play if deal and status.phase == "playing" else None,
            order=store.board.order,
            troubles=table.troubles.now,
            settings_mark=self._settings_mark(),
            clock_order=latest.hall.order if latest and latest.hall and not latest.power_was_off else None,
            penalties_mark=messages.penalties_mark(table.shelf.from_hall),
            run=store.run,
            after=after,
            after_run=self._sent_run,
            up_to=self._sent or 0,
            deals=tuple(msgspec.Raw(msgspec.json.encode(d)) for d in dockets if isinstance(d, StoredDeal)),
            board=next((docket for docket in dockets if isinstance(docket, Board)), None),
            ruled=self._stored if caught_up else (),
        )

    def _as_the_hall_counts(self, docket: Docket) -> Docket:
        """A table numbers its games from its first day. Those that it starts are not the hall's."""
        if not isinstance(deal := docket, StoredDeal):
            return docket
        game = self._table.store.numbered_game(deal.game) if deal.game else None
        number = game.hall.number if game and game.hall else None
        return replace(deal, game=number, film=self._table.shelf.recording(deal))

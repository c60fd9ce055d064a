"""The game at this table: its seats, its count of hands and its clock. Nothing here knows of HTTP."""

import secrets
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from wallwatch_device.store.casebook import Casebook
from wallwatch_device.store.cases import east_settled_s
from wallwatch_device.store.clock import Clock
from wallwatch_device.store.records import Game, HallClock, Order, StoredDeal, Turn
from wallwatch_device.store.refusals import Refused, check_extension
from wallwatch_device.store.store import Store
from wallwatch_engine import DealReport
from wallwatch_engine import game as rules
from wallwatch_engine.events import Take, Throw, Win
from wallwatch_engine.names import SIDES, side_after
from wallwatch_engine.wording.phrase import _

NOTE_CLOCK_S = 5.0
"""How often the running clock is written down. A Pi takes longer than this to boot."""
_MOST_MISSED = 200
"""Deals that are looked through for those played while the hall was not heard."""
State = Literal["running", "paused", "time-up", "complete"]


class Games:
    def __init__(self, store: Store, clock: Clock, casebook: Casebook) -> None:
        self._store = store
        self._clock = clock
        self._casebook = casebook
        self.is_cut_off: Callable[[], bool] = lambda: False
        """From its hall, which may have begun another game."""
        if (game := self.current) and game.running_since and game.running_since.boot != clock.moment().boot:
            store.save(replace(self._noted(game), power_was_off=True))

    @property
    def current(self) -> Game | None:
        game = self._store.game
        return game if game and not game.ended else None

    def played_s(self, game: Game) -> float:
        return game.played_s + (self._clock.moment().since(game.running_since) if game.running_since else 0)

    def left_s(self, game: Game) -> float:
        return max(0.0, self._store.settings.game_s + game.extra_s - self.played_s(game))

    def hand_shown(self, game: Game) -> int:
        return game.hand if self._has_hand(game.hand) else rules.HANDS

    def state(self, game: Game) -> State:
        if not self._has_hand(game.hand):
            return "complete"
        return "time-up" if not self.left_s(game) else "running" if game.running_since else "paused"

    def start(
        self,
        players: Sequence[str] = (),
        by_lot: bool = False,
        first_east: str | None = None,
        hall: HallClock | None = None,
    ) -> Game:
        """`players` are East, South, West and North, unless drawn by lot. With no `first_east`, the first
        deal shows where East sits."""
        if len(players) not in (0, 4) or first_east not in (None, *SIDES):
            raise Refused(_("A game takes four players or none, and East sits at a side of the picture."))
        # A lot among nameless players draws numbers that they have given themselves.
        names = [name.strip() or (str(n) if by_lot else "") for n, name in enumerate(players or [""] * 4, 1)]
        if by_lot:
            secrets.SystemRandom().shuffle(names)
        with self._store.lock:
            if self.current:
                raise Refused(_("A game is under way. End it first."))
            game = Game(
                number=self._store.game.number + 1 if self._store.game else 1,
                started_at=self._clock.now(),
                players=tuple(names),
                drawn_by_lot=by_lot,
                first_east=first_east,
                running_since=self._clock.moment(),
                hall=hall,
            )
            deals = [deal for deal in self._open_deals() if deal.report.stage != "play"]
            self._store.save(game, *(self._casebook.judged(in_game(deal, game)) for deal in deals))
            return game

    def follow(self, ordered: HallClock) -> None:
        """Sets the clock to the hall's, once for each order. An extension given at this table stands."""
        with self._store.lock:
            game = self._store.game
            if not game or not game.hall or game.hall.game != ordered.game:
                if ordered.ended:
                    # It may be a later game that has ended, if this table heard nothing for long.
                    if game and game.hall and not game.ended:
                        self.end()
                    return
                if self.current:
                    self.end()
                game = self.start(ordered.players, hall=replace(ordered, order="", extra_s=0.0))
            assert game.hall
            if game.hall.order == ordered.order and not game.power_was_off:
                return
            if not game.ended:
                game = replace(
                    game,
                    played_s=ordered.played_s,
                    running_since=self._clock.moment() if ordered.running else None,
                    extra_s=game.extra_s + ordered.extra_s - game.hall.extra_s,
                    ended=ordered.ended,
                )
            board = [self._store.board.calling(None)] if game.ended else []
            self._store.save(replace(game, hall=ordered, power_was_off=False), *board)
            self.tick()

    def catch_up(self, turns: Sequence[Turn], since: int) -> None:
        """Files the deals that began after a start or an end which this table did not hear of.

        Only those that changed after `since` in the feed are the hall's.
        """
        with self._store.lock:
            followed = {game.hall.game: game for game in self._store.games(len(turns) + 20) if game.hall}
            of_the_hall = {game.number for game in followed.values()}
            heard = [(game := followed.get(t.clock.game)) and game.ended >= t.clock.ended for t in turns]
            missed = turns[max((n + 1 for n in range(len(turns)) if heard[n]), default=0) :]
            deals = self._store.latest_deals(_MOST_MISSED, since) if missed else []
            for turn, following in pairwise([*missed, None]):
                assert turn
                until_s = following.ago_s if following else -1.0
                then = [deal for deal in deals if until_s <= self._age_s(deal) < turn.ago_s]
                # Between the hall's games, a table's own game keeps its deals.
                ids = [deal.id for deal in then if deal.game in of_the_hall or not turn.clock.ended]
                if ids and not turn.clock.ended:
                    self.follow(replace(turn.clock, order=""))
                for id in ids:
                    self._file_again(self._store.deal(id), is_in_game=not turn.clock.ended)

    def pause(self) -> None:
        with self._store.lock:
            self._store.save(replace(self._noted(self._required()), running_since=None))

    def resume(self) -> None:
        with self._store.lock:
            self._store.save(replace(self._noted(self._required()), running_since=self._clock.moment()))

    def extend(self, seconds: float) -> None:
        """A negative time shortens the game, as after a power cut."""
        with self._store.lock:
            game = self._noted(self._required())
            check_extension(seconds, self.left_s(game))
            # The clock stood at zero from time up, so all of an extension can be played.
            played_s = min(game.played_s, self._store.settings.game_s + game.extra_s)
            self._store.save(
                replace(game, played_s=played_s, extra_s=game.extra_s + seconds, power_was_off=False)
            )
            self.tick()

    def set_hand(self, hand: int) -> None:
        """Names the hand in progress, or between hands the next one."""
        if not self._has_hand(hand):
            raise Refused(_("A game has hands 1 to {hands}.", hands=rules.HANDS))
        with self._store.lock:
            game = replace(self._required(), hand=hand, count="sure", may_pass=False)
            self._store.save(
                game, *(self._casebook.judged(in_game(deal, game)) for deal in self._open_deals())
            )

    def end(self) -> None:
        with self._store.lock:
            game = replace(self._noted(self._required()), running_since=None, ended=True)
            self._store.save(game, self._store.board.calling(None))

    def order(self, order: Literal["shuffle", "redeal"] | None, by: str) -> None:
        """Shown on the display until the next walls or throw, or until None takes it back."""
        with self._store.lock:
            standing = self._store.board.order
            if order == (standing and standing.order):
                return
            deals = [
                self._casebook.with_order(deal, order, by)
                for deal in self._open_deals()
                if order or (standing and [given.order for given in deal.orders[-1:]] == [standing.order])
            ]
            given = Order(order, by, self._clock.now()) if order else None
            self._store.save(replace(self._store.board, order=given), *deals)

    def lose_count(self) -> None:
        """The table went unwatched, for long enough to play a hand or to misread one."""
        with self._store.lock:
            if (game := self.current) and game.count == "sure":
                self._store.save(replace(game, count="unsure"))

    def tick(self) -> None:
        """Makes or takes back the clock's calls, and writes the clock down."""
        with self._store.lock:
            if not (game := self.current):
                return
            played_s, board = self.played_s(game), self._store.board
            due = rules.game_time(self._store.settings.ruleset(), played_s, played_s, game.extra_s)
            if not self._has_hand(game.hand):
                due = None
            made = board.posted("game-time")
            if (called := board.calling(due)) is not board:
                self._store.save(self._noted(game), called)
            elif played_s - game.played_s >= NOTE_CLOCK_S:
                self._store.save(self._noted(game), quietly=True)
            for deal in self._open_deals() if made or due or self.state(game) == "time-up" else ():
                if deal.game == game.number and deal.unscored != self._unscored(deal, game):
                    self._store.save(replace(deal, unscored=not deal.unscored))

    def place(
        self, deal: StoredDeal, before: StoredDeal | None, late: bool = False
    ) -> tuple[StoredDeal, Game | None]:
        """Fits a live deal, as it now stands, into the game. Gives the game too, if that changes.

        The dealer of one that is filed `late`, or dealt while cut off, sets the count and is never accused.
        """
        game = self.current
        if before is None and game and self._has_hand(game.hand):
            deal = replace(in_game(deal, game), unscored=self.state(game) == "time-up")
            if game.hall and (late or self.is_cut_off()):
                deal = replace(deal, first_east=None, may_pass=False)
        if not game or deal.game != game.number or (before and before.finished):
            return deal, None
        deal, game = followed(deal, game)
        return deal, None if game == self.current else game

    def _age_s(self, deal: StoredDeal) -> float:
        now = self._clock.moment()
        if deal.began and deal.began.boot == now.boot:
            return now.since(deal.began)
        return max(now.uptime_s, self._clock.date() - deal.started_at.timestamp())

    def _file_again(self, deal: StoredDeal, is_in_game: bool) -> None:
        deal = replace(
            deal, game=None, hand=None, first_east=None, may_pass=False, players=(), unscored=False
        )
        deal, game = self.place(deal, None, late=True) if is_in_game else (deal, None)
        self._store.save(self._casebook.judged(deal), *([game] if game else []))

    def _has_hand(self, hand: int) -> bool:
        return rules.has_hand(self._store.settings.ruleset(), hand)

    def _unscored(self, deal: StoredDeal, game: Game) -> bool:
        if self.state(game) != "time-up":
            return False
        unfinished = not isinstance(next(reversed(deal.report.events), None), Win)
        return deal.unscored or (unfinished and not self._store.settings.finish_last_hand)

    def _open_deals(self) -> list[StoredDeal]:
        return [deal for deal in self._store.unfinished() if deal.review is None]

    def _required(self) -> Game:
        if not (game := self.current):
            raise Refused(_("No game is under way."))
        return game

    def _noted(self, game: Game) -> Game:
        now = self._clock.moment()
        if not game.running_since:
            return game
        return replace(game, played_s=game.played_s + now.since(game.running_since), running_since=now)


def followed(deal: StoredDeal, game: Game) -> tuple[StoredDeal, Game]:
    """The deal and its game, once each has taken from the other who deals and which hand it is."""
    if deal.first_east is None and deal.report.east and east_settled_s(deal.report) is not None:
        game = _following_the_dealer(game, deal, deal.report.east)
        deal = replace(deal, hand=game.hand)
    if deal.may_pass and deal.report.east and east_settled_s(deal.report) is not None:
        # The game goes on from whoever deals, rightly or not.
        hand = _hand_dealt_by(deal.report.east, game, deal.hand or game.hand)
        game = replace(game, hand=hand, may_pass=False)
        if hand <= (deal.hand or hand) + 1:
            deal = replace(deal, hand=hand, may_pass=False)
    if deal.finished:
        game = _after(game, deal)
    return deal, game


def in_game(deal: StoredDeal, game: Game) -> StoredDeal:
    sure = game.count != "unsure" and game.first_east_from != deal.id
    first_east = game.first_east if sure else None
    deal = replace(deal, game=game.number, hand=game.hand, may_pass=game.may_pass and bool(first_east))
    return replace(deal, first_east=first_east, players=game.players)


def _hand_dealt_by(east: str, game: Game, earliest: int) -> int:
    hands = range(earliest, earliest + len(SIDES))
    return next(
        (hand for hand in hands if rules.dealer_side(hand, game.first_east or east) == east), earliest
    )


def _following_the_dealer(game: Game, deal: StoredDeal, east: str) -> Game:
    """Where the count cannot be trusted, the dealer sets it, and nobody is accused."""
    if game.first_east is None or game.first_east_from == deal.id:
        first_east = side_after(east, -rules.dealer_chair(game.hand))
        return replace(game, first_east=first_east, first_east_from=deal.id, count="sure", may_pass=False)
    if deal.ruleset.dealer_repeats:
        hand = _hand_dealt_by(east, game, game.hand)
        is_moved = hand > game.hand + game.may_pass or game.count == "guessed"
        return replace(game, hand=hand, count="guessed" if is_moved else "sure", may_pass=False)
    nearby = (game.hand + step for step in (0, 1, -1, 2))
    hands = (hand for hand in nearby if 1 <= hand <= rules.HANDS)
    hand = next((hand for hand in hands if rules.dealer_side(hand, game.first_east) == east), game.hand)
    moved = hand != game.hand or game.count == "guessed"
    return replace(game, hand=hand, count="guessed" if moved else "sure")


def _after(game: Game, deal: StoredDeal) -> Game:
    """The deal passes on, or may, after every hand, but not after a redeal."""
    if any(order.order == "redeal" for order in deal.orders):
        return game
    if not _was_dealt(deal.report):
        return replace(game, count="unsure") if "start-unseen" in deal.report.unverified else game
    if deal.report.stage == "play" or any(isinstance(event, Win) for event in deal.report.events):
        return (
            replace(game, may_pass=True) if deal.ruleset.dealer_repeats else replace(game, hand=game.hand + 1)
        )
    # Dealt, but no play was seen: the players started again, or the camera missed the hand.
    return game if any(case.stands for case in deal.cases) else replace(game, count="unsure")


def _was_dealt(report: DealReport) -> bool:
    """Draws alone are the rest of a hand that was counted before a restart."""
    blocks = any(isinstance(event, Take) and len(event.tiles) > 2 for event in report.events)
    return blocks or (report.stage == "play" and any(isinstance(event, Throw) for event in report.events))

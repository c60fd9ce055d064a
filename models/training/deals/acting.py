"""Acts a script on a stage as people would, and writes down what happened."""

import math
from dataclasses import replace
from typing import NamedTuple, cast

import msgspec

from training.deals.dice import Dice
from training.deals.hands import Hand
from training.deals.open_tiles import OpenTiles
from training.deals.square import Square
from training.deals.stage import Lie, Stage
from training.table import layout
from training.table.layout import scatter
from wallwatch_engine import Act, Ruleset
from wallwatch_engine import events as ev
from wallwatch_engine.names import FACES, ORDINARY_FACES


class Gesture(NamedTuple):
    """What a chair's player did, and where."""

    kind: str
    t: float
    chair: int
    at: complex


class Acting:
    def __init__(self, stage: Stage, rules: Ruleset, script: list[Act]) -> None:
        self.stage, self.rules, self._rng, self._look = stage, rules, stage.rng, stage.look
        self.east = int(self._rng.integers(4))
        self.events: list[ev.LogEvent] = []
        self.gestures: list[Gesture] = []
        self.kongs: list[Gesture] = []
        """Those that were laid face down."""
        self.t = self.built_s = 0.0
        built = next(act.event for act in script if isinstance(act.event, ev.Walls))
        self.square = Square(stage, self.east, built)
        thrown = (len(act.event.dice or ()) for act in script if isinstance(act.event, ev.Throw))
        self.dice = Dice(stage, self.square, next(thrown, 2), rules.table != "manual")
        self._pace = math.exp(self._rng.uniform(-0.45, 0.5))
        self._passes = self._rng.choice([0, 0.25], p=[0.75, 0.25])
        self._rows: list[list[int]] = [[], [], [], []]
        self.row_y = (self._rng.uniform(22, 60, 4) - self._look.half_table).tolist()
        self._has_stood = (self._rng.random(4) < 0.35).tolist()
        self._homes: dict[int, Lie] = {}
        self._open = OpenTiles(stage, self.row_y, is_tidy=rules.indicators or self._rng.random() < 0.6)
        self._mixers: tuple[str | None, ...] = ()
        self._dice_go_at = int(self._rng.choice([0, 0, 0, 5, 99]))
        for act, following in zip(script, [*script[1:], script[-1]], strict=True):
            self._act(act, following)
        for hands in stage.hands:
            for hand in hands:
                hand.idle(self.t + 5, self._haunts)
        self.events.sort(key=lambda event: event.t)

    def _haunts(self, chair: int, t: float) -> list[complex]:
        """The player's own tiles and wall."""
        pieces = [*self._rows[chair], *(stack[0] for stack in self.square.stacks[chair])]
        lies = (self.stage.lie(piece, t) for piece in pieces)
        return [lie.at for lie in lies if not lie.held_by and (lie.at * 1j / 1j**chair).real > 150]

    def _log(self, t: float, event: ev.LogEvent) -> None:
        self.t = max(t, self.events[-1].t + 0.02 if self.events else 0)
        self.events.append(msgspec.structs.replace(event, t=round(float(self.t), 2)))

    def _after(self, seconds: float) -> float:
        return self.t + seconds * self._pace * math.exp(self._rng.normal(0, 0.3))

    def _act(self, act: Act, following: Act) -> None:
        square, anyone = self.square, int(self._rng.integers(4))
        match event := act.event:
            case ev.Shuffle():
                self._mixers = event.by or () if act.kind == "mistake" or self._rng.random() < 0.1 else ()
            case ev.Walls():
                self._build(event)
            case ev.FaceUp(slot=str(slot)):
                piece = square.piece(slot)
                self._show_face(piece, None)
                self.stage.pieces[piece] = [replace(lie, pose="up") for lie in self.stage.pieces[piece]]
                self._log(self.t, event)
            case ev.Throw(dice=tuple(dice)):
                chair, is_spoilt = (
                    square.chair(event.by) if event.by else anyone,
                    following.name == "cocked-die",
                )
                t = self.dice.throw(self._after(1.4), chair, cast(tuple[int, ...], dice), is_spoilt)
                self.gestures.append(Gesture("throw", t, chair, self.stage.last(self.dice.pieces[0]).at))
                self._log(t, msgspec.structs.replace(event, dice=(*dice[:-1], None)) if is_spoilt else event)
            case ev.Void():
                self._log(self.t + 0.5, event)
            case ev.Break(wall=str(wall), after=int(after)):
                self._clear_dice()
                by = square.chair(str(self._rng.choice(["E", wall])))
                self._count_along(by, wall, after)
                if opened_s := square.open_gap(self._after(0.8), by, wall, after):
                    self._log(opened_s, event)
            case ev.Take(by=str(by)):
                self._clear_dice()
                self._take(square.chair(by), event, act.name)
            case ev.Return(by=str(by)):
                self._put_back(square.chair(by), event)
            case ev.Indicator(slot=str(slot)):
                self._turn_up(square.piece(slot), square.chair(slot[0]), event)
            case ev.Expose(by=str(by)) | ev.Discard(by=str(by)):
                self._lay_open(square.chair(by), event)
            case ev.Meld(by=str(by)):
                self._meld(square.chair(by), event)
            case ev.Win(by=str(by)):
                self._win(square.chair(by), event)

    def _build(self, event: ev.Walls) -> None:
        stage, pieces = self.stage, self.square.standing()
        if self._mixers:
            self._shuffle(pieces)
        elif self.rules.table != "manual" and self._rng.random() < 0.5:
            self.t = 1.0
            for piece in pieces:
                stage.pieces[piece] = [replace(stage.last(piece), at=9e3), replace(stage.last(piece), t=1)]
        self.built_s = self.t
        self._log(self.t, event)
        if self._rng.random() < 0.15 and event.square is not False:
            self.t = self.square.push(self.t + 0.5, int(self._rng.integers(4))) or self.t
        self.t += self._rng.uniform(0, 1)

    def _shuffle(self, pieces: list[int]) -> None:
        """Tiles jump from nowhere to the heap, and on to the new walls."""
        stage, tried = self.stage, [scatter(self._rng, 130) for _ in range(2500)]
        places = sorted(layout.spaced(tried, 1.25 * self._look.width, []), key=abs)
        for piece, at in zip(pieces, places, strict=False):
            built, mixed = stage.last(piece), Lie(1, at, self._rng.uniform(0, 7))
            stage.pieces[piece] = [replace(built, at=9e3), mixed, replace(built, t=7)]
        for chair in (self.square.chair(seat) for seat in self._mixers if seat):
            for hand in stage.hands[chair]:
                while hand.free_s < 5.3:
                    at = -100j * 1j**chair + scatter(self._rng, 60)
                    hand.visit(1.3, 0.4, at, at + scatter(self._rng, 50), 0.1, -self._look.thickness)
        self._log(6, ev.Shuffle(0, self._mixers))
        self.t = 7.0

    def _clear_dice(self) -> None:
        if self._dice_go_at == 0:
            by = self.east if self._rng.random() < 0.7 else int(self._rng.integers(4))
            self.t = self.dice.put_aside(self._after(1.2), by)
        self._dice_go_at -= 1

    def _count_along(self, chair: int, wall: str, after: int) -> None:
        if self._rng.random() < 0.4:
            stacks = self.square.stacks[self.square.chair(wall)]
            first, last = self.stage.middle(stacks[0]), self.stage.middle(stacks[after - 1])
            lasts, hand = 0.3 + 0.12 * after * self._pace, self.stage.hand_for(chair, last)
            self.t = hand.visit(self._after(0.8), lasts, first, last, 0.4, self._rng.uniform(5, 40)) + lasts

    def _take(self, chair: int, event: ev.Take, name: str) -> None:
        stage, rng, pieces = self.stage, self._rng, [self.square.piece(slot) for slot in event.tiles]
        is_first, at = not any(self._rows), stage.middle(pieces)
        is_last_round = len(pieces) == 2 and chair == self.east and name != "in-parts"
        pause = 1.6 if is_first or is_last_round else 1.4 if "replace" in name else 0.75
        if name == "draw" and self._rng.random() < 0.03:
            self.t = self.square.push(self.t, self.square.chair(event.tiles[0][0])) or self.t
        if not is_first and name == "take" and len(pieces) == 4:
            self._meddle(chair)
        lifter = chair
        if (
            name == "take"
            and len(pieces) == 4
            and rng.random() < self._passes
            and (at * 1j / 1j**chair).real < 0
        ):
            lifter = int(rng.choice([other for other in range(4) if other != chair]))
        hand, t = stage.hand_for(lifter, at), self._after(pause)
        self._wait(hand, t, at)
        if rng.random() < 0.35 * hand.manner.leans:
            stage.stoops.append(
                (lifter, t - rng.uniform(0.6, 1.5), t + rng.uniform(0.8, 2), rng.uniform(80, 330))
            )
        self._homes |= {piece: stage.last(piece) for piece in pieces}
        if abs(stage.last(pieces[0]).at - at) > 0.8 * self._look.width and len(pieces) == 2:
            t = stage.pick_up(hand, stage.pick_up(hand, t, pieces[:1]), pieces[1:])
        else:
            t = stage.pick_up(hand, t, pieces)
        self._log(t, event)
        self.gestures.append(Gesture("take" if lifter == chair else "pass", t, lifter, at))
        if lifter != chair:
            hand, t = self._pass(hand, chair, pieces)
            self.t = t - rng.uniform(0, 0.8)
        self._rows[chair] += pieces
        stage.put_down(hand, t, {piece: self._in_row(chair, piece) for piece in pieces})

    def _wait(self, hand: Hand, t: float, at: complex) -> None:
        """Over the very tiles, or short of them."""
        if self._rng.random() < hand.manner.waits:
            away = self._rng.choice([0, 1.5, 3, 5]) * self._look.width
            near = at + (hand.rest - at) / abs(hand.rest - at) * away + scatter(self._rng, 20)
            start = max(hand.ready_s(near), t - self._rng.uniform(0.6, 2.2))
            if (stay := t - start - hand.travel_s(near, at)) > 0.05:
                hand.visit(start, stay, near, near + scatter(self._rng, 10), 0.2, self._rng.uniform(15, 80))

    def _pass(self, hand: Hand, chair: int, pieces: list[int]) -> tuple[Hand, float]:
        """Sets the block down within the other's reach."""
        stage, middle = self.stage, self.stage.middle(pieces)
        at = -1j * 1j**chair * self._rng.uniform(-40, 130) + scatter(self._rng, 35)
        lies = {p: replace(stage.last(p), at=stage.last(p).at - middle + at, held_by=None) for p in pieces}
        t, other = stage.put_down(hand, 0, lies), stage.hand_for(chair, at)
        return other, stage.pick_up(other, t + self._rng.uniform(0, 0.6), pieces)

    def _meddle(self, busy: int) -> None:
        """Between two takes, someone pushes a wall, lowers the tail's tile, knocks one off, or sorts."""
        rng, square, kind = self._rng, self.square, self._rng.random()
        chair = int(rng.choice([other for other in range(4) if other != busy]))
        if kind < 0.035:
            self.t = square.push(self.t, chair) or self.t
        elif kind < 0.06:
            wall, number = (
                (first := next(e for e in self.events if isinstance(e, ev.Take)).tiles[0])[0],
                first[1:-1],
            )
            piece = square.piece(f"{wall}{int(number) - 1}U") if number != "1" else None
            if piece is not None and self.stage.last(piece).is_in_wall:
                self.t = square.set_beside(self.t, square.chair(wall), piece, 0.08)
        elif kind < 0.066 and (high := [p for p in square.standing(chair) if self.stage.last(p).lift]):
            home, hand = self.stage.last(piece := int(rng.choice(high))), self.stage.hands[chair][0]
            t = self.stage.pick_up(hand, square.set_beside(self.t, chair, piece, 0.5) + 1, [piece])
            self.t = self.stage.put_down(hand, t, {piece: home})
        elif kind < 0.16:
            self._stand(chair)

    def _in_row(self, chair: int, piece: int) -> Lie:
        index, look, turn = self._rows[chair].index(piece), self._look, chair * math.pi / 2
        if self._has_stood[chair]:
            return Lie(
                0, complex((index - 7) * look.width * 1.01, self.row_y[chair]) * 1j**chair, turn, "standing"
            )
        x = (index // 4 * 3 + index // 2 % 2 - 6) * look.width * 1.01
        return Lie(0, complex(x, self.row_y[chair]) * 1j**chair, turn, lift=index % 2 * look.thickness)

    def _stand(self, chair: int) -> None:
        if self._rows[chair] and not self._has_stood[chair]:
            self._has_stood[chair], row = True, self._rows[chair]
            ends = [self._in_row(chair, piece).at for piece in (row[-1], row[0])]
            hands = zip(self.stage.hands[chair], ends, strict=True)
            t = max(hand.visit(self.t, 0.7, at, grip=0.5) for hand, at in hands) + 0.3
            for piece in row:
                self.stage.put(piece, replace(self._in_row(chair, piece), t=t))

    def _put_back(self, chair: int, event: ev.Return) -> None:
        pieces = [self.square.piece(slot) for slot in event.tiles]
        hand = self.stage.hand_for(chair, self._homes[pieces[0]].at)
        start = max(self._after(0.3), *(self.stage.last(piece).t for piece in pieces))
        t = self.stage.pick_up(hand, start, pieces)
        homes = {p: replace(self._homes[p], at=self._homes[p].at + scatter(self._rng, 0.6)) for p in pieces}
        self._log(self.stage.put_down(hand, t, homes), event)
        self._rows[chair] = [piece for piece in self._rows[chair] if piece not in pieces]

    def _show_face(self, piece: int, face: str | None) -> None:
        self.stage.faces[piece] = FACES.index(face or str(self._rng.choice(sorted(ORDINARY_FACES - {"WD"}))))

    def _turn_up(self, piece: int, chair: int, event: ev.Indicator) -> None:
        lie, hand = self.stage.last(piece), self.stage.hand_for(chair, self.stage.last(piece).at)
        self._show_face(piece, event.face)
        t = self.stage.pick_up(hand, self._after(1.3), [piece])
        self._log(self.stage.put_down(hand, t, {piece: replace(lie, pose="up")}), event)

    def _from_row(self, chair: int, faces: list[str | None], pause: float, hand: Hand) -> list[int]:
        """Picks those up. Everyone has stood their tiles up by now."""
        is_first = not any(self._open.rivers + self._open.melds)
        for other in range(4):
            self._stand(other)
        pieces = [self._rows[chair].pop() for _ in faces]
        self.stage.pick_up(hand, self._after(2.2 if is_first else pause), pieces)
        for piece, face in zip(pieces, faces, strict=True):
            self._show_face(piece, face)
        return pieces

    def _lay(self, hand: Hand, lies: dict[int, Lie]) -> float:
        t = self.stage.put_down(hand, 0, lies)
        self.gestures.append(Gesture("lay", t, hand.chair, self.stage.middle(list(lies))))
        return t

    def _lay_open(self, chair: int, event: ev.Expose | ev.Discard) -> None:
        if isinstance(event, ev.Discard):
            lie = self._open.discard(chair, bool(event.riichi))
        else:
            (lie,) = self._open.meld(chair, 1)
        hand = self.stage.hand_for(chair, lie.at)
        (piece,) = self._from_row(chair, [event.face], self._rng.choice([0.6, 1, 2.2]), hand)
        self._log(self._lay(hand, {piece: lie}), event)
        if isinstance(event, ev.Expose):
            self._open.melds[chair].append([piece])
            return
        self._open.rivers[chair].append(piece)
        if self._rng.random() < 0.04 and (lies := self._open.tidied(chair)):
            self.stage.put_down(hand, self.stage.pick_up(hand, self.t + 0.5, list(lies)), lies)

    def _meld(self, chair: int, event: ev.Meld) -> None:
        """The player's own tiles mostly go down before the claimed one is fetched."""
        stage, melds, faces = self.stage, self._open.melds[chair], list(event.faces or ())
        if event.adds:
            pung = next(m for m in melds if [FACES[stage.faces[piece]] for piece in m] == faces * 3)
            lies = [self._open.added(pung)]
        else:
            lies = self._open.meld(chair, len(faces))
        hand, claimed = stage.hand_for(chair, lies[0].at), []
        if event.from_:
            claimed = [self._open.rivers[self.square.chair(event.from_)].pop()]
            faces.remove(event.claimed)
        elif not event.adds:
            faces = [str(self._rng.choice(sorted(ORDINARY_FACES)))] * 4
            shown = (1, 2) if self.rules.indicators else ()
            lies = [lie if n in shown else replace(lie, pose="down") for n, lie in enumerate(lies)]
        pieces = self._from_row(chair, faces, 1.3, hand)
        places = dict(zip(pieces + claimed, lies, strict=True))
        if claimed and self._rng.random() < 0.7:
            self._lay(hand, {piece: places.pop(piece) for piece in pieces})
        if claimed:
            stage.pick_up(hand, hand.free_s + self._rng.uniform(0.3, 1.5), claimed)
        self._log(self._lay(hand, places), event)
        melds.append(pieces + claimed)
        self.kongs += self.gestures[-1:] * all(lie.pose == "down" for lie in lies)

    def _win(self, chair: int, event: ev.Win) -> None:
        """Both hands topple the row."""
        stage, row = self.stage, self._rows[chair]
        if not row:  # four melds, and a replacement forgotten
            self._log(self._after(1.5), event)
            return
        ends = zip(stage.hands[chair], (stage.last(row[-1]).at, stage.last(row[0]).at), strict=True)
        t = max(hand.visit(self._after(1.5), 0.7, at, grip=0.5) for hand, at in ends) + 0.4
        for piece in row:
            self._show_face(piece, None)
            stage.put(piece, replace(stage.last(piece), t=t, pose="up"))
        self._log(t, event)

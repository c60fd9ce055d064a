"""Acts out deals as event logs: legal ones, with any harmless habits, and with chosen mistakes.

It shares no arithmetic with the engine. `act(7, habits={"parts"}, mistakes={"wrong-jump"})` gives the same
log every time, and the findings that the log deserves.
"""

import random
from dataclasses import dataclass, field

import msgspec

from wallwatch_engine import RULESETS, Checker, Event
from wallwatch_engine.opening.replacing import AFTERTHOUGHT_S

SEATS = "ESWN"
BONUS = [f"{kind}{n}" for kind in "FS" for n in range(1, 5)]
ORDINARY = [f"{n}{suit}" for suit in "mps" for n in range(1, 10)]

HABITS = (
    "shuffle",  # all four, with a tile turned up and mixed in again
    "recount",
    "cocked-die",
    "no-gap",
    "parts",  # blocks lifted in two goes, in any order
    "lift-and-replace",
    "late-fourteenth",
    "two-motion-jump",
    "look-early",
    "expose-early",
    "replace-together",
    "east-kong",
    "east-wins",
    "twenty-seconds",
    "play",  # on to a win or an empty wall, with claims, kongs and bonus tiles
)

MISTAKES = {
    "idle-shuffler": "shuffle",
    "face-up-in-wall": "face-up-tile",
    "face-up-in-shuffle": "face-up-tile",
    "uneven-walls": "wall-length",
    "open-square": "wall-shape",
    "first-thrower": "thrower",
    "second-thrower": "thrower",
    "one-throw": "throw-count",
    "three-throws": "throw-count",
    "miscount": "break-position",
    "backward": "deal-direction",
    "swapped-turns": "deal-turn",
    "skipped-seat": "deal-turn",
    "three-stacks": "deal-tiles",
    "one-stack": "deal-tiles",
    "skipped-stack": "deal-tiles",
    "wrong-jump": "east-jump",
    "no-last-tile": "hand-size",
    "extra-tile": "hand-size",
    "from-the-head": "replacement-end",
    "lower-first": "replacement-end",
    "hurried-replacement": "replacement-turn",
    "extra-replacement": "replacement-count",
    "no-replacement": "replacement-count",
    "ordinary-tile": "not-a-bonus",
    "slow-discard": "first-discard-time",
    "kong-from-the-head": "replacement-end",
}
_BEFORE_A_DISCARD = {"no-replacement", "slow-discard", "kong-from-the-head"}


@dataclass
class Acted:
    log: list[dict] = field(default_factory=list)
    findings: list[tuple[str, str | None]] = field(default_factory=list)
    """Rule and seat, in order."""
    gap: tuple[str, int] | None = None

    @property
    def events(self):
        return events_of(self.log)

    @property
    def verdict(self):
        faults = {rule for rule, _ in self.findings} - {"shuffle", "first-discard-time"}
        return "fault" if faults else "correct"


def events_of(log):
    return [msgspec.convert(line, Event) for line in log]


def check(log, ruleset="mcr"):
    """The reports of a log's deals."""
    checker = Checker(RULESETS[ruleset] if isinstance(ruleset, str) else ruleset)
    for event in events_of(log):
        checker.feed(event)
    checker.finish()
    return checker.deals


def act(seed=0, habits=(), mistakes=(), ruleset="mcr", dice=None, bonus=None, start_s=0.0):
    """`dice` fixes both throws, as ((1, 3), (2, 3)); `bonus` the opening replacements, as {"S": 2}."""
    unknown = (set(habits) - set(HABITS)) | (set(mistakes) - MISTAKES.keys())
    assert not unknown, unknown
    table = _Table(random.Random(seed), set(habits), set(mistakes), ruleset, start_s)
    table.build()
    table.throw_and_break(dice)
    table.deal_blocks()
    table.deal_last_tiles()
    table.replace(bonus)
    table.play()
    return table.acted


class _Table:
    def __init__(self, chance, habits, mistakes, ruleset, t):
        self.chance, self.habits, self.mistakes, self.ruleset, self.t = chance, habits, mistakes, ruleset, t
        self.acted = Acted()
        self.lengths = dict.fromkeys(SEATS, 18)
        self.head, self.tail = [], []
        self.bonus = chance.sample(BONUS, len(BONUS))

    def say(self, event, wait=None, **fields):
        self.t = round(self.t + (self.chance.uniform(0.4, 1.6) if wait is None else wait), 2)
        self.acted.log.append({"t": self.t, "event": event, **fields})

    def blame(self, mistake, seat=None):
        self.acted.findings.append((MISTAKES[mistake], seat))

    def take(self, seat, tiles, wait=None):
        self.say("take", wait, by=seat, tiles=list(tiles))
        self.head = [slot for slot in self.head if slot not in tiles]
        self.tail = [slot for slot in self.tail if slot not in tiles]

    def build(self):
        if "idle-shuffler" in self.mistakes:
            idle = self.chance.choice(SEATS)
            self.say("shuffle", by=[seat for seat in SEATS if seat != idle])
            self.blame("idle-shuffler", idle)
        elif "shuffle" in self.habits:
            self.say("shuffle", by=list(SEATS))
            self.say("face-up", slot=None)
            self.say("shuffle", by=list(SEATS))
        if "face-up-in-shuffle" in self.mistakes:
            self.say("face-up", slot=None)
            self.blame("face-up-in-shuffle")
        if "recount" in self.habits:
            self.say("walls", stacks={"E": 17, "S": 18, "W": None, "N": 19})
        if "uneven-walls" in self.mistakes:
            short, long = self.chance.sample(SEATS, 2)
            self.lengths |= {short: 17, long: 19}
        shape = {"square": False} if "open-square" in self.mistakes else {}
        self.say("walls", stacks=dict(self.lengths), **shape)
        if "face-up-in-wall" in self.mistakes:
            self.say("face-up", slot=f"{self.chance.choice(SEATS)}{self.chance.randint(1, 17)}U")
            self.blame("face-up-in-wall")
        for seat in SEATS:
            if self.lengths[seat] != 18:
                self.blame("uneven-walls", seat)
        if shape:
            self.blame("open-square")

    def roll(self):
        return [self.chance.randint(1, 6), self.chance.randint(1, 6)]

    def throw(self, seat, dice):
        if (
            "cocked-die" in self.habits
            and self.chance.random() < 0.6
            and not self.mistakes & {"first-thrower", "second-thrower"}
        ):
            self.say("throw", by=seat, dice=self.roll())
            self.say("void")
        self.say("throw", by=seat, dice=list(dice))

    def throw_and_break(self, dice):
        first, second = dice or (self.roll(), self.roll())
        selected = thrower = SEATS[(sum(first) - 1) % 4]
        opener = self.chance.choice("SWN") if "first-thrower" in self.mistakes else "E"
        self.throw(opener, first)
        if opener != "E":
            self.blame("first-thrower", opener)
        if "second-thrower" in self.mistakes:
            thrower = self.chance.choice([seat for seat in SEATS if seat != selected])
            self.blame("second-thrower", thrower)
        total = sum(first)
        if "one-throw" in self.mistakes:
            self.blame("one-throw")
        else:
            self.throw(thrower, second)
            total += sum(second)
        if "three-throws" in self.mistakes:
            self.throw(thrower, self.roll())
            self.blame("three-throws")
        walls = {"mcr": ["E", thrower], "mcr-east-wall": ["E"], "mcr-thrower-wall": [thrower]}[self.ruleset]
        if "miscount" in self.mistakes:
            total += self.chance.choice([-3, -2, -1, 1, 2, 3, 9])
            self.blame("miscount")
        self.open_gap(self.chance.choice(walls), total)

    def open_gap(self, wall, total):
        order = ("ENWS" * 2)["ENWS".index(wall) :][:4]
        stacks = [(owner, n + 1) for owner in order for n in range(self.lengths[owner])]
        stacks = stacks[total:] + stacks[:total]
        self.acted.gap = stacks[-1]
        self.head = [f"{owner}{n}{layer}" for owner, n in stacks for layer in "UL"]
        self.tail = [f"{owner}{n}{layer}" for owner, n in reversed(stacks) for layer in "UL"]
        if "no-gap" not in self.habits:
            self.say("break", wall=stacks[-1][0], after=stacks[-1][1])
        if "backward" in self.mistakes:
            self.head, self.tail = self.tail, self.head
            self.blame("backward", "E")

    def take_block(self, seat, tiles):
        if "lift-and-replace" in self.habits and self.chance.random() < 0.2:
            self.say("take", by=seat, tiles=tiles)
            self.say("return", by=seat, tiles=tiles)
        if "parts" in self.habits and self.chance.random() < 0.5:
            stacks = [tiles[:2], tiles[2:]]
            parts = self.chance.choice([stacks, stacks[::-1], [tiles[::2], tiles[1::2]]])
            self.take(seat, parts[0])
            self.take(seat, parts[1], 0.3)
        else:
            self.take(seat, tiles)
        if "look-early" in self.habits and self.chance.random() < 0.3:
            self.say("look", by=seat)

    def deal_blocks(self):
        turns = list(SEATS * 3)
        wrong = sorted(
            self.mistakes & {"swapped-turns", "skipped-seat", "three-stacks", "one-stack", "skipped-stack"}
        )
        # One mistake may fall on any turn; two are kept apart, so that they are two incidents.
        places = (
            [self.chance.randint(1, 9)]
            if len(wrong) == 1
            else [self.chance.randint(1, 2), self.chance.randint(7, 9)]
        )
        at = dict(zip(places, wrong, strict=False))
        for n, mistake in at.items():
            if mistake in ("swapped-turns", "skipped-seat"):
                turns.insert(n + (1 if mistake == "swapped-turns" else 2), turns.pop(n))
        for n, seat in enumerate(turns):
            if n in at:
                self.blame(at[n], seat)
            match at.get(n):
                case "three-stacks":
                    self.take(seat, self.head[:6])
                case "one-stack":
                    self.take(seat, self.head[:2])
                case "skipped-stack":
                    self.take(seat, self.head[2:6])
                    if self.chance.random() < 0.5:
                        del self.head[:2]  # nobody goes back for it
                case "swapped-turns" | "skipped-seat":
                    self.take(seat, self.head[:4])
                case _:
                    self.take_block(seat, self.head[:4])

    def deal_last_tiles(self):
        a_upper, a_lower, b_upper, _, c_upper = self.head[:5]
        late = []
        if "wrong-jump" in self.mistakes:
            self.take("E", [a_upper, self.chance.choice([a_lower, b_upper])])
            self.blame("wrong-jump", "E")
        elif "late-fourteenth" in self.habits and "no-last-tile" not in self.mistakes:
            self.take("E", [a_upper])
            late = [c_upper]
        elif "two-motion-jump" in self.habits:
            for slot in self.chance.sample([a_upper, c_upper], 2):
                self.take("E", [slot])
        else:
            self.take("E", [a_upper, c_upper])
        for seat in "SW" if "no-last-tile" in self.mistakes else "SWN":
            self.take(seat, self.head[:1])
        if late:
            self.take("E", late)

    def replace(self, bonus):
        chance, mistakes = self.chance, self.mistakes
        counts = (
            dict(bonus) if bonus is not None else {seat: chance.choice([0, 0, 1, 1, 2]) for seat in SEATS}
        )
        # With North's last tile still in the wall, a tile that North draws from the head would be that one.
        culprit = chance.choice("ESW" if "no-last-tile" in mistakes else SEATS)
        order = list(SEATS)
        if mistakes & {"from-the-head", "lower-first", "extra-replacement", "ordinary-tile"}:
            counts[culprit] = 1
        if "lower-first" in mistakes:
            counts |= dict.fromkeys(SEATS[: SEATS.index(culprit)], 0)
        if "no-replacement" in mistakes:
            counts["N"] = 0
        if "hurried-replacement" in mistakes:
            n = chance.randint(0, 1)
            order[n : n + 2] = order[n + 1], order[n]
            counts |= {order[n]: 1, order[n + 1]: 1}
            early = "expose-early" in self.habits
            self.blame("hurried-replacement", order[n] if early else order[n + 1])
        faces = {
            seat: [self.bonus.pop() if self.bonus else "bonus" for _ in range(counts.get(seat, 0))]
            for seat in SEATS
        }
        if "ordinary-tile" in mistakes:
            faces[culprit] = [chance.choice(ORDINARY)]
        if "expose-early" in self.habits:
            for seat in chance.sample(SEATS, 4):
                for face in faces[seat]:
                    self.say("expose", by=seat, face=face)
        for seat in order:
            self.replace_for(seat, faces[seat], seat == culprit)
        if "extra-tile" in mistakes:
            self.take(seat := chance.choice("EWN"), self.head[:1])
            self.blame("extra-tile", seat)
        if "no-last-tile" in mistakes:
            self.blame("no-last-tile", "N")
        if "no-replacement" in mistakes:
            self.say("expose", by="N", face="bonus")
            self.blame("no-replacement", "N")
        elif "east-kong" in self.habits:
            self.say("meld", by="E", faces=[None] * 4)
            self.take("E", self.tail[:1])

    def replace_for(self, seat, faces, is_culprit):
        wrong = self.mistakes if is_culprit else set()
        groups = [faces] if faces and "replace-together" in self.habits else [[face] for face in faces]
        for group in groups:
            for face in () if "expose-early" in self.habits else group:
                self.say("expose", by=seat, face=face)
            if "from-the-head" in wrong:
                self.take(seat, self.head[1:2] if "no-last-tile" in self.mistakes else self.head[:1])
            else:
                self.take(seat, self.tail[1:2] if "lower-first" in wrong else self.tail[: len(group)])
        if "extra-replacement" in wrong:
            self.take(seat, self.tail[:1])
            self.t += AFTERTHOUGHT_S  # or a kong that follows at once would pass for its reason
        for mistake in sorted(wrong & {"from-the-head", "lower-first", "ordinary-tile", "extra-replacement"}):
            self.blame(mistake, seat)

    def play(self):
        if "east-wins" in self.habits and not self.mistakes & _BEFORE_A_DISCARD:
            self.say("win", by="E")
            return
        last_take_s = max(line["t"] for line in self.acted.log if line["event"] == "take")
        if "slow-discard" in self.mistakes:
            self.blame("slow-discard", "E")
            self.say("discard", last_take_s + self.chance.uniform(20.1, 40) - self.t, by="E", face="1m")
        else:
            wait = last_take_s + 20 - self.t if "twenty-seconds" in self.habits else 2
            self.say("discard", wait, by="E", face="1m")
        turn = 0
        if "kong-from-the-head" in self.mistakes:
            turn = self.chance.randint(1, 3)
            self.say("meld", by=SEATS[turn], faces=["1m"] * 4)
            self.take(SEATS[turn], self.head[:1])
            self.blame("kong-from-the-head", SEATS[turn])
            self.say("discard", by=SEATS[turn], face="2m")
        if "play" in self.habits:
            self.play_on(turn)

    def play_on(self, turn):
        chance, may_win = self.chance, self.chance.random() < 0.5
        offered = self.acted.log[-1]["face"]
        while self.head:
            roll, face, offered = chance.random(), offered, None
            turn = (turn + (chance.randint(1, 3) if roll < 0.1 else 1)) % 4
            seat = SEATS[turn]
            if roll < 0.07:
                self.say("meld", by=seat, faces=[face] * 3)
            elif roll < 0.1:
                self.say("meld", by=seat, faces=[face] * 4)
                self.take(seat, self.tail[:1])
            else:
                self.take(seat, self.head[:1])
                if roll > 0.9 and self.head:
                    concealed_kong = {"event": "meld", "faces": [None] * 4}
                    self.say(
                        by=seat, **(concealed_kong if roll > 0.97 else {"event": "expose", "face": "bonus"})
                    )
                    self.take(seat, self.tail[:1])
            if may_win and chance.random() < 0.04:
                self.say("win", by=seat)
                return
            self.say("discard", by=seat, face=None)

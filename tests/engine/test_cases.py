"""Single deals that a referee can check by eye. See scripts.py for the notation."""

import pytest

from tests.engine.scripts import (
    BLOCKS,
    BROKEN,
    DEALT,
    DISCARD,
    LAST,
    THROWS,
    WALLS,
    judged,
    line,
    summary,
    walls,
)

REST = [*BLOCKS, *LAST, DISCARD]
PLAY = [*DEALT, DISCARD]


def rival(text, **fields):
    return line(text, alternatives=[fields])


def cases(table):
    return pytest.mark.parametrize(("lines", "expected"), table.values(), ids=table.keys())


@cases(
    {
        "a wall one stack short": ([walls(S=17), *THROWS], "fault: wall-length S, set-incomplete"),
        "a tile moved to another stack": (
            [walls(heights={"N12": 1, "W3": 3}), *THROWS],
            "fault: wall-shape N",
        ),
        "dealing through a low stack": (
            [
                walls(heights={"N12": 1, "E3": 3}),
                *THROWS,
                BLOCKS[0],
                "S N12L N13",
                *BLOCKS[2:],
                *LAST,
                DISCARD,
            ],
            "fault: wall-shape N",
        ),
        "walls mended after a throw": (
            [walls(S=17, W=19), "throw E 6 6", WALLS, *THROWS, *REST],
            "correct: (wall-length S), (wall-length W)",
        ),
        "a recount that is still wrong": (
            [walls(S=17, W=19), "throw E 6 6", walls(S=17, E=19), *THROWS],
            "fault: wall-length S, (wall-length W), wall-length E",
        ),
        "the same recount keeps the throws": ([WALLS, THROWS[0], WALLS, THROWS[1], *REST], "correct"),
        "another recount voids them": (
            [walls(square=False), *THROWS, WALLS, *REST],
            "unverified: (wall-shape), throws-unseen",
        ),
        "a stack that only seemed low after the throws does not void them": (
            [WALLS, *THROWS, walls(heights={"E2": 1}), WALLS, *REST],
            "correct",
        ),
        "a wall not counted": ([walls(S=None), *THROWS, *REST], "unverified: walls-uncounted"),
        "an uncounted wall turns out short": (
            [walls(N=None), *THROWS, *BLOCKS[:4], "E W1 W2", "S W3 W4"],
            "unverified: walls-uncounted, takes-unseen, unfinished",
        ),
        "an uncounted wall does not excuse a break": (
            [walls(N=None), *THROWS, "break N 8"],
            "fault: break-position",
        ),
        "a rival count": (
            [walls(alternatives=[{"stacks": {"S": 17}}]), *THROWS, *REST],
            "unverified: rival-readings",
        ),
        "a rival count, recounted": (
            [walls(alternatives=[{"stacks": {"S": 17}}]), WALLS, *THROWS, *REST],
            "correct",
        ),
        "a rival count that the takes rule out": (
            [walls(N=17, alternatives=[{"stacks": {"N": 18}}]), *THROWS, *REST],
            "correct",
        ),
        "everyone shuffles in the end": (["shuffle E S", "shuffle W N", *PLAY], "correct"),
        "a shuffler not seen": (["shuffle E S W ?", *PLAY], "correct"),
        "shuffled again": (["shuffle E S W", WALLS, "shuffle E S W N", *PLAY], "correct: (shuffle N)"),
        "a face-up tile mixed in": (
            [WALLS, "face-up S3U", "shuffle E S W N", *PLAY],
            "correct: (face-up-tile)",
        ),
        "an exposed tile is not in the wall": ([*DEALT, "face-up N10U", DISCARD], "correct"),
    }
)
def test_walls(lines, expected):
    assert summary(judged(*lines)) == expected


@cases(
    {
        "a wrong throw voided": (
            [WALLS, THROWS[0], "throw S 6 6", "void", THROWS[1], *REST],
            "correct: (thrower S)",
        ),
        "a wrong throw made again": (
            [WALLS, THROWS[0], "throw S 6 6", THROWS[1], *REST],
            "correct: (thrower S)",
        ),
        "East throws after all": ([WALLS, "throw W 6 6", *THROWS, *REST], "correct: (thrower W)"),
        "East throws twice over": ([WALLS, "throw E 3 3", *THROWS, *REST], "fault: throw-count"),
        "the first throw missed": ([WALLS, THROWS[1], *REST], "unverified: throws-unseen"),
        "the second throw missed": ([WALLS, THROWS[0], *REST], "unverified: throws-unseen"),
        "no throw seen": ([WALLS, *REST], "unverified: throws-unseen"),
        "one throw, then the second": (
            [WALLS, THROWS[0], "break N 4", THROWS[1], "break N 9", *REST],
            "correct: (throw-count)",
        ),
        "one throw after a blind spell": (
            [WALLS, "blind", "clear", THROWS[0], "break N 4"],
            "unverified: throws-unseen, unfinished",
        ),
        "dice unread": ([WALLS, THROWS[0], "throw N", *REST], "unverified: dice-unread"),
        "no pips could give this break": (
            [WALLS, THROWS[0], "throw N 2 ?", "break N 15"],
            "fault: break-position",
        ),
        "thrower not seen": ([WALLS, THROWS[0], "throw ? 2 3", *REST], "unverified: thrower-unseen"),
        "rival dice, same total": ([WALLS, THROWS[0], rival(THROWS[1], dice=[1, 4]), *REST], "correct"),
        "rival dice, one legal": (
            [WALLS, THROWS[0], rival("throw N 2 2", dice=[2, 3]), *REST],
            "unverified: rival-readings",
        ),
        "rival dice, none legal": (
            [WALLS, THROWS[0], rival("throw N 2 2", dice=[2, 4]), *REST],
            "fault: break-position",
        ),
        "rivals wrong in different ways": (
            [WALLS, rival("throw E 1 2", dice=[4, 4]), "throw N 3 3", *REST],
            "fault: break-position",
        ),
        "a gap moved twice": (
            [WALLS, *THROWS, "break N 11", "break N 10", "break N 9", *REST],
            "correct: (break-position)",
        ),
        "a wrong gap, but the right tiles": (
            [WALLS, *THROWS, "break N 10", *REST],
            "correct: (break-position)",
        ),
        "a wrong break undone": (
            [WALLS, *THROWS, "E N11 N12", "S N13 N14", "return E N11 N12", "return S N13 N14", *REST],
            "correct: (break-position)",
        ),
        "a wrong break thrown again": (
            [WALLS, "throw E 3 3", "throw S 1 1", "break S 9", *THROWS, "break N 9", *REST],
            "correct: (break-position)",
        ),
        "a gap before the throws": ([WALLS, "break N 6", *THROWS, *REST], "correct"),
        "dice tossed aside": ([*BROKEN, "throw E 6 6", *REST], "correct"),
        "the wrong direction undone": (
            [*BROKEN, "E N9 N8", "return E N9 N8", *REST],
            "correct: (deal-direction E)",
        ),
        "one late, lifted in parts": (
            [WALLS, *THROWS, "E N11", "E N12", "S N13 N14"],
            "fault: break-position",
        ),
    }
)
def test_throws_and_break(lines, expected):
    assert summary(judged(*lines)) == expected


@cases(
    {
        "two arms at once": ([*BROKEN, BLOCKS[1], 0.3, BLOCKS[0], *REST[2:]], "correct"),
        "parts interleaved": ([*BROKEN, "E N10", BLOCKS[1], "E N11", *REST[2:]], "correct"),
        "a take missed": ([*BROKEN, *BLOCKS[:5], *REST[6:]], "unverified: takes-unseen"),
        "the first take missed": ([WALLS, *THROWS, *REST[1:]], "unverified: break-unseen, takes-unseen"),
        "a taker not seen": ([*BROKEN, BLOCKS[0], "? N12 N13", *REST[2:]], "unverified: taker-unseen"),
        "several blocks at once": (
            [*BROKEN, BLOCKS[0], "? N12 N13 N14 N15 N16 N17", *REST[4:]],
            "unverified: taker-unseen",
        ),
        "a rival taker": (
            [*BROKEN, BLOCKS[0], rival("W N12 N13", by="S"), *REST[2:]],
            "unverified: rival-readings",
        ),
        "no rival taker is right": ([*BROKEN, BLOCKS[0], rival("W N12 N13", by="N")], "fault: deal-turn"),
        "a blind spell that hid nothing": ([*BROKEN, BLOCKS[0], "blind", "clear", *REST[1:]], "correct"),
        "a spell that hid the throws excuses no extra replacement": (
            [WALLS, "blind", "clear", *BLOCKS, *LAST, "S N9U", DISCARD],
            "fault: replacement-count S",
        ),
        "but one that hid the first block may": (
            [*BROKEN, "blind", "clear", *BLOCKS[1:], *LAST, "S N9U", DISCARD],
            "unverified: takes-unseen, replacement-unseen",
        ),
        "a wrong jump after a blind spell": (
            [*BROKEN, BLOCKS[0], "blind", "clear", *BLOCKS[6:], "E W16"],
            "fault: east-jump E",
        ),
        "a wrong jump in two motions": ([*BROKEN, *BLOCKS, "E W16U", "E W17U"], "fault: east-jump E"),
        "a fourth block for East": (
            [*BROKEN, *BLOCKS, "E W16 W17", "S W18U", "W W18L", "N S1U", DISCARD],
            "fault: east-jump E",
        ),
        "no fourteenth tile": ([*BROKEN, *BLOCKS, "E W16U", *LAST[1:], DISCARD], "fault: hand-size E"),
        "South leaves the last tile": ([*BROKEN, *BLOCKS, LAST[0], *LAST[2:], DISCARD], "fault: hand-size S"),
        "last tiles swapped": (
            [*BROKEN, *BLOCKS, LAST[0], "W W16L", "S W17U", LAST[3], DISCARD],
            "fault: deal-turn W",
        ),
        "South takes two last tiles": (
            [*BROKEN, *BLOCKS, LAST[0], "S W16L W17U", "W W17L", "N W18L", DISCARD],
            "fault: deal-tiles S",
        ),
        "the jump before North's block": (
            [*BROKEN, *BLOCKS[:11], "E W14U W16U", "N W14L W15 W16L", "S W17U", "W W17L", "N W18U", DISCARD],
            "fault: deal-turn E",
        ),
        "clockwise all the way": (
            [
                *BROKEN,
                *(seat + block[1:] for seat, block in zip("ENWS" * 4, BLOCKS + LAST, strict=True)),
                DISCARD,
            ],
            "fault: deal-turn N",
        ),
        "a seat that never catches up": ([*BROKEN, BLOCKS[0], "W N12 N13", *REST[2:]], "fault: deal-turn W"),
        "three stacks in two parts": ([*BROKEN, *BLOCKS[:2], "S N14", "W N15 N16"], "fault: deal-tiles S"),
        "a neighbour's tile taken along": (
            [*BROKEN, BLOCKS[0], "S N12 N13 N14U", "W N14L N15", *REST[3:]],
            "fault: deal-tiles S",
        ),
        "a stack left to the neighbour": (
            [*BROKEN, BLOCKS[0], "S N12", "W N13 N14 N15", *REST[3:]],
            "fault: deal-tiles S",
        ),
        "three stacks, then one": (
            [*BROKEN, BLOCKS[0], "S N12 N13 N14", "W N15 N16", "N N17 N18", "E W1 W2", "S W3", *REST[6:]],
            "fault: deal-tiles S",
        ),
        "everyone takes one stack": (
            [*BROKEN, "E N10", "S N11", "W N12", "N N13", "E N14"],
            "fault: deal-tiles E",
        ),
        "a tile left behind": ([*BROKEN, BLOCKS[0], "S N12 N13U", *BLOCKS[2:4]], "fault: deal-tiles S"),
        "a block from the tail": (
            [*BROKEN, BLOCKS[0], "S N9 N8", "W N12 N13", "N N14 N15"],
            "fault: deal-tiles S",
        ),
        "the wrong wall at the corner": (
            [*BROKEN, *BLOCKS[:5], "S S1 S2", "W S3 S4", "N S5 S6", "E S7 S8"],
            "fault: deal-tiles S",
        ),
        "a stack too many, put back": (
            [*BROKEN, BLOCKS[0], "S N12 N13 N14", "return S N14", *REST[2:]],
            "correct: (deal-tiles S)",
        ),
        "out of turn, put back": (
            [*BROKEN, BLOCKS[0], "W N12 N13", "return W N12 N13", *REST[1:]],
            "correct: (deal-turn W)",
        ),
        "swapped blocks, swapped back later": (
            [
                *(*BROKEN, BLOCKS[0], "W N12 N13", "S N14 N15", BLOCKS[3]),
                *("return W N12 N13", "return S N14 N15", *BLOCKS[1:3], *REST[4:]),
            ],
            "correct: (deal-turn W)",
        ),
        "a wrong jump, put back": (
            [*BROKEN, *BLOCKS, "E W16", "return E W16L", "E W18U", *LAST[1:], DISCARD],
            "correct: (east-jump E)",
        ),
        "an earlier block put back and retaken": (
            [*BROKEN, *BLOCKS[:3], "return S N12 N13", BLOCKS[1], *REST[3:]],
            "correct",
        ),
        "a tile too many, put back": ([*DEALT, "W W18L", "return W W18L", DISCARD], "correct"),
        "a wrong jump after hidden throws": (
            [WALLS, "blind", "clear", *BLOCKS, "E W16"],
            "fault: east-jump E",
        ),
        "a whole round hidden with the throws": (
            [WALLS, "blind", "clear", *REST[4:]],
            "unverified: throws-unseen, break-unseen, takes-unseen",
        ),
        "no start": (
            ["deal", "S E3 E4", "S E9U", "expose S 1m", "S W1U", DISCARD],
            "unverified: start-unseen",
        ),
        "blind from the start": (["blind", "clear", *REST[3:]], "unverified: start-unseen"),
    }
)
def test_dealing(lines, expected):
    assert summary(judged(*lines)) == expected


@cases(
    {
        "a chain": (
            ["expose S F1", "S N9U", "expose S F2", "S N9L", "expose N bonus", "N N8U", DISCARD],
            "correct",
        ),
        "a chain cut in on": (
            ["expose S F1", "S N9U", "expose W F2", "W N9L", "expose S F3", "S N8U", DISCARD],
            "fault: replacement-turn S",
        ),
        "East's kong brings a flower": (
            ["expose W F1", "W N9U", "meld E ? ? ? ?", "E N9L", "expose E F2", "E N8U", DISCARD],
            "correct",
        ),
        "East's kong from the head": (["meld E ? ? ? ?", "E W18L", DISCARD], "fault: replacement-end E"),
        "East's kong not replaced": (["meld E ? ? ? ?", DISCARD], "fault: replacement-count E"),
        "East hurries": (["expose W F1", DISCARD, "W N9U"], "fault: replacement-turn W"),
        "a forgotten flower": ([DISCARD, "expose W F1", "W N9U"], "fault: replacement-turn W"),
        "a kept flower": ([DISCARD, "expose S F1", "S N9U", "S W18L", "discard S 1m"], "correct"),
        "the wrong end, put back": (
            ["expose S F1", "S W18L", "return S W18L", "S N9U", DISCARD],
            "correct: (replacement-end S)",
        ),
        "one too many, put back": (
            ["expose S F1", "S N9", "return S N9L", DISCARD],
            "correct: (replacement-count S)",
        ),
        "with nothing exposed": (["W N9U", DISCARD], "fault: replacement-count W"),
        "a face not read": (["expose S ?", "S N9U", DISCARD], "unverified: face-unread"),
        "rival bonus faces": ([rival("expose S F1", face="S2"), "S N9U", DISCARD], "correct"),
        "perhaps a bonus": (
            [rival("expose S 1s", face="bonus"), "S N9U", DISCARD],
            "unverified: rival-readings",
        ),
        "an ordinary tile, not replaced": (["expose S 1s", DISCARD], "unverified: replacement-unseen"),
        "a draw missed": (["expose S F1", "expose W F2", "W N9L", DISCARD], "unverified: replacement-unseen"),
        "blind meanwhile": (["blind", "clear", DISCARD], "unverified: replacement-unseen"),
        "East's discard missed": (["S W18L", "discard S 1m", "W S1U", DISCARD], "unverified: discard-unseen"),
        "several discards missed": (
            ["S W18L", "W S1U", "N S1L", "E S2U", DISCARD],
            "unverified: discard-unseen",
        ),
        "no discard yet": ([], "unverified: unfinished"),
        "exactly twenty seconds": ([20, DISCARD], "correct"),
        "a replacement restarts the clock": ([15, "expose S F1", "S N9U", 19, DISCARD], "correct"),
        "late while blind": (["blind", 30, "clear", DISCARD], "unverified: replacement-unseen"),
    }
)
def test_opening_replacements(lines, expected):
    assert summary(judged(*DEALT, *lines)) == expected


@cases(
    {
        "a flower from the head": (["S W18L", "expose S F1", "S S1U"], "fault: replacement-end S"),
        "the lower tile first": (["S W18L", "expose S F1", "S N9L"], "fault: replacement-end S"),
        "the lower tile after a missed turn": (["W S1U", "expose W F1", "W N9L"], "correct"),
        "put back": (
            ["S W18L", "expose S F1", "S S1U", "return S S1U", "S N9U"],
            "correct: (replacement-end S)",
        ),
        "an ordinary tile replaced": (["S W18L", "expose S 3p", "S N9U"], "fault: not-a-bonus S"),
        "a tile added to a pung": (
            [
                "meld S 5m 5m 5m",
                "discard S 1m",
                "meld E 1m 1m 1m",
                "discard E 2m",
                "S W18L",
                "expose S 5m",
                "S N9U",
            ],
            "correct",
        ),
        "a winning hand laid open": (["S W18L", "expose S 1m", "expose S 2m", "win S"], "correct"),
        "play goes on after a win": (["win W", "S W18L", "expose S F1", "S S1U"], "fault: replacement-end S"),
        "a replacement for nothing": (["S W18L", "S N9U", "discard S 1m"], "fault: hand-size S"),
        "a replacement not seen": (["S W18L", "expose S F1", "W S1U", "N S1L", "E S2U", "S S2L"], "correct"),
        "a face not read": (["S W18L", "expose S ?", "S S1U"], "correct"),
        "rival faces": (["S W18L", rival("expose S 1s", face="bonus"), "S N9U"], "correct"),
    }
)
def test_play(lines, expected):
    assert summary(judged(*PLAY, *lines)) == expected

"""One deal as a log: East throws 4, North throws 5, and the wall is broken after N9."""

import json

_STACKS = [f"{wall}{number}" for wall in "NWSE" for number in range(1, 19)]


def deal(after=9, start=0):
    """Correct for `after=9`. With another gap, the dealing follows that gap."""
    head = [stack + level for stack in _STACKS[after:] for level in "UL"]
    takes = [head[n : n + 4] for n in range(0, 48, 4)] + [[head[48], head[52]], *([t] for t in head[49:52])]
    events = [
        {"event": "walls", "stacks": dict.fromkeys("ESWN", 18)},
        {"event": "throw", "by": "E", "dice": [1, 3]},
        {"event": "throw", "by": "N", "dice": [2, 3]},
        {"event": "break", "wall": "N", "after": after},
        *({"event": "take", "by": "ESWN"[n % 4], "tiles": tiles} for n, tiles in enumerate(takes)),
        {"event": "expose", "by": "E", "face": "F2"},
        {"event": "take", "by": "E", "tiles": [f"N{after}U"]},
        {"event": "discard", "by": "E", "face": "5m"},
    ]
    return [{"t": start + 1.0 + n, **event} for n, event in enumerate(events)]


def as_text(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def write_log(path, events):
    path.write_text(as_text(events))
    return path


EVERY_KIND = [
    {"t": 0, "event": "deal", "hand": 3, "east": "top", "redeal": False},
    {"t": 0, "event": "shuffle", "by": ["E", "S", None]},
    {"t": 1, "event": "walls", "stacks": dict.fromkeys("ESWN", 18), "heights": {"N5": 1}, "square": True},
    {"t": 1, "event": "face-up", "slot": "N2U"},
    {"t": 1, "event": "throw", "by": None, "dice": [None, 3], "alternatives": [{"dice": [2, 3]}]},
    {"t": 1, "event": "throw", "by": "E", "dice": [1, 3], "unlikely": [{"by": "S"}]},
    {"t": 1, "event": "void"},
    *deal(start=1)[1:5],
    {"t": 6, "event": "return", "by": "E", "tiles": ["N10U"]},
    {"t": 7, "event": "blind", "until": None},
    {"t": 8, "event": "clear"},
    {"t": 8, "event": "look", "by": "S"},
    {"t": 9, "event": "expose", "by": "E", "face": "bonus"},
    {"t": 9, "event": "meld", "by": "E", "faces": [None] * 4},
    {"t": 9, "event": "discard", "by": "E", "face": "RD"},
    {"t": 9, "event": "indicator", "slot": "E2U", "face": "3p"},
    {"t": 9, "event": "meld", "by": "S", "faces": ["RD"] * 3, "from": "E", "claimed": "RD"},
    {"t": 9, "event": "discard", "by": "S", "face": "1m", "riichi": True},
    {"t": 9, "event": "win", "by": "W", "from": "S"},
    {"t": 9, "event": "end"},
]

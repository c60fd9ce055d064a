"""One deal written out in a short notation, to be altered line by line: East throws 4, North 5."""

from tests.engine.acting import check

WALLS = {"event": "walls", "stacks": dict.fromkeys("ESWN", 18)}
THROWS = ["throw E 1 3", "throw N 2 3"]
BLOCKS = [
    *("E N10 N11", "S N12 N13", "W N14 N15", "N N16 N17"),
    *("E N18 W1", "S W2 W3", "W W4 W5", "N W6 W7"),
    *("E W8 W9", "S W10 W11", "W W12 W13", "N W14 W15"),
]
LAST = ["E W16U W18U", "S W16L", "W W17U", "N W17L"]
BROKEN = [WALLS, *THROWS, "break N 9"]
DEALT = [*BROKEN, *BLOCKS, *LAST]
DISCARD = "discard E 5m"


def walls(**changes):
    stacks = {seat: changes.pop(seat, 18) for seat in "ESWN"}
    return {"event": "walls", "stacks": stacks, **changes}


def line(text, **more):
    """A line such as "S N12 N13U" (a take), "return S N12" or "throw ? 2 3", where ? is null."""
    kind, *words = [None if word == "?" else word for word in text.split()]
    if kind in (*"ESWN", None):
        kind, words = "take", [kind, *words]
    fields = {"by": words[0]} if words else {}
    match kind:
        case "take" | "return":
            stacks = [[name] if name[-1] in "UL" else [f"{name}U", f"{name}L"] for name in words[1:]]
            fields["tiles"] = [slot for stack in stacks for slot in stack]
        case "throw":
            fields["dice"] = [word and int(word) for word in words[1:]] or None
        case "break":
            fields = {"wall": words[0], "after": int(words[1])}
        case "expose" | "discard":
            fields["face"] = words[1]
        case "meld":
            fields["faces"] = words[1:]
        case "shuffle":
            fields = {"by": words}
        case "face-up" | "indicator":
            fields = {"slot": words[0]}
    return {"event": kind, **fields, **more}


def log(*lines):
    """Lines come two seconds apart; a number between two lines is the wait instead."""
    t, wait, events = 0, 0, []
    for item in lines:
        if isinstance(item, int | float):
            wait = item
        else:
            t, wait = t + wait, 2
            events.append({"t": t, **(line(item) if isinstance(item, str) else item)})
    return events


def judged(*lines, ruleset="mcr"):
    (deal,) = check(log(*lines), ruleset)
    return deal


def summary(deal):
    """Such as "fault: deal-turn W, (break-position)", with mended findings in brackets."""
    names = [(f"{f.rule} {f.seat or ''}".strip(), f.resolved) for f in deal.findings]
    details = [*(f"({name})" if resolved else name for name, resolved in names), *deal.unverified]
    return ": ".join(filter(None, [deal.verdict, ", ".join(details)]))

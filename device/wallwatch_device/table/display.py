"""What the players may see. Everything that the display is sent is chosen here, field by field."""

from msgspec.structs import asdict

from wallwatch_device.locale import say
from wallwatch_device.store.records import Case, StoredDeal, players
from wallwatch_device.store.settings import Settings
from wallwatch_device.store.views import Json, finding_view
from wallwatch_device.table.service import Table
from wallwatch_engine import RULES, NextStep, Status, game, lesson, practice
from wallwatch_engine.results import STEPS

CALL_SHOWN_S = 60.0
"""The closing call names the minutes left, so it does not stay up."""


def display_state(table: Table) -> Json:
    with table.store.lock:
        settings, board, camera = table.store.settings, table.store.board, table.camera_state
        deal, status = table.scribe.shown()
        told = settings.mode != "trial"
        cases = [*(deal.cases if deal else ()), *board.cases] if told else []
        cases = [case for case in cases if case.stands and _is_for_the_table(case, table)]
        alerts = [case for case in cases if _is_up(case, deal, table)]
        if deal and deal.finished and not alerts:
            status = table.scribe.status
        # An alert keeps its drawing. Anything else about a table that is not watched would be stale.
        live = camera == "watching"
        status = status if live or alerts else Status(phase=status.phase)
        coaching = live and settings.mode == "coach"
        discreet = _discreet_steps(settings)
        is_followed = status.phase != "playing" and not table.scribe.lost_track
        hinting = coaching and is_followed and _step_in_hand(status) not in discreet
        hint = _hint(status, deal) if hinting else None
        steps = lesson.coach(settings.ruleset(), status) if hint else ()
        seconds_left = (status.discard_due_s or 0) - table.scribe.t
        return {
            "phase": status.phase,
            "alerts": [finding_view(case, status.stage, settings.language) for case in alerts],
            "stage": status.stage,
            "camera": camera,
            "mode": settings.mode,
            "language": settings.language,
            "name": settings.name,
            "display_side": settings.display_side,
            "screen_turn": settings.screen_turn,
            "recording": table.recordings.may_record and camera not in ("none", "ended"),
            "east": status.east,
            "stacks": status.stacks,
            "slots": status.slots,
            "gap": status.gap,
            "dice": status.dice,
            "tiles_left": status.tiles_left,
            "steps": _steps(status, cases, discreet) if live and told else {},
            "discard_s": round(seconds_left, 1) if live and told and seconds_left > 0 else None,
            "next": hint,
            "coach": [asdict(step) | {"text": say(step.text, settings.language)} for step in steps],
            "to_practise": _to_practise(table) if coaching and status.phase in ("idle", "over") else [],
            "due": status.due if hinting and not ("break" in discreet and _is_past("break", status)) else (),
            "order": board.order and board.order.order,
            "game": game_view(table),
        }


def game_view(table: Table) -> Json | None:
    if not (current := table.games.current):
        return None
    hand, ruleset = table.games.hand_shown(current), table.store.settings.ruleset()
    left_s = table.games.left_s(current)
    return {
        "number": current.number,
        "state": table.games.state(current),
        "hand": hand,
        "round": game.round_wind(hand),
        "players": players(ruleset, current.players, hand),
        "east": current.first_east and game.dealer_side(hand, current.first_east),
        "change_seats": hand > 1 and game.seating(ruleset, hand) != game.seating(ruleset, hand - 1),
        "left_s": round(left_s, 1),
        "closing": left_s <= table.store.settings.closing_call_s,
    }


def _to_practise(table: Table) -> list[str]:
    """Once the game is over, or between hands if there is none."""
    if (current := table.games.current) and table.games.state(current) in ("running", "paused"):
        return []
    made = (case for case in table.evening.mistakes() if _is_for_the_table(case, table))
    return [say(tip.text, table.store.settings.language) for tip in practice.to_practise(made)]


def _is_for_the_table(case: Case, table: Table) -> bool:
    # The rule's audience as it is now counts too: a deal that has ended is not judged again.
    kept_back = table.store.settings.alerts.get(case.rule) in ("referee", "off")
    return case.audience == "table" and not (kept_back or case.conflict)


def _is_up(case: Case, deal: StoredDeal | None, table: Table) -> bool:
    if case.case == "closing-call" and (current := table.games.current):
        return table.games.played_s(current) - case.time_s < CALL_SHOWN_S
    # Once the referee has ruled and play goes on, there is nothing left for the players to mend.
    return not (deal and case in deal.cases and case.decision and deal.report.stage == "play")


def _discreet_steps(settings: Settings) -> set[str | None]:
    """Those whose alerts were taken off the display. A tick when all is well would give the rest away."""
    kept_back = (RULES[rule] for rule, told in settings.alerts.items() if told == "referee")
    return {rule.step for rule in kept_back if rule.audience == "table" and rule.step}


def _step_in_hand(status: Status) -> str | None:
    """The one whose mistakes would show in the coach's next hint."""
    if status.phase == "breaking":
        return "break" if status.gap else None
    return {"dealing": "dealing", "replacing": "replacements"}.get(status.phase)


def _is_past(step: str, status: Status) -> bool:
    done = {"throwing": 1, "breaking": 3 if status.gap else 2, "dealing": 3, "replacing": 4}
    return status.phase in ("playing", "over") or step in STEPS[: done.get(status.phase, 0)]


def _steps(status: Status, cases: list[Case], discreet: set[str | None]) -> dict[str, str]:
    """A dismissed alert earns no tick. What is kept for the referee looks like any step that was not seen."""
    faulty = {RULES[case.rule].step for case in cases if case.severity == "fault"}
    late = status.phase in ("replacing", "playing", "over")
    shown: dict[str, str] = {}
    for step, state in status.steps.items():
        if step in faulty:
            shown[step] = "fault"
        elif step in discreet or (state == "waiting" and late):
            shown[step] = "unverified" if _is_past(step, status) else "waiting"
        else:
            shown[step] = "unverified" if state == "fault" else state
    return shown


def _hint(status: Status, deal: StoredDeal | None) -> NextStep | None:
    """Players may not be reminded of a replacement once they have forgotten it."""
    kept_back = deal and any(case.stands and case.audience == "referee" for case in deal.cases)
    return None if kept_back and status.next and status.next.action == "replace" else status.next

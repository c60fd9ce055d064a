"""The drawing for the display and the overlay. It is made from what they are sent, so it can show no more."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from wallwatch_device.drawing.scenes import gaps, marked
from wallwatch_device.drawing.walls import Look, Scene, draw
from wallwatch_device.store.views import Json
from wallwatch_engine import Finding

Screen = Literal["display", "overlay"]


def pictured(shown: Json, screen: Screen) -> str:
    """`shown` is what `display_state` gave."""
    alerts = sorted(
        msgspec.convert(shown["alerts"], list[Finding]), key=lambda each: each.severity != "fault"
    )
    table = Scene(
        stacks=shown["stacks"],
        slots=frozenset(shown["slots"]),
        gap=(gap := shown["gap"]) and f"{gap.wall}{gap.after}",
        dice=shown["dice"],
        east=shown["east"],
    )
    if screen == "overlay":
        return draw([marked(table, alerts[:1])], Look(shown["language"]))
    game, alerts = shown["game"] or {}, [] if shown["order"] else alerts
    if not (table.stacks and (alerts or shown["phase"] != "over")):
        table = Scene()
    east = table.east or game.get("east")
    # Names belong to the game's seats, which are not the deal's if the wrong player deals.
    table = replace(table, east=east, players=game["players"] if east and east == game.get("east") else {})
    is_coached = shown["next"] and not (alerts or shown["order"])
    scene = _coached(table, shown) if is_coached else marked(table, alerts)
    return draw([scene], Look(shown["language"], shown["display_side"], facing=True))


def _coached(table: Scene, shown: Json) -> Scene:
    places = {step["action"]: tuple(step["places"]) for step in reversed(shown["coach"])}
    due = filter(None, (shown["next"].seat, *shown["next"].slots))
    counts = (places["count"],) if "count" in places else ()
    right = gaps(places.get("break", ())).union(due)
    return replace(table, right=right, counts=counts, counted_seats=places.get("seats", ()))

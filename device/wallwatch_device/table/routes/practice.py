"""The practice page's side of the engine. It needs no camera, and stores nothing."""

import random
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from starlette.routing import Route

from wallwatch_device.drawing.walls import Look, Scene, draw
from wallwatch_device.store.refusals import Refused
from wallwatch_device.store.store import Store
from wallwatch_device.web.access import Access, Call, Who
from wallwatch_device.web.assets import page
from wallwatch_device.web.queues import Queue
from wallwatch_engine import RULES, RULESETS, UNCHOSEN, Finding, Ruleset, lesson, practice, wording
from wallwatch_engine.lesson import Unteachable
from wallwatch_engine.names import SEATS
from wallwatch_engine.ring import Ring
from wallwatch_engine.wording.phrase import _

_Throw = Annotated[list[int], Meta(min_length=1, max_length=3)]
_COUNTING = ("seats", "count", "break")


class _Rules(Struct, forbid_unknown_fields=True, kw_only=True):
    rules: str | None = None
    """By default the table's, with its house rules."""


class _Attempt(_Rules):
    throws: Annotated[list[_Throw], Meta(max_length=2)]
    gap: str
    takes: Annotated[list[practice.Take], Meta(max_length=32)] = []


class _Mistakes(Struct, forbid_unknown_fields=True):
    mistakes: Annotated[list[str], Meta(max_length=500)]


def practice_routes(access: Access, store: Store) -> list[Route]:
    def ruleset(asked: _Rules) -> Ruleset:
        own = store.settings.ruleset()
        if asked.rules in (None, own.name):
            return own.changed(table="manual")
        if asked.rules not in RULESETS:
            raise Refused(_("The rulesets are {names}.", names=", ".join(RULESETS)))
        return RULESETS[asked.rules]

    def throw(call: Call) -> object:
        """Throws the dice for a learner, and gives the walls and the worked count."""
        rules = ruleset(call.query(_Rules))
        throws = [
            [random.randint(1, 6) for _die in range(rules.dice[0])] for _throw in range(rules.throws[0])
        ]
        lessons = lesson.explain(rules, throws)
        names = [name for name in RULESETS if name != UNCHOSEN.name or name == rules.name]
        return {
            "rules": rules.name,
            "rulesets": {name: wording.ruleset_name(name) for name in names},
            "seats": {seat: wording.seat_name(seat) for seat in SEATS},
            "throws": throws,
            "thrown": [step.text for step in lessons[0].steps if step.action == "throw"],
            "stacks": lessons[0].stacks,
            "ring": [str(stack) for stack in Ring.of({}, rules.stacks).stacks],
            "count": [step for step in lessons[0].steps if step.action in _COUNTING],
        }

    def judge(call: Call) -> object:
        """Judges a learner's break and takes, up to the first mistake."""
        asked = call.json(_Attempt)
        try:
            return practice.judge(ruleset(asked), asked.throws, asked.gap, asked.takes)
        except Unteachable as error:
            raise Refused(error.why) from None

    def tips(call: Call) -> object:
        """Says what to practise, from the rules that a learner broke."""
        made = (
            Finding(id="", rule=rule, severity=RULES[rule].severity, seat=None, time_s=0, alerted_s=0)
            for rule in call.json(_Mistakes).mistakes
            if rule in RULES
        )
        return {"tips": practice.to_practise(made)}

    def walls(call: Call) -> object:
        """Draws the walls as a learner has left them, as SVG."""
        return {"drawing": draw([call.json(Scene)], Look(call.language))}

    # Anyone may ask, so the learners share one thread, and the watch keeps the rest.
    route = partial(access.route, who=Who.ANYONE, most_bytes=16_000, queue=Queue(threads=1, places=40))
    return [
        access.route("GET", "/practice", lambda _: page("practice/practice.html"), Who.ANYONE),
        route("GET", "/api/v1/practice", throw),
        route("POST", "/api/v1/practice/attempt", judge),
        route("POST", "/api/v1/practice/tips", tips),
        route("POST", "/api/v1/practice/drawing", walls),
    ]

"""Everything that a referee can set."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.settings import load_ruleset, ruleset_from
from wallwatch_device.media.files.text import quoted, suggest
from wallwatch_device.store.causes import in_words, invalid
from wallwatch_device.store.names import Name
from wallwatch_device.store.refusals import Refused
from wallwatch_engine import RULES, UNCHOSEN, Ruleset
from wallwatch_engine.rules import Audience
from wallwatch_engine.rulesets import TableKind
from wallwatch_engine.wording.phrase import _

Language = Literal["en", "pl", "zh", "ja"]
Side = Literal["bottom", "right", "top", "left"]
_USUAL = UNCHOSEN
_DAY_S = 86_400


class Settings(Struct, frozen=True, kw_only=True):
    name: Name = ""
    language: Language = "en"
    """The display's. Each phone has its own."""
    mode: Literal["tournament", "coach", "trial"] = "tournament"
    display_side: Side = "bottom"
    """The side of the camera's picture from which the display is read upright."""
    screen_turn: Literal[0, 90, 180, 270] = 0
    """Degrees clockwise, for a screen that is mounted on its side or upside down."""
    rules: str = _USUAL.name
    house: dict[str, str] = {}
    """House rules, where a referee has chosen. "" takes a choice back."""
    table: TableKind = _USUAL.table
    play_alerts: Audience = _USUAL.play_alerts
    first_discard_s: Annotated[float, Meta(gt=0, le=_DAY_S)] = _USUAL.first_discard_s
    game_s: Annotated[float, Meta(gt=0, le=_DAY_S)] = _USUAL.game_s
    closing_call_s: Annotated[float, Meta(ge=0, le=_DAY_S)] = _USUAL.closing_call_s
    finish_last_hand: bool = _USUAL.finish_last_hand
    alerts: dict[str, Literal["table", "referee", "off", "on"]] = {}
    """Who is told of each rule, where a referee has chosen. "on" is the rule's usual audience."""
    recording: bool = True
    retention_days: Annotated[int, Meta(ge=1, le=365)] = 7
    quota_mb: Annotated[int, Meta(ge=1, le=10_000_000)] = 4000
    guided: bool = False
    """The first-run guide has been followed."""

    @property
    def wall_is_chosen(self) -> bool:
        return not self.ruleset().undecided_walls

    def ruleset(self) -> Ruleset:
        alerts = {f"alerts.{rule}": told for rule, told in self.alerts.items()}
        house = {f"house.{name}": word for name, word in self.house.items()}
        return ruleset_from(msgspec.structs.asdict(self) | alerts | house, self.rules)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """With the named settings replaced, and of `alerts` and `house` only those named. Raises `Refused`.

        Another ruleset starts without the last one's house rules.
        """
        fields = msgspec.structs.asdict(self)
        for name in changes.keys() - fields.keys():
            hint = in_words(suggest(name, fields))
            raise Refused(_("There is no setting {name}; {hint}", name=quoted(name), hint=hint))
        try:
            settings = msgspec.convert({**fields, "house": {}, **changes}, Settings)
            usual = load_ruleset(settings.rules)
            is_alike = usual.family == load_ruleset(self.rules).family
            house = {
                name: word
                for name, word in ((self.house if is_alike else {}) | settings.house).items()
                if word
            }
            settings = msgspec.structs.replace(settings, rules=usual.name, house=house)
            settings.ruleset()
        except (msgspec.ValidationError, UnusableInput) as error:
            raise invalid(error) from None
        for rule in settings.alerts.keys() - RULES.keys():
            hint = in_words(suggest(rule, RULES))
            raise Refused(_("There is no rule {rule}; {hint}", rule=quoted(rule), hint=hint))
        return msgspec.structs.replace(settings, alerts=self.alerts | settings.alerts)

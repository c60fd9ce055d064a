"""Draws an opening or a whole hand from the engine, with harmless habits and at most one mistake."""

from random import Random

from msgspec.structs import replace

from wallwatch_engine import Act, Ruleset, State
from wallwatch_engine import events as ev
from wallwatch_engine.acting import with_faces

MISTAKES = (
    "miscount", "takes-out-of-turn", "uneven-walls", "three-stacks", "wrong-thrower", "wrong-jump",
    "replaces-from-the-head", "wrong-wall", "open-square", "skips-a-stack", "tile-face-up", "one-throw",
    "backward", "no-last-tile", "extra-replacement", "wrong-indicator", "no-replacement", "odd-stack",
    "ordinary-tile-exposed", "extra-tile", "replaces-out-of-turn", "idle-shuffler", "extra-throw",
    "no-indicator", "counts-from-the-left",
)  # fmt: skip
"""Those of an opening that leave a trace in the picture."""
MISTAKES_IN_PLAY = (
    "draws-out-of-turn", "chow-from-afar", "no-draw", "draws-wrong-tile", "no-set", "draws-twice",
    "replaces-from-the-head", "replacement-forgotten", "claims-late", "swap",
)  # fmt: skip
WHOLE_HAND = 200
"""More turns than a hand can have."""
_WEIGHTS = {
    "cocked-die": 0.08, "no-gap": 0.7, "dead-wall-apart": 0.4, "in-parts": 0.03, "put-back": 0.015,
    "east-tile-late": 0.1, "expose": 0.9, "expose-early": 0.15, "replace-together": 0.7, "kong": 0.02,
    "pung": 0.06, "chow": 0.06, "riichi": 0.02, "win": 0, "look": 0, "dice-aside": 0, "chow-withdrawn": 0,
    "draw-put-back": 0,
}  # fmt: skip
"""Against 1 for any other act. Looking and putting the dice aside are left to the players."""
_TRIES = 60


def script(rules: Ruleset, chance: Random, mistake: str | None = None, turns: int = 1) -> list[Act]:
    """Up to that many discards. Raises ValueError if these rules give no chance of the mistake."""
    rules = rules.changed(dice=(chance.choice(rules.dice),))
    for _ in range(_TRIES):
        state, moments = State.under(rules), []
        legal = _played(state, chance, turns)
        if mistake is None:
            return legal
        for n, done in enumerate(legal):
            is_due = state.turns > 0 if turns == WHOLE_HAND else state.part != "play"
            if is_due and (wrong := [act for act in _acts(state) if act.name == mistake]):
                moments.append((n, state, wrong))
            state = state.apply(done)
        if moments:
            n, state, wrong = chance.choice(moments)
            act = with_faces(state, chance.choice(wrong), chance)
            return [*legal[:n], act, *_played(state.apply(act), chance, turns)]
    raise ValueError(f"no deal under {rules.name} gave a chance of {mistake!r}")


def _acts(state: State) -> list[Act]:
    acts = [act for act in state.acts() if not _is_from_under(state, act)]
    for act in acts[:1]:
        if isinstance(act.event, ev.Walls) and state.rules.table == "manual":
            acts.append(Act("odd-stack", replace(act.event, heights={"S5": 1, "S11": 3})))
    return acts


def _is_from_under(state: State, act: Act) -> bool:
    """No hand draws a lower tile and leaves the upper in its place."""
    tiles = act.event.tiles if isinstance(act.event, ev.Take) and state.line else ()
    return len(tiles) == 1 and tiles[0][-1] == "L" and f"{tiles[0][:-1]}U" in state.slots(state.left)


def _played(state: State, chance: Random, turns: int) -> list[Act]:
    done = []
    while turns > 0 and (offered := [act for act in state.acts() if act.kind != "mistake"]):
        shares = {act.name: _WEIGHTS.get(act.name, 1) + 1e-9 for act in offered}
        if state.part == "play" and "expose" in shares:
            shares["expose"] = 0.08
        if "win" in shares and state.turns > 25:
            shares["win"] = 0.02
        (name,) = chance.choices(list(shares), list(shares.values()))
        act = with_faces(state, chance.choice([act for act in offered if act.name == name]), chance)
        if isinstance(act.event, ev.Throw) and act.event.dice:
            dice = tuple(chance.randint(1, 6) for _ in act.event.dice)
            act = act._replace(event=replace(act.event, dice=dice))
        done.append(act)
        state, turns = state.apply(act), turns - isinstance(act.event, ev.Discard)
    return done

"""Random hands, legal or with one named mistake, drawn from `State.acts`."""

from collections.abc import Mapping
from random import Random

from msgspec.structs import replace

from wallwatch_engine import events as ev
from wallwatch_engine.acts import Act
from wallwatch_engine.names import BONUS_FACES, FACES, ORDINARY_FACES
from wallwatch_engine.play import faces, turns
from wallwatch_engine.rulesets import Ruleset
from wallwatch_engine.state import State

WEIGHTS = {"win": 0.01, "kong": 0.02, "pung": 0.05, "chow": 0.05, "riichi": 0.03, "expose": 0.1}
"""Of legal acts, by name, against 1 for any other."""
_MAX_TRIES, _MAX_ACTS = 200, 1000


def play_out(
    state: State, chance: Random, habits: float = 0.1, weights: Mapping[str, float] = WEIGHTS
) -> list[Act]:
    """Legal acts to the end of the hand, with their faces. `habits` is the weight of each harmless habit."""
    done = []
    while offered := [act for act in state.acts() if act.kind == "legal" or (habits and act.kind == "habit")]:
        shares = {act.name: habits if act.kind == "habit" else weights.get(act.name, 1) for act in offered}
        if state.part == "opening" and "expose" in shares:
            shares["expose"] *= 10  # a hand of thirteen often holds one
        (name,) = chance.choices(list(shares), [share + 1e-9 for share in shares.values()])
        done.append(with_faces(state, chance.choice([act for act in offered if act.name == name]), chance))
        state = state.apply(done[-1])
        assert len(done) < _MAX_ACTS, f"the hand does not end: {done[-1]}"
    return done


def random_hand(
    ruleset: Ruleset,
    chance: Random,
    mistake: str | None = None,
    habits: float = 0.1,
    weights: Mapping[str, float] = WEIGHTS,
) -> list[Act]:
    """A whole hand, with the named mistake at a random moment. Raises ValueError if there is none."""
    for _ in range(_MAX_TRIES):
        state, moments = State.under(ruleset), []
        legal = play_out(state, chance, habits, weights)
        if mistake is None:
            return legal
        for n, done in enumerate(legal):
            if wrong := [act for act in state.acts() if act.name == mistake]:
                moments.append((n, state, wrong))
            state = state.apply(done)
        if moments:
            n, state, wrong = chance.choice(moments)
            act = with_faces(state, chance.choice(wrong), chance)
            return [*legal[:n], act, *play_out(state.apply(act), chance, 0, weights)]
    raise ValueError(f"no hand under {ruleset.name} gave a chance of {mistake!r}")


def with_faces(state: State, act: Act, chance: Random) -> Act:
    """The act with a face that is still to be had, where it names none."""
    event = act.event
    if isinstance(event, ev.Expose) and event.face == "bonus":
        choice = sorted(BONUS_FACES.intersection(FACES))
    elif isinstance(event, ev.Discard | ev.Indicator) and event.face is None:
        choice = sorted(ORDINARY_FACES.difference(turns.swaps(state) if state.step == "claimed" else ()))
    else:
        return act
    spare = [face for face in choice for _ in range(faces.spare(state, face))]
    return act._replace(event=replace(event, face=chance.choice(spare))) if spare else act

"""Fits the nets that weigh gestures and casts, to evidence whose truth is known."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from fitting.roughening import played, roughened
from training.deals.acting import Gesture
from wallwatch_engine import Ruleset
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder.casts import Cast, Casts
from wallwatch_vision.decoder.gestures import LAYING, Hands
from wallwatch_vision.decoder.likelihoods import Net
from wallwatch_vision.evidence import Look, travelled

_NEGATIVES, _SAME_S, _OTHER_S = 3, 0.5, 2.5
_IDLE, _LEAVING, _AT_THE_WALL = 6, 6, 2.0
"""How many a deal gives; in frames; and in tile widths."""
_BATCH = 256
_SIZES = {
    "lifting": (64, 30_000, 0.03),
    "laying": (32, 8000, 0.03),
    "throwing": (48, 4000, 0.4),
    "cast": (24, 6000, 0.03),
}
"""Each net's width, its steps of training, and the noise on its features: more where examples are few."""

Pairs = list[tuple[np.ndarray, np.ndarray]]
"""Features and their labels."""


class Labelled(NamedTuple):
    rules: Ruleset
    looks: list[Look]
    gestures: list[Gesture]
    """In the evidence's own places and chairs."""


def examples(deals: Iterable[Labelled], rng: Generator) -> dict[str, Pairs]:
    found = defaultdict[str, Pairs](list)
    for rules, looks, gestures in deals:
        hands = Hands(roughened(looks, rng), None)
        for gesture in gestures:
            if gesture.kind != "throw" and gesture.t >= looks[0].t:
                name = "laying" if gesture.kind == "lay" else "lifting"
                found[name].append(_about(hands, gesture, gestures, rng))
        found["lifting"] += _idle(hands, looks, gestures, rng)
        dealt_s = next((each.t for each in gestures if each.kind != "throw"), np.inf)
        if early := [look for look in looks if look.t < dealt_s]:
            for handled in early, roughened(early, rng):
                _casts(Labelled(rules, early, gestures), handled, found)
    return found


def _about(
    hands: Hands, gesture: Gesture, others: list[Gesture], rng: Generator
) -> tuple[Numbers, np.ndarray]:
    """The gesture itself, and the same place at other moments: for each chair, whether it is the one."""
    offsets = rng.choice([-1, 1], _NEGATIVES) * rng.uniform(_SAME_S, _OTHER_S, _NEGATIVES)
    moments = gesture.t + np.append(rng.normal(0, 0.07), offsets)
    places, is_laid = gesture.at + rng.normal(0, 0.3, (len(moments), 2)) @ (1, 1j), gesture.kind == "lay"
    features = hands.features(moments, places, LAYING) if is_laid else hands.lifts(moments, places)
    labels = np.zeros((len(moments), 4), int)
    labels[0, gesture.chair] = 1 + (gesture.kind == "pass")
    # The last tiles all come from one place, so another take may be this one's double.
    for other in others:
        if other is not gesture and abs(other.at - gesture.at) < 2.5:
            labels[abs(moments - other.t) < _SAME_S, other.chair] = -1
    return features[labels >= 0].astype(np.float32), labels[labels >= 0]


def _idle(hands: Hands, looks: list[Look], gestures: list[Gesture], rng: Generator) -> Pairs:
    """Hands that leave a wall with nothing: they have pushed it, put tiles back, or rested on it."""
    moments, places = [], []
    for look, later in zip(looks, looks[_LEAVING:], strict=False):
        leaving = look.fingers[(look.sureness > 0) & (travelled(look.fingers, later.fingers) > _AT_THE_WALL)]
        if len(near := look.places[(abs(look.places[:, None] - leaving) < _AT_THE_WALL).any(1)]):
            at = rng.choice(near)
            then = (each for each in gestures if each.kind != "throw" and abs(each.t - look.t) < 2 * _SAME_S)
            if all(abs(each.at - at) >= 3 * _AT_THE_WALL for each in then):
                moments.append(look.t)
                places.append(at)
    if not len(chosen := rng.permutation(len(moments))[:_IDLE]):
        return []
    features = np.concatenate(hands.lifts(np.take(moments, chosen), np.take(places, chosen)))
    return [(features.astype(np.float32), np.zeros(len(features), int))]


def _casts(deal: Labelled, rough: list[Look], found: dict[str, Pairs]) -> None:
    """The dice are the deal's, and the hands are those of `rough`."""
    hands, seen = Hands(), dict[Cast, tuple[Numbers, Numbers]]()
    casts = Casts(deal.rules, hands)
    for look in played(deal.looks, rough, hands):
        seen |= {cast: casts.features(cast) for cast in casts.see(look)}
    for cast, (own, chairs) in seen.items():
        # A cast begins when a die first pauses, which in a machine is long before they all lie still.
        times = cast.t, max(die.first_s for die in casts.likely(cast))
        throws = [g for g in deal.gestures if g.kind == "throw" and any(-1 < t - g.t < 1.5 for t in times)]
        found["cast"].append((own[None], np.array([len(throws) > 0], int)))
        if throws and deal.rules.table == "manual":
            found["throwing"].append((chairs[None], np.array([throws[0].chair])))


def fitted(name: str, pairs: Pairs) -> Net:
    """It gives the log likelihood ratio of each kind against none or, of a choice, its log chance."""
    features, labels = (torch.from_numpy(np.concatenate(each)) for each in zip(*pairs, strict=True))
    features, is_choice, kinds = features.float(), name == "throwing", 2 if name == "lifting" else 1
    torch.manual_seed(0)
    wide, steps, noise = _SIZES[name]
    layers = [torch.nn.Linear(*sizes) for sizes in pairwise((features.shape[-1], wide, wide // 2, kinds))]
    net = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(net.parameters(), 1e-2, weight_decay=0.1)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=steps)
    groups = (
        [torch.arange(len(labels))]
        if is_choice
        else [torch.nonzero(labels == n)[:, 0] for n in range(kinds + 1)]
    )
    shares = np.array([1.0] if is_choice else [0.7, 0.3] if kinds == 1 else [0.7, 0.25, 0.05])
    losses = []
    for _ in range(steps):
        chosen = torch.cat(
            [
                own[torch.randint(len(own), (round(_BATCH * share),))]
                for own, share in zip(groups, shares, strict=True)
            ]
        )
        odds = net(features[chosen] + noise * torch.randn_like(features[chosen]))
        loss = functional.cross_entropy(
            odds[..., 0] if is_choice else functional.pad(odds, (1, 0)), labels[chosen]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        rates.step()
        losses.append(loss.item())
    if not is_choice:
        layers[-1].bias.data -= torch.tensor(np.log(shares[1:] / shares[0]))
    print(f"{name}: {[len(own) for own in groups]} examples, loss {np.mean(losses[-200:]):.3f}")
    return Net(
        [
            torch.vstack([each.weight.T, each.bias]).detach().double().numpy().round(3).tolist()
            for each in layers
        ]
    )

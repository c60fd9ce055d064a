"""Fits the nets that weigh gestures and casts, to evidence whose truth is known."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from numpy.random import Generator
from torch.nn import functional

from training.deals.acting import Gesture
from wallwatch_engine import Ruleset
from wallwatch_models.stacks import Numbers
from wallwatch_vision.decoder.casts import Cast, Casts
from wallwatch_vision.decoder.gestures import LAYING, LIFTING, Hands
from wallwatch_vision.decoder.likelihoods import Net
from wallwatch_vision.evidence import Look

_NEGATIVES, _SAME_S = 8, 0.3
_BATCH = 256
_SIZES = {
    "lifting": (64, 20_000, 0.03),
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


def roughened(looks: list[Look], rng: Generator) -> list[Look]:
    """Other players move otherwise, and other cameras give fewer frames."""
    bias, spread = (rng.normal(0, 0.4, (4, 1, 2)) @ (1, 1j)), rng.uniform(0, 0.4)
    step, lost = int(rng.choice([1, 1, 1, 2])), rng.uniform(0, 0.3) ** 2
    return [
        replace(
            look,
            fingers=look.fingers + bias + rng.normal(0, spread, (4, 2, 2)) @ (1, 1j),
            sureness=look.sureness * rng.uniform(0.5, 1.1, (4, 2)) * (rng.random((4, 2)) > lost),
        )
        for look in looks[::step]
    ]


def _about(
    hands: Hands, gesture: Gesture, lags: Numbers, reach_s: float, rng: Generator
) -> tuple[Numbers, Numbers]:
    """The gesture itself, and the same place at other moments: for each chair, whether it is the one."""
    offsets = np.append(
        rng.normal(0, 0.07), rng.choice([-1, 1], _NEGATIVES) * rng.uniform(_SAME_S + 0.2, reach_s, _NEGATIVES)
    )
    places = gesture.at + rng.normal(0, 0.3, (len(offsets), 2)) @ (1, 1j)
    return hands.features(gesture.t + offsets, places, lags), offsets


def examples(deals: Iterable[Labelled], rng: Generator) -> dict[str, Pairs]:
    found = defaultdict[str, Pairs](list)
    for rules, looks, gestures in deals:
        hands = Hands(roughened(looks, rng), None)
        for gesture in gestures:
            if gesture.kind == "throw" or gesture.t < looks[0].t:
                continue
            name, lags = ("laying", LAYING) if gesture.kind == "lay" else ("lifting", LIFTING)
            features, offsets = _about(hands, gesture, lags, 2.5, rng)
            labels = np.zeros((len(offsets), 4), int)
            labels[0, gesture.chair] = 1 + (gesture.kind == "pass")
            # The last tiles all come from one place, so another take may be this one's double.
            for other in gestures:
                if other is not gesture and abs(other.at - gesture.at) < 2.5:
                    labels[abs(gesture.t + offsets - other.t) < _SAME_S + 0.2, other.chair] = -1
            found[name].append((features[labels >= 0].astype(np.float32), labels[labels >= 0]))
        _casts(Labelled(rules, looks, gestures), found)
    return found


def _casts(deal: Labelled, found: dict[str, Pairs]) -> None:
    hands, seen = Hands(), dict[Cast, tuple[Numbers, Numbers]]()
    casts, dealt_s = Casts(deal.rules, hands), next((g.t for g in deal.gestures if g.kind != "throw"), np.inf)
    for look in (look for look in deal.looks if look.t < dealt_s):
        hands.add(look)
        seen |= {cast: casts.features(cast) for cast in casts.see(look)}
    for cast, (own, chairs) in seen.items():
        throws = [g for g in deal.gestures if g.kind == "throw" and -1.2 < cast.t - g.t < 1.5]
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

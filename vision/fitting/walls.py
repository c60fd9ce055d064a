"""`python -m fitting.walls STILLS` prints the likeliest `chains.json`, or plots the shipped one."""

import argparse
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
from matplotlib import pyplot
from scipy.optimize import minimize

from fitting.stills import stills_in
from wallwatch_models.stacks import Numbers
from wallwatch_vision.perception.chains import Likelihoods, laid, shipped_law
from wallwatch_vision.perception.counting import SeenWall, walls_in

_PLAIN, _SKIP = 0.99, 8
_BINS = (0.2, 0.5, 0.8, 0.9, 0.97, 0.99, 0.999, 1.0)


def _counted(folder: Path) -> list[tuple[SeenWall, int]]:
    """Each that is most of a labelled wall, with the true count."""
    found = []
    for still in stills_in(folder):
        for seen in walls_in(still.sight).walls:
            true = still.wall_under(seen.places)
            if true and abs(np.diff(seen.ends)[0]) > 0.85 * np.hypot(*np.subtract(*true.ends)):
                found.append((seen, true.stacks))
    return found


def _chance_of(seen: SeenWall, stacks: int) -> float:
    return float(seen.counts[stacks : stacks + 1].sum())


def fit(folder: Path) -> Likelihoods:
    """The likeliest, held loosely to the shipped law, since few walls are miscounted."""
    walls, guess = _counted(folder), np.log(msgspec.structs.astuple(shipped_law()))
    # Most walls are plain, so for speed one of those stands for several.
    plain = [wall for wall in walls if _chance_of(*wall) > _PLAIN]
    hard = [wall for wall in walls if _chance_of(*wall) <= _PLAIN]
    weighed = [(*wall, _SKIP) for wall in plain[::_SKIP]] + [(*wall, 1) for wall in hard]

    def surprise(logs: Numbers) -> float:
        law, total = Likelihoods(*np.exp(logs).tolist()), ((logs - guess) ** 2).sum() / 2
        for seen, stacks, weight in weighed:
            chains = (p.chain._replace(counts=laid(p.chain.profile, law)[0]) for p in seen.pieces)
            pieces = [piece._replace(chain=chain) for piece, chain in zip(seen.pieces, chains, strict=True)]
            total -= weight * np.log(_chance_of(SeenWall.of(pieces, law), stacks) + 1e-4)
        return float(total)

    bounds = np.column_stack([guess - 2.5, guess + 2.5])
    best = minimize(surprise, guess, method="L-BFGS-B", bounds=bounds, options={"maxiter": 7, "eps": 1e-3})
    print(f"{len(walls)} walls: the surprise fell from {surprise(guess):.1f} to {best.fun:.1f}")
    return Likelihoods(*(float(f"{value:.3g}") for value in np.exp(best.x)))


def plot(folder: Path, path: Path) -> None:
    walls = _counted(folder)
    stated = np.array([seen.counts.max() for seen, _ in walls])
    right = np.array([seen.counts.argmax() == stacks for seen, stacks in walls])
    bins = np.digitize(stated, _BINS[1:-1])
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for n in np.unique(bins):
        own = bins == n
        shown = axes.bar(n, right[own].mean(), 0.7, color="#8fb8de")
        (said,) = axes.plot([n - 0.42, n + 0.42], [stated[own].mean()] * 2, color="black")
        axes.text(n, 0.04, f"{right[own].sum()} of {own.sum()}", ha="center")
        print(f"{_BINS[n]} to {_BINS[n + 1]}: {right[own].sum()} of {own.sum()} right")
    axes.set_xticks(range(len(_BINS) - 1), [f"{low:g}–{high:g}" for low, high in pairwise(_BINS)], size=9)
    axes.set(xlabel="The chance given to a wall's likeliest count", ylim=(0, 1.04))
    figure.legend(
        [shown, said], ["Share counted rightly", "Mean chance given"], loc="outside upper center", ncols=2
    )
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path, help="a folder that `training.walls.built` wrote")
    parser.add_argument("--plot", type=Path, metavar="PICTURE.png", help="draw how reliable the counts are")
    given = parser.parse_args()
    if given.plot:
        plot(given.stills, given.plot)
    else:
        print(msgspec.json.encode(fit(given.stills)).decode())


if __name__ == "__main__":
    main()

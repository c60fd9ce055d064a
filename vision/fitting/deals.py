"""`python -m fitting.deals PHOTOS FILMS` fits and writes the decoder's `likelihoods.json`."""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import torch

from fitting import errors, gestures, layings, undrawn
from fitting.films import Film, films_in
from fitting.gestures import Labelled
from wallwatch_vision import decoder
from wallwatch_vision.decoder.likelihoods import Likelihoods, Net

_FILM_REPEATS = 4


def _filmed(film: Film) -> Labelled:
    moved = (
        g._replace(at=complex(film.to_table(g.at)), chair=(g.chair + film.turns) % 4)
        for g in film.truth.gestures
    )
    return Labelled(film.truth.rules, film.looks, list(moved))


def _undrawn(photos: Path, measured: list[undrawn.Errors], count: int) -> Iterator[Labelled]:
    for number in range(count):
        truth, rng = undrawn.acted(number, photos, turns=8 if number % 5 == 0 else 1)
        moved = (g._replace(at=complex(undrawn.to_table(truth, g.at))) for g in truth.gestures)
        yield Labelled(truth.rules, undrawn.looks_of(truth, measured, rng), list(moved))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder with art/, tiles/train/ and dice/train/")
    parser.add_argument("films", type=Path, help="a folder that `training.deals.film` wrote")
    parser.add_argument("--undrawn", type=int, default=3000, help="more deals, with the films' errors put in")
    given = parser.parse_args()
    torch.set_num_threads(1)
    films = list(films_in(given.films))
    measured = errors.measured(films)
    deals = itertools.chain(
        map(_filmed, films * _FILM_REPEATS), _undrawn(given.photos, measured, given.undrawn)
    )
    examples = gestures.examples(deals, np.random.default_rng(0))
    nets = {name: gestures.fitted(name, pairs) for name, pairs in examples.items()}
    law = layings.fitted(msgspec.convert(nets | {"newness": Net([])}, Likelihoods), films)
    Path(decoder.__file__).with_name("likelihoods.json").write_bytes(msgspec.json.encode(law) + b"\n")


if __name__ == "__main__":
    main()

"""Films that `training.deals.film` wrote, each with its saved evidence, and the truth in the same terms."""

import hashlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from training.deals.truth import FPS, Truth
from wallwatch_models.runtime import WEIGHTS
from wallwatch_models.stacks import Numbers, Places
from wallwatch_vision import perception
from wallwatch_vision.evidence import CHAIRS, Look, from_bytes, to_bytes
from wallwatch_vision.geometry.homography import Homography
from wallwatch_vision.perception.perceiver import Perceiver


class Film(NamedTuple):
    truth: Truth
    looks: list[Look]
    """Those of one layout that has the true numbers of stacks."""
    to_table: Homography
    """From the truth's places, at the level of the walls' tops."""
    camera_foot: complex
    camera_height: float
    turns: int
    """How many chairs further on the evidence numbers each."""

    def place(self, at: Places | complex, level: Numbers | float) -> Places:
        """Where something at another level seems to be."""
        nearer = (self.camera_height - self.truth.level) / (self.camera_height - level)
        return self.to_table(np.asarray(self.camera_foot + (at - self.camera_foot) * nearer))

    @property
    def frames(self) -> np.ndarray:
        return np.array([round(look.t * FPS) for look in self.looks])

    def by_stack(self, rows: np.ndarray) -> np.ndarray:
        """A truth's rows, for each look and in its order of stacks."""
        return np.asarray(np.roll(rows[self.frames], sum(self.truth.lengths[4 - self.turns :]), 1))


def _perceived(path: Path) -> tuple[list[Look], list[Numbers]]:
    """Saved beside the film, under the mark of the nets and the code that gave it."""
    makers = [*sorted(WEIGHTS.glob("*.onnx")), *sorted(Path(perception.__file__).parent.glob("*.py"))]
    mark = hashlib.sha256(b"".join(each.read_bytes() for each in makers)).hexdigest()[:8]
    if not (saved := path.with_suffix(f".{mark}.looks")).exists():
        perceiver, looks, planes = Perceiver(), [], []
        with av.open(str(path)) as file:
            for frame in file.decode(video=0):
                if perceiver.wants(frame.time):
                    image = np.asarray(frame.to_ndarray(format="bgr24"), np.uint8)
                    looks.append(perceiver.see(perceiver.frame(frame.time, image)))
                    planes.append(perceiver.plane.matrix)
        saved.write_bytes(pickle.dumps((to_bytes(looks), planes)))
    data, planes = pickle.loads(saved.read_bytes())
    return from_bytes(data, list[Look]), planes


def films_in(folder: Path) -> Iterator[Film]:
    for path in sorted(folder.glob("*.mp4")):
        looks, planes = _perceived(path)
        truth, camera, handling, side = pickle.loads(path.with_suffix(".truth").read_bytes())
        found = [(n, look.layout) for n, look in enumerate(looks) if look.layout]
        if not found or not found[-1][1].walls:
            continue
        start, layout = max(n for n, each in found if each.turn is not None), found[-1][1]
        to_pixels = Homography(
            np.column_stack([camera.matrix[:, :2], camera.matrix[:, 2:] @ (truth.level, 1)])
        )
        swayed = to_pixels.then(Homography.similarity(*handling.moved(looks[start].t, side / 2 * (1 + 1j))))
        to_table = swayed.then(Homography(planes[start]).inverse())
        way = to_table(truth.places[-1, : truth.lengths[0]].mean()) - to_table(0j)
        turns = int((way / CHAIRS).real.argmax())
        if [len(wall.places) for wall in layout.walls] == np.roll(truth.lengths, turns).tolist():
            yield Film(truth, looks[start:], to_table, complex(*camera.eye[:2]), camera.eye[2], turns)

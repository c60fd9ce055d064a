"""What the players' own tiles show from behind: that they have been stood up, and that four lie face down."""

import numpy as np

from wallwatch_models.stacks import Numbers
from wallwatch_vision.evidence import Look

_ROW, _KONG = 2.0, 3.0
"""In square tile widths."""
_STEADY_S, _LATELY_S = 0.6, 4.0


class Rows:
    def __init__(self) -> None:
        self.looked_s: dict[int, float] = {}
        """When each chair stood its tiles up, in the order that they did."""
        self._down_s, self._kong_s = np.full((2, 4), -np.inf)

    def see(self, look: Look, is_opening: bool) -> None:
        stands = np.array(look.stood) > _ROW
        self._down_s[~stands | (not is_opening)] = look.t
        for chair in np.flatnonzero(look.t - self._down_s > _STEADY_S).tolist():
            self.looked_s.setdefault(chair, look.t)
        self._kong_s[stands & (np.array(look.laid) > _KONG)] = look.t

    def kongs(self, t: float) -> Numbers:
        """The log chance, for each chair, that a concealed kong lies beside its row."""
        return np.where(t - self._kong_s < _LATELY_S, 0, -np.inf)

"""Copies a judge for a rival reading, at a fraction of `deepcopy`'s cost."""

from typing import Any, TypeVar, cast

T = TypeVar("T", bound="Changing")


class Changing:
    """A part of a judge. Its fields hold other parts, frozen values, or one flat container of either."""


def copied(part: T) -> T:
    return cast(T, _copy(part, {}))


def _copy(part: Changing, copies: dict[int, Changing]) -> Changing:
    if id(part) in copies:
        return copies[id(part)]
    copy = copies[id(part)] = object.__new__(type(part))
    fields: dict[str, Any] = vars(copy)
    for name, value in vars(part).items():
        if isinstance(value, Changing):
            value = _copy(value, copies)
        elif isinstance(value, list) and value and isinstance(value[0], Changing):
            value = [_copy(item, copies) for item in value]
        elif isinstance(value, (list, set, dict)):
            value = value.copy()
        fields[name] = value
    return copy

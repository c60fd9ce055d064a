"""The game, its clock and the referee's orders."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from starlette.routing import Route

from wallwatch_device.store.names import Name
from wallwatch_device.store.settings import Side
from wallwatch_device.table.games import Games
from wallwatch_device.web.access import Access, Call


class _Start(Struct, forbid_unknown_fields=True):
    players: tuple[Name, ...] = ()
    by_lot: bool = False
    first_east: Side | None = None


class _Extension(Struct, forbid_unknown_fields=True):
    minutes: Annotated[float, Meta(ge=-600, le=600)]


class _Hand(Struct, forbid_unknown_fields=True):
    hand: int


class _Order(Struct, forbid_unknown_fields=True):
    order: Literal["shuffle", "redeal"] | None


def game_routes(access: Access, games: Games) -> list[Route]:
    def start(call: Call) -> object:
        asked = call.json(_Start)
        return games.start(asked.players, asked.by_lot, asked.first_east)

    actions: dict[str, Callable[[Call], object]] = {
        "start": start,
        "pause": lambda _: games.pause(),
        "resume": lambda _: games.resume(),
        "extend": lambda call: games.extend(60 * call.json(_Extension).minutes),
        "hand": lambda call: games.set_hand(call.json(_Hand).hand),
        "order": lambda call: games.order(call.json(_Order).order, call.by),
        "end": lambda _: games.end(),
    }
    return [access.route("POST", f"/api/v1/game/{name}", action) for name, action in actions.items()]

// Making recorded deals the hands of a game, which names their players and checks who is East.

import { h } from "../dom.js";
import { _ } from "../gettext.js";
import { SEATS } from "../terms.js";
import { call } from "./api.js";
import { ask, choice, field } from "./controls.js";
import { seatFields } from "./game.js";

/** `deals` are in the order in which they were played, each with an `id`, a `label` and its `game`. */
export function askForSeating(deals, onSeated) {
  const labels = deals.map(({ label }, n) => [n, label]);
  const first = Math.max(0, deals.findIndex((deal) => !deal.game));
  const number = (label, name, value, required) => field(label, { name, value, required, type: "number", min: 1, max: 999, inputmode: "numeric" });
  ask(_("Seat a game"), [
    h("p", { class: "soft" }, _("Choose deals that followed one another, with none missing, filmed from one place. Then the wrong player dealing is found.")),
    choice(_("First deal"), labels, first, { name: "first" }),
    choice(_("Last deal"), labels, deals.findLastIndex((deal) => deal.review === deals[first].review), { name: "last" }),
    h("div", { class: "pair" },
      number(_("Game, or none to unseat"), "game", 1 + Math.max(0, ...deals.map((deal) => deal.game ?? 0)), false),
      number(_("The first deal is hand"), "hand", 1, true)),
    h("p", { class: "soft" }, _("The players, as they sat in hand 1:")),
    seatFields(),
  ], _("Save"), async (typed) => {
    const [from, to] = [typed.first, typed.last].map(Number).sort((a, b) => a - b);
    await call("PUT", "reviews/seating", {
      deals: deals.slice(from, to + 1).map((deal) => deal.id),
      game: Number(typed.game) || null,
      hand: Number(typed.hand),
      players: SEATS.map((seat) => typed[seat]),
      first_east: typed.side || null,
    });
    await onSeated();
  });
}

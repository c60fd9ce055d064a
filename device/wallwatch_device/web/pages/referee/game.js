// Starting a game, its clock, the count of hands, and orders to the table.

import { h, minutes, show } from "../dom.js";
import { _, pgettext } from "../gettext.js";
import { gameState, orderText, roundName, seatName, SEATS, sideName, SIDES } from "../terms.js";
import { call } from "./api.js";
import { ask, button, card, choice, drafts, field, page, remembered } from "./controls.js";

const orderName = (id) => ({ shuffle: _("More shuffling"), redeal: pgettext("order", "Redeal") })[id];

const act = (action, body) => call("POST", `game/${action}`, body);

export function gameView() {
  const [body, orders] = [h("div", { class: "column" }), h("div")];
  const clock = h("p", { class: "big", role: "timer" });
  const end = endButton(act);
  return {
    node: page(_("Game"), body, orders, end),
    tick({ game, order }) {
      clock.textContent = game ? minutes(Math.ceil(game.left_s)) : "";
      show(body, game && { ...game, left_s: null }, () => (game ? running(game, clock) : newGame()));
      end.hidden = !game;
      show(orders, order, () => ordersCard(order, act));
    },
  };
}

export const seatFields = () => [
  h("div", { class: "pair" }, SEATS.map((seat) => field(seatName(seat), { name: seat, maxlength: 60, autocomplete: "off" }))),
  choice(_("The first East sits"), [["", _("wherever the first dealer is seen")], ...SIDES.map((side) => [side, sideName(side)])], "", { name: "side" }),
];

function newGame() {
  const form = h("form", { class: "column", onsubmit: (event) => event.preventDefault() }, seatFields());
  const start = (byLot) => async () => {
    const typed = Object.fromEntries(new FormData(form));
    await act("start", { players: SEATS.map((seat) => typed[seat]), by_lot: byLot, first_east: typed.side || null });
    drafts.delete("game");
  };
  return card(_("New game"), h("p", { class: "soft" }, _("Names are optional. Deals are checked with or without a game.")), remembered("game", form),
    button(_("Start as entered"), start(false), { class: "primary" }), button(_("Draw seats by lot and start"), start(true)));
}

export const endButton = (act) =>
  button(_("End the game"), () => ask(_("End the game"), h("p", {}, _("The clock stops for good. The deals are kept.")), _("End the game"), () => act("end")), { class: "danger" });

export function clockButtons(game, act) {
  const extend = () => ask(_("Extend"),
    field(_("Minutes to add; a minus takes them off"), { name: "minutes", type: "number", value: game.power_was_off ? 0 : 5, min: -600, max: 600, required: true }),
    _("Save"), (form) => act("extend", { minutes: Number(form.minutes) }));
  const isPaused = game.state === "paused";
  return h("div", { class: "even" }, game.state !== "time-up" && button(isPaused ? _("Resume") : _("Pause"), () => act(isPaused ? "resume" : "pause")), button(_("Extend"), extend));
}

export const handButtons = (game, act) => [
  h("p", { class: "soft" }, _("If the count has slipped, tap the right hand.")),
  h("div", { class: "hands" }, Array.from({ length: 16 }, (_each, n) => n + 1).map((hand) =>
    button(hand, () => act("hand", { hand }), { "aria-pressed": String(hand === game.hand), "aria-label": _("This is hand {hand}", { hand }) }))),
];

function running(game, clock) {
  const seat = (wind) => h("li", {}, h("span", {}, seatName(wind), wind === "E" && game.east && ` (${sideName(game.east)})`), h("strong", {}, game.players[wind]));
  return [
    card(`${_("Game {number}", game)} · ${gameState(game.state)}`, clock, clockButtons(game, act)),
    card(_("{round} · Hand {hand}", { hand: game.hand, round: roundName(game.round) }),
      h("ul", { class: "seats" }, SEATS.map(seat)),
      game.lot && h("p", { class: "soft" }, _("The seats were drawn by lot.")),
      handButtons(game, act)),
  ];
}

export const ordersCard = (standing, act) => card(_("Orders to the table"), standing
  ? [h("p", {}, orderText(standing.order)), button(_("Take the order back"), () => act("order", { order: null }))]
  : h("div", { class: "even" }, ["shuffle", "redeal"].map((order) => button(orderName(order), () => act("order", { order })))));

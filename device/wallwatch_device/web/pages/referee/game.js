// Starting a game, its clock, the count of hands, and orders to the table.

import { h, minutes, show } from "../dom.js";
import { SEATS, SIDES } from "../walls.js";
import { t } from "../words.js";
import { call } from "./api.js";
import { ask, button, card, choice, field, page } from "./controls.js";

const act = (action, body) => call("POST", `game/${action}`, body);

export function gameView() {
  const [body, orders] = [h("div", { class: "column" }), h("div")];
  const clock = h("p", { class: "big", role: "timer" });
  const end = endButton(act);
  return {
    node: page(t("tab.game"), body, orders, end),
    tick({ game, order }) {
      clock.textContent = game ? minutes(Math.ceil(game.left_s)) : "";
      show(body, game && { ...game, left_s: null }, () => (game ? running(game, clock) : newGame()));
      end.hidden = !game;
      show(orders, order, () => ordersCard(order, act));
    },
  };
}

function newGame() {
  const form = h("form", { class: "column", onsubmit: (event) => event.preventDefault() },
    h("div", { class: "pair" }, SEATS.map((seat) => field(t(`seat.${seat}`), { name: seat, maxlength: 60, autocomplete: "off" }))),
    choice(t("game.first-east"), [["", t("game.whoever-deals")], ...SIDES.map((side) => [side, t(`side.${side}`)])], "", { name: "side" }));
  const start = (byLot) => () => {
    const typed = Object.fromEntries(new FormData(form));
    return act("start", { players: SEATS.map((seat) => typed[seat]), by_lot: byLot, first_east: typed.side || null });
  };
  return card(t("game.new"), h("p", { class: "soft" }, t("game.optional")), form,
    button(t("game.start"), start(false), { class: "primary" }), button(t("game.start-by-lot"), start(true)));
}

export const endButton = (act) =>
  button(t("game.end"), () => ask(t("game.end"), h("p", {}, t("game.end-sure")), t("game.end"), () => act("end")), { class: "danger" });

export function clockButtons(game, act) {
  const extend = () => ask(t("game.extend"),
    field(t("game.extend-by"), { name: "minutes", type: "number", value: game.power_was_off ? 0 : 5, min: -600, max: 600, required: true }),
    t("save"), (form) => act("extend", { minutes: Number(form.minutes) }));
  const turn = game.state === "paused" ? "resume" : "pause";
  return h("div", { class: "even" }, game.state !== "time-up" && button(t(`game.${turn}`), () => act(turn)), button(t("game.extend"), extend));
}

export const handButtons = (game, act) => [
  h("p", { class: "soft" }, t("game.slipped")),
  h("div", { class: "hands" }, Array.from({ length: 16 }, (_, n) => n + 1).map((hand) =>
    button(hand, () => act("hand", { hand }), { "aria-pressed": String(hand === game.hand), "aria-label": t("game.this-is-hand", { hand }) }))),
];

function running(game, clock) {
  const seat = (wind) => h("li", {}, h("span", {}, t(`seat.${wind}`), wind === "E" && game.east && ` (${t(`side.${game.east}`)})`), h("strong", {}, game.players[wind]));
  return [
    card(`${t("game.number", game)} · ${t(`game.${game.state}`)}`, clock, clockButtons(game, act)),
    card(t("game.where", { hand: game.hand, round: t(`round.${game.round}`) }),
      h("ul", { class: "seats" }, SEATS.map(seat)),
      game.lot && h("p", { class: "soft" }, t("game.drawn")),
      handButtons(game, act)),
  ];
}

export const ordersCard = (standing, act) => card(t("order.title"), standing
  ? [h("p", {}, t(`order.${standing.order}`)), button(t("order.take-back"), () => act("order", { order: null }))]
  : h("div", { class: "even" }, ["shuffle", "redeal"].map((order) => button(t(`order.give-${order}`), () => act("order", { order })))));

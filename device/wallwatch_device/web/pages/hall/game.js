// The clock, for every table or for one, and the seatings.

import { h, minutes, show } from "../dom.js";
import { call, get } from "../referee/api.js";
import { ask, button, card, field, page, tableName } from "../referee/controls.js";
import { clockButtons, endButton } from "../referee/game.js";
import { t } from "../words.js";

/** With no table, it is the whole hall's. */
export function clockCard(table) {
  const act = (action, body) => call("POST", `game/${action}`, { table, ...body });
  const [node, clock] = [h("div"), h("p", { class: "big", role: "timer" })];
  const scope = () => h("p", { class: "soft" }, t(table ? "hall.this-table" : "hall.every-table"));

  function idle(next) {
    const number = field(t("deals.game"), { type: "number", min: 1, max: 999, value: next });
    return card(t("game.new"), scope(), number, button(t("hall.start"), () => act("start", { game: Number(number.lastChild.value) }), { class: "primary" }));
  }

  const running = (game) => card(`${t("game.number", game)} · ${t(`game.${game.state}`)}`, scope(), clock, clockButtons(game, act), endButton(act));
  return {
    node,
    draw(game, next) {
      clock.textContent = game ? minutes(Math.ceil(game.left_s)) : "";
      show(node, game ? { ...game, left_s: null } : next, () => (game ? running(game) : idle(next)));
    },
  };
}

export function gameView() {
  const [clock, seats, problem] = [clockCard(), h("div", { class: "column" }), h("p", { class: "error", role: "alert" })];
  const notes = h("div", { class: "column", role: "status" });
  async function load(file) {
    const { code_page, unused } = await call("PUT", "seatings", file);
    show(notes, [code_page, unused], () => [code_page && t("seatings.code-page", { code_page }), ...unused.map((each) => t(`seatings.unused-${each.kind}`, each))]
      .map((note) => note && h("p", { class: "caution" }, note)));
  }
  async function onchange({ target }) {
    const [file] = target.files;
    [problem.textContent, target.value] = ["", ""];
    if (!file) return;
    if (seats.querySelector("details")) return ask(t("seatings.title"), h("p", {}, t("seatings.replace-sure", file)), t("save"), () => load(file));
    await load(file).catch((error) => (problem.textContent = t("failed", { cause: error.message })));
  }
  return {
    node: page(t("tab.game"),
      clock.node,
      card(t("seatings.title"), h("p", { class: "soft" }, t("seatings.how")), field(t("seatings.file"), { type: "file", onchange }), problem, notes, seats)),
    tick: ({ game, next_game }) => clock.draw(game, next_game),
    refresh: async () => show(seats, await get("seatings"), drawSeatings),
  };
}

function drawSeatings(plan) {
  const games = [...new Set(plan.seatings.map(({ game }) => game))];
  const row = ({ table, players }) => h("p", {}, h("strong", {}, tableName(table)), ` ${players.join(" · ")}`);
  return [
    ["not_joined", "not_seated", "same_name"].map((trouble) =>
      plan[trouble].length > 0 && h("p", { class: "remedy" }, t(`seatings.${trouble}`, { names: plan[trouble].join(", ") }))),
    games.map((number) => h("details", { open: games.length === 1 },
      h("summary", {}, number ? t("game.number", { number }) : t("hall.every-game")),
      plan.seatings.filter(({ game }) => game === number).map(row))),
    games.length > 0 && button(t("seatings.forget"), () => ask(t("seatings.forget"), h("p", {}, t("seatings.forget-sure")), t("seatings.forget"), () => call("DELETE", "seatings"))),
  ];
}

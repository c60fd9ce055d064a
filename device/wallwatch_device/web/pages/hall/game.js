// The clock, for every table or for one, and the seatings.

import { h, minutes, show } from "../dom.js";
import { _, pgettext } from "../gettext.js";
import { call, get } from "../referee/api.js";
import { ask, button, card, field, page } from "../referee/controls.js";
import { clockButtons, endButton } from "../referee/game.js";
import { gameState, tableName } from "../terms.js";

const unusedText = (id, values) => ({
  column: _("Column not used: {text}", values),
  row: _("Row not used: {text}", values),
  sheet: _("Sheet not used: {text}", values),
  order: _("By their numbers, these were taken as East, South, West and North: {text}", values),
})[id];

const mismatchText = (id, values) => ({
  started_before: _("These tables had already started, and keep their old names until the next game: {names}", values),
  not_joined: _("In the file, but not in the hall: {names}", values),
  not_seated: _("In the hall, but not in the file: {names}", values),
  same_name: _("These tables have the same name: {names}", values),
})[id];

/** With no table, it is the whole hall's. */
export function clockCard(table) {
  const act = (action, body) => call("POST", `game/${action}`, { table, ...body });
  const [node, clock] = [h("div"), h("p", { class: "big", role: "timer" })];
  const scope = () => h("p", { class: "soft" }, table ? _("For this table alone.") : _("For every table. For one alone, tap its tile."));

  function idle(next) {
    const number = field(pgettext("its number", "Game"), { type: "number", min: 1, max: 999, value: next });
    return card(_("New game"), scope(), number, button(_("Start"), () => act("start", { game: Number(number.lastChild.value) }), { class: "primary" }));
  }

  const running = (game) => card(`${_("Game {number}", game)} · ${gameState(game.state)}`, scope(), clock, clockButtons(game, act), endButton(act));
  return {
    node,
    /** `note` says what the table has done by itself, which the hall's buttons would not undo. */
    draw(game, next, note) {
      clock.textContent = game ? minutes(Math.ceil(game.left_s)) : "";
      const apart = () => card(_("Game"), h("p", { class: "caution" }, note), clock, endButton(act));
      show(node, [game ? { ...game, left_s: null } : next, note], () => (note ? apart() : game ? running(game) : idle(next)));
    },
  };
}

export function gameView() {
  const [clock, seats, problem] = [clockCard(), h("div", { class: "column" }), h("p", { class: "error", role: "alert" })];
  const notes = h("div", { class: "column", role: "status" });
  async function load(file) {
    const { code_page, unused } = await call("PUT", "seatings", file);
    show(notes, [code_page, unused], () => [code_page && _("The file names no alphabet, and was read as {code_page}. If names look wrong, save it as CSV UTF-8 or .xlsx.", { code_page }), ...unused.map((each) => unusedText(each.kind, each))]
      .map((note) => note && h("p", { class: "caution" }, note)));
  }
  async function onchange({ target }) {
    const [file] = target.files;
    [problem.textContent, target.value] = ["", ""];
    if (!file) return;
    if (seats.querySelector("details")) return ask(_("Seatings"), h("p", {}, _("Replace the seatings with those in {name}?", file)), _("Save"), () => load(file));
    await load(file).catch((error) => (problem.textContent = _("Not done: {cause}", { cause: error.message })));
  }
  return {
    node: page(_("Game"),
      clock.node,
      card(_("Seatings"), h("p", { class: "soft" }, _("Columns: Table, East, South, West and North; or Table, Seat and Player. Add Game for several games. Load it before the game starts.")), field(_("A CSV or Excel file"), { type: "file", onchange }), problem, notes, seats)),
    tick: ({ game, next_game }) => clock.draw(game, next_game),
    refresh: async () => show(seats, await get("seatings"), drawSeatings),
  };
}

function drawSeatings(plan) {
  const games = [...new Set(plan.seatings.map(({ game }) => game))];
  const row = ({ table, players }) => h("p", {}, h("strong", {}, tableName(table)), ` ${players.join(" · ")}`);
  return [
    ["started_before", "not_joined", "not_seated", "same_name"].map((trouble) =>
      plan[trouble].length > 0 && h("p", { class: "remedy" }, mismatchText(trouble, { names: plan[trouble].map(tableName).join(", ") }))),
    games.map((number) => h("details", { open: games.length === 1 },
      h("summary", {}, number ? _("Game {number}", { number }) : _("Every game")),
      plan.seatings.filter(({ game }) => game === number).map(row))),
    games.length > 0 && button(_("Forget the seatings"), () => ask(_("Forget the seatings"), h("p", {}, _("Games that start from now on will have no names until a file is loaded.")), _("Forget the seatings"), () => call("DELETE", "seatings"))),
  ];
}

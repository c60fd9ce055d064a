// A panel to lay over a broadcast. It follows the display's own stream, so it can show no more than players see.

import { h, icon, minutes, show } from "../dom.js";
import { follow } from "../stream.js";
import { _, pgettext, speak } from "../visitor.js";
import { drawWalls, marksOf } from "../walls.js";

const strip = document.getElementById("strip");
const token = new URLSearchParams(location.hash.slice(1)).get("token");

async function draw({ language, camera, alerts, name, game, steps, east, stacks, slots, gap, dice }) {
  await speak(language);
  const alert = alerts.find(({ severity }) => severity === "fault") ?? alerts[0];
  const where = [name, game && _("Game {game}, hand {hand}", { game: game.number, hand: game.hand }), game && minutes(Math.ceil(game.left_s))];
  const table = Object.keys(stacks).length > 0 && { east, stacks, slots, gap, dice };
  // On air, nothing is better than something stale.
  const shown = camera === "watching" && (table || alert || game) && { language, alert, where: where.filter(Boolean).join(" · "), table, steps };
  show(strip, shown, () => shown && panel(shown));
}

function panel({ alert, where, table, steps }) {
  const names = { walls: _("Walls"), throws: _("Dice"), break: pgettext("step of a deal", "Break"), dealing: pgettext("step of a deal", "Deal"), replacements: _("Bonus") };
  const states = { waiting: ["dot", _("not yet checked")], verified: ["tick", _("right")], unverified: ["question", _("not verified")], fault: ["cross", _("wrong")] };
  return h("div", { class: "panel" },
    table && h("div", { class: "map" }, drawWalls(table, marksOf(alert ? [alert] : [], table.east))),
    h("div", { class: "column" },
      where && h("p", { class: "where" }, where),
      alert && h("p", { class: `alert ${alert.severity === "fault" ? "" : "notice"}` }, h("strong", {}, icon("alert"), alert.title), alert.message),
      table && h("ol", { class: "steps" }, Object.entries(steps).map(([step, state]) =>
        h("li", { class: state, "aria-label": `${names[step]}: ${states[state][1]}` }, icon(states[state][0]), names[step])))));
}

follow(`/api/v1/table/stream?${new URLSearchParams(token ? { token } : {})}`, draw, () => show(strip, null, () => null));

// A panel to lay over a broadcast. It follows the display's own stream, so it can show no more than players see.

import { drawn, h, icon, minutes, show } from "../dom.js";
import { _ } from "../gettext.js";
import { speak } from "../language.js";
import { drawSteps } from "../steps.js";
import { follow } from "../stream.js";
import { tableName } from "../terms.js";

const strip = document.getElementById("strip");
const token = new URLSearchParams(location.hash.slice(1)).get("token");

async function draw({ language, camera, alerts, name, game, steps, stacks, drawing }) {
  await speak(language);
  const alert = alerts.find(({ severity }) => severity === "fault") ?? alerts[0];
  const where = [name && tableName(name), game && _("Game {game}, hand {hand}", { game: game.number, hand: game.hand }), game && minutes(Math.ceil(game.left_s))];
  const table = Object.keys(stacks).length > 0 && drawing;
  // On air, nothing is better than something stale.
  const shown = camera === "watching" && (table || alert || game) && { language, alert, where: where.filter(Boolean).join(" · "), table, steps };
  show(strip, shown, () => shown && panel(shown));
}

function panel({ alert, where, table, steps }) {
  return h("div", { class: "panel" },
    table && h("div", { class: "map" }, drawn(table)),
    h("div", { class: "column" },
      where && h("p", { class: "where" }, where),
      alert && h("p", { class: `alert ${alert.severity === "fault" ? "" : "notice"}` }, h("strong", {}, icon("alert"), alert.title), alert.message),
      table && drawSteps(steps)));
}

follow(`/api/v1/table/stream?${new URLSearchParams({ drawing: "overlay", ...(token && { token }) })}`, draw, () => show(strip, null, () => null));

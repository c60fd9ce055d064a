// The referee's page of one table.

import { h, icon, minutes } from "../dom.js";
import { _ } from "../gettext.js";
import { cameraState, phaseName, tableName } from "../terms.js";
import { call, get } from "./api.js";
import { ask, when } from "./controls.js";
import { damageWarning } from "./damage.js";
import { dealView } from "./deal.js";
import { dealsView } from "./deals.js";
import { findingsView } from "./findings.js";
import { gameView } from "./game.js";
import { guideView } from "./guide.js";
import { reviewView } from "./review.js";
import { setView } from "./set.js";
import { wallWarning } from "./settings.js";
import { setupView } from "./setup.js";
import { start } from "./shell.js";

async function deleteOverdue() {
  const date = when(1000 * (await get("status")).date.unix_s);
  ask(_("Recording and privacy"), h("p", {}, _("The table takes the date to be {date}. If that is right, delete them.", { date })), _("Delete"), () => call("DELETE", "recordings/overdue"));
}

start({
  tabs: { findings: "alert", deals: "list", game: "clock", review: "film", setup: "sliders" },
  views: { findings: () => findingsView(), deals: dealsView, deal: dealView, game: gameView, review: reviewView, setup: setupView, guide: guideView, set: setView },
  home: ({ camera, settings }) => (camera.state === "none" ? "review" : settings.guided ? "findings" : "guide"),

  bar: ({ settings, camera, phase, game }) => [
    h("strong", {}, tableName(settings.name) || "wallwatch"),
    h("span", {},
      camera.state === "watching" ? phaseName(phase) : camera.state === "none" && _("No camera."),
      game && [icon("clock"), minutes(Math.ceil(game.left_s))]),
  ],

  warnings: ({ camera, storage, game, hall, settings, wall_chosen }) => [
    (settings.guided || camera.state === "none") && wallWarning({ wall_chosen }),
    !["watching", "none"].includes(camera.state) && `${_("The table is not being watched.")} ${cameraState(camera.state)} ${camera.trouble ? `(${camera.trouble})` : ""}`,
    hall.state === "apart" && _("The hall does not answer. Checking goes on, and it will be told everything later."),
    !storage.saving && _("The disk cannot be written. Checking goes on, but new deals and rulings would not survive a restart."),
    storage.saving && storage.recording === "full" && _("There is no room for recordings. Checking goes on without them. Delete some on their deals' pages, or give them more room under Setup."),
    damageWarning(storage),
    storage.overdue > 0 && { text: _("Recordings past their time: {overdue}.", storage), verb: _("Delete"), act: deleteOverdue },
    game?.power_was_off && _("The clock stood still while the power was off. Check it under Game, Extend."),
    game?.count === "guessed" && _("Going by the dealer, this is hand {hand}. Confirm it under Game.", { hand: game.hand }),
  ].filter(Boolean),

  // A Pi forgets the date at every power cut, and the retention time depends on it.
  onStatus: ({ date }) => date.trusted || call("PUT", "date", { unix_s: Date.now() / 1000 }).catch(() => {}),
});

// The referee's page of one table.

import { h, icon, minutes } from "../dom.js";
import { t } from "../words.js";
import { call, get } from "./api.js";
import { ask, tableName, when } from "./controls.js";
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
  ask(t("setup.recording"), h("p", {}, t("setup.overdue-sure", { date })), t("review.delete"), () => call("DELETE", "recordings/overdue"));
}

start({
  tabs: { findings: "alert", deals: "list", game: "clock", review: "film", setup: "sliders" },
  views: { findings: () => findingsView(), deals: dealsView, deal: dealView, game: gameView, review: reviewView, setup: setupView, guide: guideView, set: setView },
  home: ({ camera, settings }) => (camera.state === "none" ? "review" : settings.guided ? "findings" : "guide"),

  bar: ({ settings, camera, phase, game }) => [
    h("strong", {}, tableName(settings.name) || "wallwatch"),
    h("span", {},
      camera.state === "watching" ? t(`phase.${phase}`) : camera.state === "none" && t("camera.none"),
      game && [icon("clock"), minutes(Math.ceil(game.left_s))]),
  ],

  warnings: ({ camera, storage, game, hall, settings, wall_chosen }) => [
    (settings.guided || camera.state === "none") && wallWarning({ wall_chosen }),
    !["watching", "none"].includes(camera.state) && `${t("display.unwatched")} ${t(`camera.${camera.state}`)} ${camera.trouble ? `(${camera.trouble})` : ""}`,
    hall.state === "apart" && t("link.apart"),
    !storage.saving && t("warning.not-saving"),
    storage.saving && storage.recording === "full" && t("warning.full"),
    damageWarning(storage),
    storage.overdue > 0 && { text: t("warning.overdue", storage), verb: t("review.delete"), act: deleteOverdue },
    game?.power_was_off && t("warning.power"),
    game?.count === "guessed" && t("warning.count", { hand: game.hand }),
  ].filter(Boolean),

  // A Pi forgets the date at every power cut, and the retention time depends on it.
  onStatus: ({ date }) => date.trusted || call("PUT", "date", { unix_s: Date.now() / 1000 }).catch(() => {}),
});

// The referees' page of a hall: a table's page, with the views that differ.

import { h, icon, minutes } from "../dom.js";
import { damageWarning } from "../referee/damage.js";
import { dealInHall } from "../referee/deal.js";
import { dealsInHall } from "../referee/deals.js";
import { wallWarning } from "../referee/settings.js";
import { start } from "../referee/shell.js";
import { t } from "../words.js";
import { gameView } from "./game.js";
import { queueView } from "./queue.js";
import { resultsView } from "./results.js";
import { setupView } from "./setup.js";
import { tablesView, tableView } from "./tables.js";

start({
  tabs: { tables: "grid", findings: "alert", game: "clock", results: "list", setup: "sliders" },
  views: {
    tables: tablesView, table: tableView, findings: queueView, game: gameView, results: resultsView, setup: setupView,
    deals: (table, status) => ({ ...dealsInHall(table, status), tab: "results" }),
    deal: (id) => ({ ...dealInHall(id), tab: "results" }),
  },
  down: "hall.down",
  home: ({ tables }) => (tables.joined ? "findings" : "tables"),

  bar: ({ settings, game }) => [
    h("strong", {}, settings.name || t("hall.name")),
    h("span", {}, game && [`${t("game.number", game)} · ${t(`game.${game.state}`)}`, icon("clock"), minutes(Math.ceil(game.left_s))]),
  ],

  warnings: ({ broker, tables, storage, wall_chosen }) => [
    wallWarning({ wall_chosen }),
    !broker && t("hall.no-broker"),
    // One line, since on a phone each pushes a finding's buttons further down.
    [broker && tables.silent > 0 && t("hall.silent-tables", tables), tables.unwatched > 0 && t("hall.unwatched-tables", tables)].filter(Boolean).join(" "),
    !storage.saving && t("warning.not-saving"),
    damageWarning(storage),
  ].filter(Boolean),
});

// The referees' page of a hall: a table's page, with the views that differ.

import { h, icon, minutes } from "../dom.js";
import { _, ngettext } from "../gettext.js";
import { damageWarning } from "../referee/damage.js";
import { dealInHall } from "../referee/deal.js";
import { dealsInHall } from "../referee/deals.js";
import { wallWarning } from "../referee/settings.js";
import { start } from "../referee/shell.js";
import { gameState } from "../terms.js";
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
  down: () => _("The hall does not answer. What is shown here may be out of date."),
  home: ({ tables }) => (tables.joined ? "findings" : "tables"),

  bar: ({ settings, game }) => [
    h("strong", {}, settings.name || _("The hall")),
    h("span", {}, game && [`${_("Game {number}", game)} · ${gameState(game.state)}`, icon("clock"), minutes(Math.ceil(game.left_s))]),
  ],

  warnings: ({ broker, tables, storage, wall_chosen }) => [
    wallWarning({ wall_chosen }),
    !broker && _("The broker does not answer, so no table is heard. The tables go on checking."),
    // One line, since on a phone each pushes a finding's buttons further down.
    [broker && tables.silent > 0 && ngettext("{count} table is silent.", "{count} tables are silent.", { count: tables.silent }), tables.unwatched > 0 && ngettext("{count} table is not watched.", "{count} tables are not watched.", { count: tables.unwatched })].filter(Boolean).join(" "),
    !storage.saving && _("The disk cannot be written. Checking goes on, but new deals and rulings would not survive a restart."),
    damageWarning(storage),
  ].filter(Boolean),
});

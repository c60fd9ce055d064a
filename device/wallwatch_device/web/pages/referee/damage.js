// Telling the referee what a damaged store has lost.

import { h } from "../dom.js";
import { _ } from "../gettext.js";
import { call } from "./api.js";
import { ask } from "./controls.js";

const lostPart = (id) => ({
  deals: _("deals"),
  games: _("games"),
  reviews: _("uploaded recordings"),
  recordings: _("the list of recordings"),
  referees: _("paired phones"),
  settings: _("settings (recording is off until you switch it on)"),
  state: _("clocks, seatings and notices"),
  tables: _("the list of tables"),
})[id];

const PARTS = ["deals", "games", "reviews", "recordings", "referees", "settings", "state", "tables"];

export function damageWarning({ damaged, lost, rows }) {
  const parts = PARTS.filter((part) => lost.includes(part)).map((part) => lostPart(part)).join(", ");
  const details = [rows > 0 ? _("Damaged records were set aside: {rows}. All others are whole.", { rows }) : _("What could be read of {file} is in use again.", { file: damaged }), parts ? _("Some of these could not be read: {parts}.", { parts }) : _("No record was lost.")];
  const act = () => ask(_("The store was damaged."), details.map((text) => h("p", {}, text)), _("Understood"), () => call("DELETE", "damage"));
  return damaged && { text: _("The store was damaged."), verb: _("Details"), act };
}

// The tournament's figures, to read, print or export.

import { h, show } from "../dom.js";
import { _, pgettext } from "../gettext.js";
import { get } from "../referee/api.js";
import { button, card, complain, download, field, page, remembered, when } from "../referee/controls.js";
import { archiveLink } from "../referee/deals.js";
import { penaltyLine } from "../referee/entries.js";
import { eventChoice } from "../referee/event.js";
import { rulesetName, tableName, verdictName } from "../terms.js";

const PAUSE_MS = 5000;

export function resultsView(_argument, status) {
  const { settings, past_events: past } = status;
  const event = eventChoice(status, { onchange: () => load().catch(complain) });
  const query = () => `game=${game.lastChild.value}&event=${event ? event.lastChild.value : ""}`;
  const [sheet, links] = [h("div", { class: "column" }), h("div", { class: "even" })];
  const game = field(pgettext("its number", "Game"), { name: "game", type: "number", min: 1, placeholder: _("Every game"), oninput: () => load().catch(complain) });

  // It reads every deal, so while they keep changing it is fetched only now and then.
  let [timer, loadedAt] = [null, -Infinity];
  function refresh() {
    timer ??= setTimeout(() => {
      [timer, loadedAt] = [null, performance.now()];
      if (sheet.isConnected) load().catch(complain);
    }, Math.max(0, loadedAt + PAUSE_MS - performance.now()));
  }

  async function load() {
    const [number, asked] = [game.lastChild.value, query()];
    const found = await get(`results?${asked}`);
    if (asked !== query()) return;
    const ended = event && past[event.lastChild.value - 1];
    const about = [(ended || settings).name, number ? _("Game {number}", { number }) : _("Every game"), ...found.total.rulesets.map((name) => rulesetName(name)), when(ended ? ended.ended_at : Date.now())];
    show(sheet, [found, about], () => [h("p", { class: "soft" }, about.filter(Boolean).join(" · ")), drawResults(found)]);
    show(links, asked, () => [
      button(_("Print"), () => load().then(() => print()), { class: "primary" }),
      download(_("Export {kind}", { kind: "CSV" }), "results.csv", asked),
      download(_("Export penalties"), "penalties.csv", asked),
      archiveLink(asked),
      h("a", { class: "button", href: "#deals" }, _("Deals")),
    ]);
  }
  return { refresh, node: page(_("Results"), remembered("results", h("div", { class: "card column controls" }, event, game, links)), sheet) };
}

const grid = (title, heads, rows) => h("section", { class: "card figures", tabindex: 0, "aria-label": title }, h("h2", {}, title),
  h("table", {},
    h("thead", {}, h("tr", {}, heads.map((head) => h("th", { scope: "col" }, head)))),
    h("tbody", {}, rows.map(([name, ...cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell, n) => h("td", { "data-head": heads[n + 1] }, cell)))))));

function drawResults({ titles, total, tables, penalties }) {
  const outcomes = ["correct", "fault", "cleared", "unverified", "checked"].filter((outcome) => total[outcome] > 0 || !["cleared", "checked"].includes(outcome));
  const counts = (row) => [row.deals, ...outcomes.map((outcome) => row[outcome]), row.dismissed, row.open];
  const where = (rule) => tables.filter(({ findings }) => findings[rule]).map(({ name, findings }) => `${tableName(name)}: ${findings[rule]}`).join(", ");
  return [
    grid(_("Deals"),
      [_("Table"), _("Deals checked"), ...outcomes.map((outcome) => verdictName(outcome)), _("Findings dismissed"), _("Open findings")],
      [[_("In all"), ...counts(total)], ...tables.map((row) => [tableName(row.name), ...counts(row)])]),
    grid(_("Findings"), [_("Rule"), _("In all"), _("Tables")],
      Object.entries(titles).map(([rule, title]) => [title, total.findings[rule], where(rule)])),
    penalties.length > 0 && card(_("Penalties"), penalties.map((had) => h("a", { href: `#deal/${had.deal}` }, penaltyLine(had)))),
    h("p", { class: "soft" }, _("A deal is a fault while any of its faults stands, a referee's own included. If all were dismissed, it is counted apart, and never as correct. Dismissed findings are not counted under their rule. A silent table may hold more.")),
  ];
}

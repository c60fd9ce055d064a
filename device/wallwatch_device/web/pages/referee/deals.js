// The stored deals, newest first, with a search by game and hand.

import { h, minutes, show, showEach } from "../dom.js";
import { _, pgettext } from "../gettext.js";
import { rulingName, tableName, verdictName } from "../terms.js";
import { get } from "./api.js";
import { button, check, chip, complain, download, empty, field, page, remembered, when } from "./controls.js";
import { eventChoice } from "./event.js";
import { describe } from "./events.js";

export const dealsView = (_argument, status) => dealList(status, false);
export const dealsInHall = (table, status) => dealList(status, true, table);

function dealList(status, inHall, table) {
  const [list, foot] = [h("div", { class: "column" }), h("div", { class: "column" })];
  let [pages, asked] = [1, 0];
  const number = (label, name) => field(label, { name, type: "number", min: 1, inputmode: "numeric" });
  const search = h("form", { class: "card column", role: "search", oninput: () => refresh().catch(complain), onsubmit: (event) => event.preventDefault() },
    table && h("input", { type: "hidden", name: "table", value: table }),
    eventChoice(status), h("div", { class: "pair" }, number(pgettext("its number", "Game"), "game"), number(_("Hand"), "hand")), check(_("Only those marked to keep"), { name: "kept", value: "true" }));

  async function refresh() {
    const [query, turn] = [new URLSearchParams(new FormData(search)), ++asked];
    let [deals, before] = [[], ""];
    for (let n = 0; n < pages && before !== null; n++) {
      const answer = await get(`deals?limit=16&before=${before}&${query}`);
      [deals, before] = [[...deals, ...answer.deals.reverse()], answer.before];
    }
    if (turn !== asked) return;
    showEach(list, deals.map((deal) => ({ ...summary(deal), title: dealTitle(deal, inHall) })), dealLink);
    show(foot, [deals.length > 0, before !== null, `${query}`], ([any, more]) => [
      !any && empty("list", _("No deals found.")),
      more && button(_("Older deals"), () => (pages++, refresh())),
      any && exportLinks(query),
    ]);
  }
  return { node: page(_("Deals"), remembered(`deals/${table ?? ""}`, search), list, foot), refresh };
}

const exportLinks = (query) => h("div", { class: "even" },
  ["json", "csv"].map((kind) => download(_("Export {kind}", { kind: kind.toUpperCase() }), `export.${kind}`, query)),
  archiveLink(query));

export const archiveLink = (query) => download(_("Save the archive"), "archive.zip", query);

export const dealTitle = (deal, withTable) => (withTable ? `${tableName(deal.table_name)} · ` : "")
  + (deal.game && deal.hand ? _("Game {game}, hand {hand}", deal) : deal.photograph ? _("Photograph") : deal.review ? _("Deal from {time}", { time: minutes(deal.start_s) }) : when(deal.started_at));

/** The outcome, and the marks that stand beside it. */
export function dealChips(deal) {
  const pending = !deal.finished && deal.outcome === "unverified" && deal.unverified.includes("unfinished");
  const kind = { correct: "good", fault: "bad", unverified: "unsure" }[deal.outcome] ?? "";
  const marks = [
    deal.findings.length > 0 && deal.findings.every((finding) => finding.resolved) && _("Mended"),
    deal.redeal && _("Redeal"), deal.unscored && _("Unscored"), deal.interrupted && _("Cut by a restart"),
    deal.corrections.length > 0 && _("Corrected"), deal.recording?.keep && _("Kept"),
  ];
  return [pending ? ["", _("In progress")] : [kind, verdictName(deal.outcome)], ...marks.filter(Boolean).map((mark) => ["", mark])];
}

const findingLine = ({ title, resolved, decision }) => (resolved || decision ? `${title} (${resolved ? _("Mended") : rulingName(decision)})` : title);

export const turnsChecked = ({ play }) => play.turns > 1 && _("Turns checked: {verified} of {turns}", play);

export const summary = (deal) => ({
  id: deal.id,
  title: dealTitle(deal),
  chips: dealChips(deal),
  detail: [deal.game && when(deal.started_at), deal.photograph && describe(deal.events[0]), ...deal.findings.map(findingLine), turnsChecked(deal)].filter(Boolean).join(" · "),
});

export const dealLink = ({ id, title, chips, detail }) => h("a", { class: "card column", href: `#deal/${id}` },
  h("span", { class: "row spread" }, h("strong", {}, title), h("span", { class: "row" }, chips.map((marks) => chip(...marks)))),
  detail && h("span", { class: "soft" }, detail));

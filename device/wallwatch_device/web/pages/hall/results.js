// The tournament's figures, to read, print or export.

import { h, show } from "../dom.js";
import { address, get } from "../referee/api.js";
import { button, card, complain, field, page, tableName, when } from "../referee/controls.js";
import { archiveLink } from "../referee/deals.js";
import { penaltyLine } from "../referee/entries.js";
import { eventChoice } from "../referee/event.js";
import { t } from "../words.js";

export function resultsView(_, status) {
  const { settings, past_events: past } = status;
  const event = eventChoice(status, { onchange: () => load().catch(complain) });
  const query = () => `game=${game.lastChild.value}&event=${event ? event.lastChild.value : ""}`;
  const [sheet, links] = [h("div", { class: "column" }), h("div", { class: "even" })];
  const game = field(t("deals.game"), { type: "number", min: 1, placeholder: t("hall.every-game"), oninput: () => load().catch(complain) });

  // It reads every deal, so it is not fetched again each time that one changes.
  async function load() {
    const [number, asked] = [game.lastChild.value, query()];
    const found = await get(`results?${asked}`);
    if (asked !== query()) return;
    const ended = event && past[event.lastChild.value - 1];
    const about = [(ended || settings).name, number ? t("game.number", { number }) : t("hall.every-game"), ...found.total.rulesets.map((name) => t(`rules.${name}`)), when(ended ? ended.ended_at : Date.now())];
    show(sheet, [found, about], () => [h("p", { class: "soft" }, about.filter(Boolean).join(" · ")), drawResults(found)]);
    show(links, asked, () => [
      button(t("results.print"), () => load().then(() => print()), { class: "primary" }),
      h("a", { class: "button", href: address("results.csv", asked), download: "" }, t("deals.export", { kind: "CSV" })),
      h("a", { class: "button", href: address("penalties.csv", asked), download: "" }, t("penalty.export")),
      archiveLink(asked),
      h("a", { class: "button", href: "#deals" }, t("tab.deals")),
    ]);
  }
  load().catch(complain);
  return { node: page(t("tab.results"), h("div", { class: "card column controls" }, event, game, links), sheet) };
}

const grid = (title, heads, rows) => h("section", { class: "card figures", tabindex: 0, "aria-label": title }, h("h2", {}, title),
  h("table", {},
    h("thead", {}, h("tr", {}, heads.map((head) => h("th", { scope: "col" }, head)))),
    h("tbody", {}, rows.map(([name, ...cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => h("td", {}, cell)))))));

function drawResults({ titles, total, tables, penalties }) {
  const outcomes = ["correct", "fault", "cleared", "unverified", "checked"].filter((outcome) => total[outcome] > 0 || !["cleared", "checked"].includes(outcome));
  const counts = (row) => [row.deals, ...outcomes.map((outcome) => row[outcome]), row.dismissed, row.open];
  const where = (rule) => tables.filter(({ findings }) => findings[rule]).map(({ name, findings }) => `${tableName(name)}: ${findings[rule]}`).join(", ");
  return [
    grid(t("tab.deals"),
      [t("results.table"), t("results.checked"), ...outcomes.map((outcome) => t(`verdict.${outcome}`)), t("results.dismissed"), t("findings.title")],
      [[t("results.total"), ...counts(total)], ...tables.map((row) => [tableName(row.name), ...counts(row)])]),
    grid(t("tab.findings"), [t("results.rule"), t("results.total"), t("tab.tables")],
      Object.entries(titles).map(([rule, title]) => [title, total.findings[rule], where(rule)])),
    penalties.length > 0 && card(t("penalty.all"), penalties.map((had) => h("a", { href: `#deal/${had.deal}` }, penaltyLine(had)))),
    h("p", { class: "soft" }, t("results.method")),
  ];
}

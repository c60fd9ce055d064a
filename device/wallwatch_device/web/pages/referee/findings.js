// Findings as cards, and the list of those that wait for a ruling.

import { h, minutes, show, showEach } from "../dom.js";
import { faceNames, t } from "../words.js";
import { call, get } from "./api.js";
import { button, chip, empty, page, tableName, toast, when } from "./controls.js";
import { offerCorrections } from "./corrections.js";
import { askForNote, askForPenalty, entryLine, penaltyHistory } from "./entries.js";

const RETRY_S = [1, 1, 1, 2, 5, 10, 20, 30];

export function findingsView(draw = (finding) => findingCard(finding, true)) {
  const [list, unwell, none] = [h("div", { class: "column" }), h("div", { class: "column" }), h("div")];
  return {
    node: page(t("findings.title"), list, unwell, none),
    refresh(_, { findings, troubles }) {
      showEach(list, findings, draw);
      showEach(unwell, troubles, troubleCard);
      show(none, findings.length + troubles.length === 0, (quiet) => quiet && empty("list", t("findings.none")));
    },
  };
}

export const troubleCard = (trouble) => h("article", { class: "card column finding open notice" },
  h("h2", {}, trouble.table_name && `${tableName(trouble.table_name)} · `, t(`trouble.${trouble.kind}`, trouble)),
  h("p", {}, trouble.cause ? `${trouble.cause} ${trouble.advice}` : t(`trouble.${trouble.kind}-why`)),
  trouble.deal && h("a", { href: `#deal/${trouble.deal}` }, t("finding.whole-deal")));

export function findingCard(finding, inList) {
  async function rule(decision, more) {
    const ruled = await call("POST", `findings/${finding.id}/ruling`, { decision, version: finding.version, ...more });
    const [entry, version] = [ruled.rulings.at(-1).id, ruled.version];
    const undo = () => (ruled.deal ? call("POST", `deals/${ruled.deal}/undo`, { entry, version }) : call("POST", `findings/${ruled.id}/ruling`, { decision: "reopened", version }));
    toast(`${finding.title}: ${t(`ruling.${decision}`)}`, version !== finding.version && (() => undo().then(() => toast(t("entry.undone")))));
  }
  const addItsNote = () => askForNote(({ note }) =>
    (finding.deal ? call("POST", `deals/${finding.deal}/notes`, { note, version: finding.version, finding: finding.id }) : rule(finding.decision, { note })));
  const penalise = () => askForPenalty(finding, (more) => rule("confirmed", more));
  const correct = async () => offerCorrections(await get(`deals/${finding.deal}`));
  const { missing, extra } = finding.case === "set-check" ? finding.facts : {};
  const about = [
    finding.game && finding.hand && t("deal.hand", { game: finding.game, hand: finding.hand }),
    finding.player,
    finding.deal && (inList ? when(finding.started_at) : minutes(finding.time_s)),
    finding.raised_by !== null ? t("finding.raised-by", { by: finding.raised_by }) : finding.audience === "referee" && t("finding.referee-only"),
  ];
  const settled = finding.conflict.length > 0 ? t("finding.conflict") : finding.withdrawn ? t("finding.withdrawn") : finding.resolved ? t("finding.mended") : finding.decision && t(`ruling.${finding.decision}`);
  return h("article", { class: `card column finding ${finding.severity} ${finding.open ? "open" : ""}` },
    h("div", {},
      h("div", { class: "row spread" }, h("h2", {}, finding.title), settled && chip("", settled)),
      h("p", { class: "soft" }, about.filter(Boolean).join(" · "))),
    h("p", { class: "message" }, finding.message),
    missing?.length > 0 && h("p", {}, t("set.missing", { faces: faceNames(missing) })),
    extra?.length > 0 && h("p", {}, t("set.extra", { faces: faceNames(extra) })),
    finding.photograph && inList && photograph(finding.deal),
    finding.deal && !finding.photograph && h("div", { class: "pair stills" }, still(finding, "before"), still(finding, "after")),
    !finding.withdrawn && !finding.resolved && finding.remedy && h("p", { class: "remedy" }, h("strong", {}, finding.stage_now ?? t("finding.remedy")), finding.remedy),
    finding.cited && h("p", { class: "soft", lang: "en" }, finding.cited),
    finding.conflict.length > 0 && h("p", { class: "caution" }, t("finding.conflict-why")),
    [...finding.rulings, ...finding.notes].map((entry) => entryLine(entry, entry.message !== finding.message && entry.message)),
    finding.open && penaltyHistory(finding.history, finding.seat),
    finding.open && h("div", { class: "even" },
      button(t("confirm"), () => rule("confirmed"), { class: "primary" }),
      button(t("dismiss"), () => rule("dismissed")),
      finding.deal && button(t("penalty.give"), penalise),
      finding.deal && finding.raised_by === null && button(t("misread"), correct)),
    finding.decision && h("div", { class: "even" },
      button(t("note.add"), addItsNote),
      finding.deal && finding.decision === "confirmed" && button(t("penalty.give"), penalise),
      button(t("reopen"), () => rule("reopened"))),
    inList && finding.deal && h("a", { href: `#deal/${finding.deal}` }, t("finding.whole-deal")));
}

export function photograph(deal) {
  const src = `/api/v1/deals/${deal}/photograph.jpg`;
  const link = h("a", { class: "photograph", href: src, target: "_blank" },
    h("img", { src, alt: t("deal.counted"), onerror: () => link.replaceWith(h("p", { class: "card soft" }, t("finding.no-picture"))) }));
  return link;
}

/** A new finding's stills are saved a moment after it, later at a busy table, so a missing one is asked for again. */
function still(finding, moment) {
  const src = `/api/v1/findings/${finding.id}/${moment}.jpg`;
  let tries = 0;
  function onerror() {
    const pause = RETRY_S[tries++];
    if (pause) setTimeout(() => figure.isConnected && (image.src = `${src}?try=${tries}`), 1000 * pause);
    // Once it is off the page, a lazy picture would never load.
    image.loading = "eager";
    link.classList.add("awaited");
    if (tries === 4) link.replaceWith(absent);
  }
  function onload() {
    link.classList.remove("awaited");
    absent.replaceWith(link);
  }
  const absent = h("p", { class: "absent soft" }, t("finding.no-picture"));
  const image = h("img", { src, alt: t(`finding.${moment}-alt`), loading: "lazy", onerror, onload });
  const link = h("a", { href: src, target: "_blank" }, image);
  const figure = h("figure", {}, link, h("figcaption", { class: "soft" }, t(`finding.${moment}`)));
  return figure;
}

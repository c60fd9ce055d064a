// Findings as cards, and the list of those that wait for a ruling.

import { h, minutes, show, showEach } from "../dom.js";
import { faceNames, t } from "../words.js";
import { call, get } from "./api.js";
import { ask, button, chip, empty, field, page, toast, when } from "./controls.js";
import { offerCorrections } from "./corrections.js";

const RETRY_S = [1, 1, 1, 2, 5, 10, 20, 30];

export function findingsView(draw = (finding) => findingCard(finding, true)) {
  const [list, none] = [h("div", { class: "column" }), h("div")];
  return {
    node: page(t("findings.title"), list, none),
    refresh(_, findings) {
      showEach(list, findings, draw);
      show(none, findings.length === 0, (quiet) => quiet && empty("list", t("findings.none")));
    },
  };
}

export function findingCard(finding, inList) {
  async function rule(decision, note = "") {
    await call("POST", `findings/${finding.id}/ruling`, { decision, note });
    toast(`${finding.title}: ${t(`ruling.${decision}`)}`);
  }
  const addNote = () => ask(t("note.add"), field(t("note"), { name: "note", maxlength: 1000, required: true }), t("save"), ({ note }) => rule(finding.decision, note));
  const correct = async () => offerCorrections(await get(`deals/${finding.deal}`));
  const { missing, extra } = finding.case === "set-check" ? finding.facts : {};
  const about = [
    finding.hand && t("deal.hand", { game: finding.game, hand: finding.hand }),
    finding.player,
    finding.deal && (inList ? when(finding.started_at) : minutes(finding.time_s)),
    finding.audience === "referee" && t("finding.referee-only"),
  ];
  const settled = finding.withdrawn ? t("finding.withdrawn") : finding.resolved ? t("finding.mended") : finding.decision && t(`ruling.${finding.decision}`);
  return h("article", { class: `card column finding ${finding.severity} ${finding.open ? "open" : ""}` },
    h("div", {},
      h("div", { class: "row spread" }, h("h2", {}, finding.title), settled && chip("", settled)),
      h("p", { class: "soft" }, about.filter(Boolean).join(" · "))),
    h("p", { class: "message" }, finding.message),
    missing?.length > 0 && h("p", {}, t("set.missing", { faces: faceNames(missing) })),
    extra?.length > 0 && h("p", {}, t("set.extra", { faces: faceNames(extra) })),
    finding.photograph && inList && photograph(finding.deal),
    finding.deal && !finding.photograph && h("div", { class: "pair stills" }, still(finding, "before"), still(finding, "after")),
    !finding.withdrawn && !finding.resolved && h("p", { class: "remedy" }, h("strong", {}, finding.stage_now ?? t("finding.remedy")), finding.remedy),
    finding.cited && h("p", { class: "soft", lang: "en" }, finding.cited),
    finding.rulings.map((ruling) => h("p", { class: "soft" }, [t(`ruling.${ruling.decision}`), ruling.by, when(ruling.at), ruling.note].filter(Boolean).join(" · "))),
    finding.open && h("div", { class: "even" },
      button(t("confirm"), () => rule("confirmed"), { class: "primary" }),
      button(t("dismiss"), () => rule("dismissed")),
      finding.deal && button(t("misread"), correct)),
    finding.decision && h("div", { class: "even" }, button(t("note.add"), addNote), button(t("reopen"), () => rule("reopened"))),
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

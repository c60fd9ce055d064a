// Findings as cards, and the list of those that wait for a ruling.

import { h, minutes, show, showEach } from "../dom.js";
import { _ } from "../gettext.js";
import { rulingName, tableName } from "../terms.js";
import { call, get } from "./api.js";
import { button, card, chip, empty, page, toast, when } from "./controls.js";
import { offerCorrections } from "./corrections.js";
import { askForNote, askForPenalty, entryLine, penaltyHistory } from "./entries.js";
import { differences } from "./set.js";

const troubleTitle = (id, values) => ({
  unverified: _("The last {count} deals were unverified", values),
  slow: _("Cannot keep up: about {count}% of frames are dropped", values),
  hot: _("Cannot keep up: about {count}% of frames are dropped", values),
  reviewing: _("Cannot keep up: about {count}% of frames are dropped", values),
  edits: _("A correction is not applied"),
  outdated: _("It runs an earlier wallwatch"),
})[id];

const troubleAdvice = (id) => ({
  unverified: _("Check the camera's view."),
  slow: _("Its processor is too slow for this camera, or is busy with something else. Run wallwatch doctor there."),
  hot: _("Its processor is at 80 °C or more, and slows itself down. Give it air or a fan."),
  reviewing: _("It is also checking an uploaded recording. Delete that, or check it on a laptop."),
  edits: _("It conflicts with another referee's, or with what the camera saw later. Undo it, or the other."),
  outdated: _("Upgrade it. Until then, rulings made here wait, and its clips and set checks are only on its own page."),
})[id];

const MOST_SETTLED = 5;
const ruledHere = new Set();
const RETRY_S = [1, 1, 1, 2, 5, 10, 20, 30];

export function findingsView(draw = (finding) => findingCard(finding, true)) {
  const [list, unwell, none] = [h("div", { class: "column" }), h("div", { class: "column" }), h("div")];
  const settled = settledList();
  return {
    node: page(_("Open findings"), list, unwell, none, settled.node, h("p", { class: "soft" }, _("Keep this page open: a locked phone gets no alerts."))),
    refresh(_status, { findings, troubles }) {
      showEach(list, findings, draw);
      showEach(unwell, troubles, troubleCard);
      show(none, findings.length + troubles.length === 0, (quiet) => quiet && empty("list", _("Nothing waits for a ruling.")));
      return settled.follow(findings);
    },
  };
}

const standing = ({ conflict, withdrawn, resolved, decision }) =>
  (conflict.length > 0 ? _("Rulings conflict") : withdrawn ? _("Withdrawn") : resolved ? _("Mended") : decision && rulingName(decision));

/** Says what became of the findings that have left the list through no tap on this page. */
export function settledList() {
  const node = h("div", { role: "status" });
  let [before, lines] = [[], []];
  async function fate(was) {
    const deal = was.deal && (await get(`deals/${was.deal}`).catch(() => null));
    const now = deal && [...deal.findings, ...deal.withdrawn].find(({ id }) => id === was.id);
    const what = now ? [standing(now), now.decision && now.rulings.at(-1).by] : [];
    return now?.open ? [] : { deal: now && was.deal, text: [tableName(was.table_name), was.title, ...what].filter(Boolean).join(" · ") };
  }
  async function follow(findings) {
    const gone = before.filter(({ id }) => !findings.some((each) => each.id === id) && !ruledHere.delete(id));
    before = findings;
    lines = [...(await Promise.all(gone.slice(0, MOST_SETTLED).map(fate))).flat(), ...lines].slice(0, MOST_SETTLED);
    show(node, lines, () => lines.length > 0 &&
      card(_("No longer waiting"), lines.map(({ deal, text }) => h(deal ? "a" : "p", { href: deal && `#deal/${deal}` }, text))));
  }
  return { node, follow };
}

export const troubleCard = (trouble) => h("article", { class: "card column finding open notice" },
  h("h2", {}, trouble.table_name && `${tableName(trouble.table_name)} · `, troubleTitle(trouble.kind, trouble)),
  h("p", {}, trouble.cause ? `${trouble.cause} ${trouble.advice}` : troubleAdvice(trouble.kind)),
  trouble.deal && h("a", { href: `#deal/${trouble.deal}` }, _("See the whole deal")));

export function findingCard(finding, inList) {
  async function rule(decision, more) {
    ruledHere.add(finding.id);
    const ruled = await call("POST", `findings/${finding.id}/ruling`, { decision, version: finding.version, ...more }).catch((error) => {
      ruledHere.delete(finding.id);
      throw error;
    });
    const [entry, version] = [ruled.rulings.at(-1).id, ruled.version];
    const undo = () => (ruled.deal ? call("POST", `deals/${ruled.deal}/undo`, { entry, version }) : call("POST", `findings/${ruled.id}/ruling`, { decision: "reopened", version }));
    toast(`${finding.title}: ${rulingName(decision)}`, version !== finding.version && (() => undo().then(() => toast(_("Undone")))));
  }
  const addItsNote = () => askForNote(({ note }) =>
    (finding.deal ? call("POST", `deals/${finding.deal}/notes`, { note, version: finding.version, finding: finding.id }) : rule(finding.decision, { note })));
  const penalise = () => askForPenalty(finding, (more) => rule("confirmed", more));
  const correct = async () => offerCorrections(await get(`deals/${finding.deal}`));
  const about = [
    finding.game && finding.hand && _("Game {game}, hand {hand}", { game: finding.game, hand: finding.hand }),
    finding.player,
    finding.deal && (inList ? when(finding.started_at) : minutes(finding.time_s - finding.origin_s)),
    finding.raised_by !== null ? _("Raised by {by}, not by the camera", { by: finding.raised_by }) : finding.audience === "referee" && _("Not shown at the table"),
  ];
  const settled = standing(finding);
  return h("article", { class: `card column finding ${finding.severity} ${finding.open ? "open" : ""}` },
    h("div", {},
      h("div", { class: "row spread" }, h("h2", {}, finding.title), settled && chip("", settled)),
      h("p", { class: "soft" }, about.filter(Boolean).join(" · "))),
    h("p", { class: "message" }, finding.message),
    finding.case === "set-check" && differences(finding.facts),
    finding.photograph && inList && photograph(finding.deal),
    finding.deal && !finding.photograph && h("div", { class: "pair stills" }, still(finding, "before"), still(finding, "after")),
    !finding.withdrawn && !finding.resolved && finding.remedy && h("p", { class: "remedy" }, h("strong", {}, finding.stage_now ?? _("Remedy")), finding.remedy),
    finding.cited && h("p", { class: "soft" }, finding.cited),
    finding.conflict.length > 0 && h("p", { class: "caution" }, _("Two referees ruled differently, and neither had seen the other's ruling. The next ruling settles it.")),
    [...finding.rulings, ...finding.notes].map((entry) => entryLine(entry, entry.message !== finding.message && entry.message)),
    finding.open && penaltyHistory(finding.history, finding.seat),
    finding.open && h("div", { class: "even" },
      button(_("Confirm"), () => rule("confirmed"), { class: "primary" }),
      button(_("Dismiss"), () => rule("dismissed")),
      finding.deal && button(_("Penalty…"), penalise),
      finding.deal && finding.raised_by === null && button(_("Misread"), correct)),
    finding.decision && h("div", { class: "even" },
      button(_("Add a note"), addItsNote),
      finding.deal && finding.decision === "confirmed" && button(_("Penalty…"), penalise),
      button(_("Reopen"), () => rule("reopened"))),
    inList && finding.deal && h("a", { href: `#deal/${finding.deal}` }, _("See the whole deal")));
}

export function photograph(deal) {
  const src = `/api/v1/deals/${deal}/photograph.jpg`;
  const link = h("a", { class: "photograph", href: src, target: "_blank" },
    h("img", { src, alt: _("The photograph, with a dot on each stack and each wall's count"), onerror: () => link.replaceWith(h("p", { class: "card soft" }, _("No picture"))) }));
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
  const absent = h("p", { class: "absent soft" }, _("No picture"));
  const image = h("img", { src, alt: moment === "before" ? _("The table just before it happened") : _("The table just after it happened"), loading: "lazy", onerror, onload });
  const link = h("a", { href: src, target: "_blank" }, image);
  const figure = h("figure", {}, link, h("figcaption", { class: "soft" }, moment === "before" ? _("Before") : _("After")));
  return figure;
}

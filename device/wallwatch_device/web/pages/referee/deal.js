// One deal: its video beside its timeline, its findings, and everything that referees did to it.

import { drawn, h, minutes, show, showEach } from "../dom.js";
import { _ } from "../gettext.js";
import { rulesetName } from "../terms.js";
import { showScene } from "../walls.js";
import { call, get } from "./api.js";
import { ask, button, card, check, chip, complain, download, empty, when } from "./controls.js";
import { addEvent, canCorrect, correctEast, correctEvent } from "./corrections.js";
import { dealChips, dealTitle, turnsChecked } from "./deals.js";
import { addNote, checkByEye, historyCard, raiseFinding } from "./entries.js";
import { describe, originOf } from "./events.js";
import { findingCard, photograph } from "./findings.js";

const editName = (id) => ({ add: _("Added"), change: _("Corrected") })[id];

const SLACK_S = 1.5;

export const dealView = (id) => oneDeal(id, false);
export const dealInHall = (id) => oneDeal(id, true);

function oneDeal(id, inHall) {
  const title = h("h1", { tabindex: -1 }, _("Deals"));
  const [head, film, findings, history, tools] = Array.from({ length: 5 }, () => h("div", { class: "column" }));
  film.classList.add("film");
  findings.classList.add("findings");
  const [map, timeline] = [h("div", { class: "map" }), h("ol", { class: "timeline" })];
  const unfilmed = h("p", { class: "unfilmed", hidden: true }, _("This moment is not in the recording."));
  let deal, chosen, sought;

  const hasFinding = (event) => deal.findings.some((finding) => finding.time_s === event.t);
  const editAt = (index) => deal.entries.find((entry) => entry.id === deal.edited[index])?.kind;

  function drawMoment() {
    const index = Math.min(chosen ?? Infinity, deal.events.length - 1);
    const event = deal.events[index];
    show(map, deal.drawing, drawn);
    showScene(map, index);
    timeline.querySelectorAll(".moment").forEach((moment, n) => (moment.ariaCurrent = n === index ? "step" : null));
    const [video, at] = [film.querySelector("video"), event?.t - originOf(deal)];
    unfilmed.hidden = !(video?.paused && sought !== null && (at < -SLACK_S || at > video.duration + SLACK_S));
  }

  function goTo(index) {
    chosen = index;
    const video = film.querySelector("video");
    if (video) {
      video.pause();
      video.currentTime = Math.max(0, deal.events[index].t - originOf(deal));
      sought = video.currentTime;
    }
    drawMoment();
  }

  function followVideo({ target: video }) {
    // The video goes where the timeline sends it. Only a move of its own moves the timeline.
    if (video.paused && (sought === undefined || Math.abs(video.currentTime - (sought ?? -1)) < 0.01)) return;
    sought = null;
    chosen = Math.max(0, deal.events.findLastIndex((event) => event.t <= video.currentTime + originOf(deal)));
    drawMoment();
    timeline.scrollTop = (timeline.children[chosen]?.offsetTop ?? 0) - timeline.clientHeight / 2;
  }

  function drawVideo([start, size, cut]) {
    if (deal.photograph) return photograph(id);
    if (start == null) return h("p", { class: "card soft" }, _("This deal has no recording."));
    const at = Math.max(0, deal.events[chosen ?? 0]?.t - start) || 0;
    // The clip changes until the deal is done, and a player reads its length only once.
    const src = `/api/v1/deals/${id}/clip.mp4?size=${size}#t=${at}`;
    function onloadedmetadata({ target: video }) {
      sought = Math.min(video.currentTime || at, video.duration);
      drawMoment();
    }
    sought = undefined;
    return [
      h("div", { class: "framed" }, h("video", { src, onloadedmetadata, controls: true, playsinline: true, muted: true, preload: "metadata", "aria-label": _("The deal's recording"), ontimeupdate: followVideo }), unfilmed),
      cut && h("p", { class: "error" }, _("This clip is cut short: recording stopped before the deal was over.")),
    ];
  }

  const eventRow = ({ event, index, faulty, time, edit }) => h("li", {},
    button([h("span", { class: "when" }, minutes(time)), h("span", {}, faulty && "× ", describe(event)), edit && chip("", editName(edit))], () => goTo(index), { harmless: true, class: `moment ${faulty ? "faulty" : ""}` }),
    canCorrect(event) && button(_("Change"), () => correctEvent(deal, index), { class: "change", "aria-label": `${_("Change")}: ${describe(event)}` }));

  const view = {
    tab: "deals",
    node: h("div", { class: "column" }, title, head,
      h("div", { class: "deal" },
        h("div", { class: "column" }, film, findings),
        h("div", { class: "column" }, card(_("What happened"), map, timeline), history, tools))),
    async refresh() {
      try {
        deal = await get(`deals/${id}?drawing=true`);
      } catch (error) {
        if (error.status !== 404) throw error;
        return view.node.replaceChildren(title, empty("question", error.message), h("a", { class: "button", href: "#deals" }, _("Deals")));
      }
      const first = deal.events.findIndex(hasFinding);
      chosen ??= first >= 0 ? first : undefined;
      view.tab = deal.review ? "review" : "deals";
      title.textContent = dealTitle(deal, inHall);
      show(head, [dealChips(deal), deal.doubts, deal.ruleset, deal.play], () => drawHead(deal));
      show(film, [deal.recording?.clip_start_s, (deal.finished || deal.stage === "play") && deal.recording?.size, deal.recording?.cut, deal.photograph && Boolean(deal.recording)], drawVideo);
      showEach(findings, [...deal.findings, ...deal.withdrawn].map((finding) => ({ ...finding, history: deal.history, origin_s: originOf(deal) })), (finding) => findingCard(finding, false));
      showEach(timeline, deal.events.map((event, index) => ({ event, index, faulty: hasFinding(event), time: event.t - originOf(deal), edit: editAt(index) })), eventRow);
      show(history, [deal.entries, deal.original?.verdict], () => historyCard(deal));
      show(tools, [deal.recording, deal.outcome], () => drawTools(() => deal, () => chosen));
      drawMoment();
    },
  };
  return view;
}

const drawHead = (deal) => [
  h("div", { class: "row" }, dealChips(deal).map((marks) => chip(...marks)), h("span", { class: "soft" }, `${when(deal.started_at)} · ${rulesetName(deal.ruleset)}`)),
  turnsChecked(deal) && h("p", { class: "soft" }, turnsChecked(deal)),
  deal.finished && deal.doubts.map(({ reason, advice }) => h("p", { class: "card" }, h("strong", {}, reason), " ", advice)),
];

function drawTools(current, chosen) {
  const { id, recording, outcome } = current();
  async function keep({ target }) {
    try {
      await call("PUT", `deals/${id}/keep`, { keep: target.checked });
    } catch (error) {
      target.checked = recording.keep;
      complain(error);
    }
  }
  const remove = () => ask(_("Delete the recording"), h("p", {}, _("The clip and its stills are deleted for good. The findings and rulings stay.")), _("Delete"), () => call("DELETE", `deals/${id}/recording`));
  return h("div", { class: "card column" },
    h("div", { class: "even" },
      button(_("Add a missed event"), () => addEvent(current(), chosen())),
      button(_("Who is East"), () => correctEast(current())),
      button(_("Raise a finding"), () => raiseFinding(current(), current().events[chosen()]?.t)),
      button(_("Note on the deal"), () => addNote(current())),
      outcome === "unverified" && button(_("Mark as checked by eye"), () => checkByEye(current()))),
    recording && check(_("Keep this recording"), { checked: recording.keep, onchange: keep }),
    download(_("Export as a test case"), `deals/${id}/case.zip`),
    h("p", { class: "soft" }, _("For a misjudged deal: the clip, the events and your corrections, with no names. It is saved on this device and sent nowhere.")),
    recording && button(_("Delete the recording"), remove, { class: "danger" }));
}

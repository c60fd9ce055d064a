// Recordings and photographs: uploading them, following their review, and opening their deals.

import { h, minutes, show, showEach } from "../dom.js";
import { _, ngettext } from "../gettext.js";
import { reviewState } from "../terms.js";
import { call, get, upload, whileStaying } from "./api.js";
import { ask, button, card, check, download, field, page, when } from "./controls.js";
import { archiveLink, dealLink, summary } from "./deals.js";
import { askForSeating } from "./seating.js";

const STILLS = [1, 2, 3];
const [QUEUE_MS, REREAD_MS] = [2000, 5000];
const isPending = ({ state }) => state === "waiting" || state === "running";
const isRecording = ({ name, type }) => !name.startsWith(".") && (type.startsWith("video/") || /\.(mkv|m2?ts|ts|avi|mxf)$/i.test(name));
const nameOf = (file) => file.webkitRelativePath || file.name;
const inNameOrder = (a, b) => nameOf(a).localeCompare(nameOf(b), undefined, { numeric: true });

export function reviewView() {
  const [day, list] = [h("div"), h("div", { class: "column" })];
  const [limit, problems] = [h("p", { class: "soft" }), h("div", { class: "error", role: "alert" })];
  const sent = h("progress", { hidden: true, "aria-label": _("Uploading") });
  const mirror = check(_("It is mirrored, as from a selfie camera"));
  const finished = new Map();
  let [mostMb, deals, readAt] = [Infinity, [], 0];
  const limitText = () => _("A recording may be up to {mb} MB.", { mb: mostMb });

  async function send({ target: input }) {
    const files = [...input.files].filter((file) => !input.webkitdirectory || isRecording(file)).sort(inNameOrder);
    problems.replaceChildren(...(input.webkitdirectory && files.length === 0 ? [_("There is no video in this folder.")] : []));
    [sent.value, sent.hidden, input.disabled] = [0, false, true];
    for (const [n, file] of files.entries()) {
      try {
        if (file.size > mostMb * 1e6) throw new Error(limitText());
        if (n > 0) await whileStaying(roomInQueue());
        const query = new URLSearchParams({ name: nameOf(file).slice(-200), mirror: mirror.control.checked });
        await upload("POST", `reviews?${query}`, file, (share) => (sent.value = (n + share) / files.length));
      } catch (error) {
        const cause = _("Not done: {cause}", { cause: error.message });
        problems.append(h("p", {}, `${file.name} · ${cause}`));
        if (!problems.isConnected) ask(file.name, h("p", { class: "error" }, cause));
      }
    }
    [sent.hidden, input.disabled, input.value] = [true, false, ""];
  }

  async function dealsOf(review) {
    if (review.state === "waiting" || finished.has(review.id)) return finished.get(review.id) ?? [];
    let [found, before] = [[], ""];
    while (before !== null) {
      const answer = await get(`deals?review=${review.id}&before=${before}`);
      [found, before] = [[...answer.deals.map((deal) => listed(deal, review)), ...found], answer.before];
    }
    if (!isPending(review)) finished.set(review.id, found);
    return found;
  }

  async function refresh() {
    const { reviews, most_mb } = await get("reviews");
    mostMb = most_mb;
    limit.textContent = limitText();
    // Another phone may have ruled. While a review runs, its progress brings too many changes to reread at each.
    if (!reviews.some(isPending) || Date.now() - readAt > REREAD_MS) {
      finished.clear();
      readAt = Date.now();
    }
    const detailed = [];
    for (const review of reviews.reverse()) detailed.push({ ...review, deals: await dealsOf(review) });
    deals = detailed.flatMap((review) => review.deals).filter((deal) => !deal.photograph);
    const seat = () => askForSeating(deals, () => (finished.clear(), refresh()));
    show(day, [deals.length, deals.filter((deal) => deal.waits).length], ([count, waiting]) => count > 0 && dayCard(count, waiting, seat));
    // Progress is drawn apart from its card, so that the card's buttons stay under the finger.
    showEach(list, detailed.map((review) => ({ ...review, done_s: null, length_s: null })), reviewCard);
    detailed.forEach((review, n) => show(list.children[n].querySelector(".progress"), [review.done_s, review.state], () => progress(review)));
  }

  return {
    node: page(_("Review a recording or a photograph"),
      card(_("Upload"), mirror,
        field(_("A video of the table from above, or a photograph of the built walls"), { type: "file", multiple: true, accept: "video/*,image/*,.mkv,.ts,.mts,.avi", onchange: send }),
        field(_("Or a folder of videos"), { type: "file", webkitdirectory: true, onchange: send }),
        sent, problems, limit),
      day, list),
    refresh,
  };
}

/** The service holds only a few uploads at a time, and the rest of a folder is lost if this page is closed. */
async function roomInQueue() {
  for (;;) {
    const answer = await get("reviews").catch(() => null);
    if (!answer || answer.reviews.filter(isPending).length < answer.most_waiting) break;
    await new Promise((resolve) => setTimeout(resolve, QUEUE_MS));
  }
}

function listed(deal, review) {
  const { detail, ...shown } = summary({ ...deal, game: null });
  const place = deal.game && _("Game {game}, hand {hand}", deal);
  return {
    ...shown,
    detail: [place, deal.players.E && `${_("East")}: ${deal.players.E}`, detail].filter(Boolean).join(" · "),
    label: `${review.name} · ${minutes(deal.start_s)}`,
    review: review.id,
    game: deal.game,
    photograph: deal.photograph,
    waits: deal.findings.some((finding) => finding.open),
    doubts: deal.outcome === "unverified" && !deal.photograph && deal.recording ? deal.doubts.map((doubt) => doubt.reason) : null,
  };
}

const exportLinks = (query) => [download(_("Save the report"), "reviews/report.html", query), download(_("Export {kind}", { kind: "CSV" }), "reviews/export.csv", query)];

const dayCard = (count, waiting, seat) => card(_("All recordings"),
  h("p", {}, ngettext("{count} deal.", "{count} deals.", { count }), " ", _("Waiting for a ruling: {number}.", { number: waiting })),
  h("div", { class: "even" }, button(_("Seat a game"), seat), exportLinks("")));

const progress = ({ state, done_s, length_s }) => state === "running" && [
  h("progress", { value: length_s && done_s, max: length_s, "aria-label": _("Being checked") }),
  length_s && h("p", { class: "soft" }, `${minutes(done_s)} / ${minutes(length_s)}`),
];

function stills({ id, doubts }) {
  const still = (number) => {
    const src = `/api/v1/reviews/still.jpg?deal=${id}&number=${number}`;
    return h("a", { href: src, target: "_blank" }, h("img", { src, alt: _("Still {number} of this deal", { number }), loading: "lazy", onerror: ({ target }) => target.parentNode.remove() }));
  };
  return [h("p", { class: "soft" }, doubts.join(" ")), h("div", { class: "stills three" }, STILLS.map(still))];
}

function reviewCard({ id, name, at, by, state, messages, deals }) {
  const remove = () => ask(_("Delete"), h("p", {}, _("Delete {name}, with its deals and rulings?", { name })), _("Delete"), () => call("DELETE", `reviews/${id}`));
  return card(name,
    h("p", { class: "soft" }, [reviewState(state), by, when(at)].filter(Boolean).join(" · ")),
    h("div", { class: "progress" }),
    messages.map((message) => h("p", { class: state === "failed" ? "error" : "soft" }, message)),
    state === "done" && deals.length === 0 && h("p", {}, _("No deal was found in it.")),
    deals.map((deal) => [dealLink(deal), deal.doubts && stills(deal)]),
    deals.length > 0 && h("div", { class: "even" }, exportLinks(`review=${id}`), download(_("Export {kind}", { kind: "JSON" }), "export.json", `review=${id}`), archiveLink(`review=${id}`)),
    button(_("Delete"), remove, { class: "danger" }));
}

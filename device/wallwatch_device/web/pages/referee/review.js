// Uploading a recording or a photograph, following its review, and opening its deals.

import { h, minutes, show, showEach } from "../dom.js";
import { _ } from "../gettext.js";
import { reviewState } from "../terms.js";
import { call, get, upload } from "./api.js";
import { ask, button, card, check, field, page, when } from "./controls.js";
import { dealLink, exportLinks, summary } from "./deals.js";

export function reviewView() {
  const list = h("div", { class: "column" });
  const [limit, problem] = [h("p", { class: "soft" }), h("p", { class: "error", role: "alert" })];
  const sent = h("progress", { hidden: true, "aria-label": _("Uploading") });
  const mirror = check(_("It is mirrored, as from a selfie camera"));
  const finished = new Map();
  let mostMb = Infinity;

  async function send({ target: input }) {
    const [file] = input.files;
    if (!file) return;
    problem.textContent = "";
    [sent.value, sent.hidden, input.disabled] = [0, false, true];
    try {
      if (file.size > mostMb * 1e6) throw new Error(_("A recording may be up to {mb} MB.", { mb: mostMb }));
      const query = new URLSearchParams({ name: file.name.slice(-200), mirror: mirror.control.checked });
      await upload("POST", `reviews?${query}`, file, (share) => (sent.value = share));
    } catch (error) {
      problem.textContent = _("Not done: {cause}", { cause: error.message });
      if (!problem.isConnected) ask(file.name, h("p", { class: "error" }, problem.textContent));
    }
    [sent.hidden, input.disabled, input.value] = [true, false, ""];
  }

  async function withDeals(review) {
    let [deals, before] = [finished.get(review.id) ?? [], finished.has(review.id) ? null : ""];
    while (before !== null) {
      const answer = await get(`deals?review=${review.id}&before=${before}`);
      [deals, before] = [[...answer.deals.map(summary), ...deals], answer.before];
    }
    if (!["waiting", "running"].includes(review.state)) finished.set(review.id, deals);
    return { ...review, deals };
  }

  return {
    node: page(_("Review a recording or a photograph"),
      card(_("Upload"), mirror, field(_("A video of the table from above, or a photograph of the built walls"), { type: "file", accept: "video/*,image/*,.mkv,.ts,.mts,.avi", onchange: send }), sent, problem, limit),
      list),
    async refresh() {
      const { reviews, most_mb } = await get("reviews");
      mostMb = most_mb;
      limit.textContent = _("A recording may be up to {mb} MB.", { mb: mostMb });
      const detailed = await Promise.all(reviews.map(withDeals));
      // Progress is drawn apart from its card, so that the card's buttons stay under the finger.
      showEach(list, detailed.map((review) => ({ ...review, done_s: null, length_s: null })), reviewCard);
      detailed.forEach((review, n) => show(list.children[n].querySelector(".progress"), [review.done_s, review.state], () => progress(review)));
    },
  };
}

const progress = ({ state, done_s, length_s }) => state === "running" && [
  h("progress", { value: length_s && done_s, max: length_s, "aria-label": _("Being checked") }),
  length_s && h("p", { class: "soft" }, `${minutes(done_s)} / ${minutes(length_s)}`),
];

function reviewCard({ id, name, at, by, state, messages, deals }) {
  const remove = () => ask(_("Delete"), h("p", {}, _("Delete {name}, with its deals and rulings?", { name })), _("Delete"), () => call("DELETE", `reviews/${id}`));
  return card(name,
    h("p", { class: "soft" }, [reviewState(state), by, when(at)].join(" · ")),
    h("div", { class: "progress" }),
    messages.map((message) => h("p", { class: state === "failed" ? "error" : "soft", lang: "en" }, message)),
    state === "done" && deals.length === 0 && h("p", {}, _("No deal was found in it.")),
    deals.map(dealLink),
    deals.length > 0 && exportLinks(`review=${id}`),
    button(_("Delete"), remove, { class: "danger" }));
}

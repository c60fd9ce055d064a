// The hall's one queue. A referee claims a finding, so that two do not run to it.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { call } from "../referee/api.js";
import { button, chip } from "../referee/controls.js";
import { findingCard, findingsView } from "../referee/findings.js";
import { tableName } from "../terms.js";

export function queueView() {
  const [view, more] = [findingsView(claimableCard), h("div")];
  view.node.append(more);
  view.node.classList.add("queue");
  return {
    node: view.node,
    refresh(status, queue) {
      show(more, queue.waiting - queue.findings.length, (count) => count > 0 && h("p", { class: "soft" }, _("Less urgent ones, not shown: {count}", { count })));
      return view.refresh(status, queue);
    },
  };
}

export function claimableCard(finding) {
  const { id, claim } = finding;
  const card = findingCard(finding, true);
  card.classList.toggle("taken", Boolean(claim && !claim.yours));
  card.prepend(h("div", { class: "row spread" },
    h("a", { class: "where", href: finding.table_name ? `#table/${finding.table}` : "#game" }, tableName(finding.table_name) || _("The hall")),
    claim && chip(claim.yours ? "good" : "", claim.yours ? _("Yours") : _("{by} is going", claim)),
    claim?.yours && button(_("Give up"), () => call("DELETE", `findings/${id}/claim`)),
    !claim && button(_("I will go"), () => call("PUT", `findings/${id}/claim`))));
  return card;
}

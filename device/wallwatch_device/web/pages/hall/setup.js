// The code that tables join with, and the settings that reach them all.

import { h, show } from "../dom.js";
import { call, get, upload } from "../referee/api.js";
import { ask, button, card, field, page } from "../referee/controls.js";
import { eventGroup } from "../referee/event.js";
import { phones } from "../referee/phones.js";
import { displayChoices, flag, group, nameField, number, pageLanguage, rulesGroups } from "../referee/settings.js";
import { t } from "../words.js";

export function joinCard() {
  const body = h("div", { class: "column" });
  const renew = () => ask(t("hall.new-code"), h("p", {}, t("hall.new-code-sure")), t("hall.new-code"), () => call("POST", "code").then(refresh));
  const refresh = async () => show(body, await get("code"), ({ code, address }) => [h("p", {}, t("hall.join-how", { address })), h("p", { class: "code" }, code)]);
  return { node: card(t("hall.add-table"), body, button(t("hall.new-code"), renew)), refresh };
}

function archiveGroup() {
  const sent = h("progress", { hidden: true, "aria-label": t("review.uploading") });
  async function onchange({ target: input }) {
    const [file] = input.files;
    if (!file) return;
    [sent.value, sent.hidden, input.disabled] = [0, false, true];
    const told = await upload("PUT", "archive.zip", file, (share) => (sent.value = share)).then(() => t("archive.loaded"), (error) => t("failed", { cause: error.message }));
    [sent.hidden, input.disabled, input.value] = [true, false, ""];
    ask(file.name, h("p", {}, told));
  }
  return group("archive", h("p", { class: "soft" }, t("archive.how")), field(t("archive.load"), { type: "file", accept: ".zip", onchange }), sent);
}

export function setupView(_, { settings }) {
  const [joining, rules, paired] = [joinCard(), rulesGroups(settings), phones()];
  return {
    node: page(t("tab.setup"),
      h("div", { class: "card column" }, pageLanguage(), nameField(t("hall.title"), settings)),
      joining.node,
      h("p", { class: "soft" }, t("hall.settings-reach")),
      group("display", displayChoices(settings)),
      rules.nodes,
      group("recording", flag(settings, "recording"), number(settings, "retention_days", 1)),
      group("phones", paired.node),
      archiveGroup(),
      eventGroup(t("occasion.in-hall"))),
    refresh: () => Promise.all([joining, rules, paired].map((part) => part.refresh())),
  };
}

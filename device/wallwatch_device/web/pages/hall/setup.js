// The code that tables join with, and the settings that reach them all.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { call, get, upload } from "../referee/api.js";
import { ask, button, card, field, page } from "../referee/controls.js";
import { eventGroup } from "../referee/event.js";
import { phones } from "../referee/phones.js";
import { displayChoices, flag, group, nameField, number, pageLanguage, rulesGroups } from "../referee/settings.js";

export function joinCard() {
  const body = h("div", { class: "column" });
  const renew = () => ask(_("New code"), h("p", {}, _("The old code stops working. Tables that have joined stay.")), _("New code"), () => call("POST", "code").then(refresh));
  const refresh = async () => show(body, await get("code"), ({ code, address }) => [h("p", {}, _("On the table's own page, open Setup, Hall, and type this code. The hall's address is {address}.", { address })), h("p", { class: "code" }, code)]);
  return { node: card(_("Adding a table"), body, button(_("New code"), renew)), refresh };
}

function archiveGroup() {
  const sent = h("progress", { hidden: true, "aria-label": _("Uploading") });
  async function onchange({ target: input }) {
    const [file] = input.files;
    if (!file) return;
    [sent.value, sent.hidden, input.disabled] = [0, false, true];
    const told = await upload("PUT", "archive.zip", file, (share) => (sent.value = share)).then(() => _("The event is loaded. Its deals are under Results."), (error) => _("Not done: {cause}", { cause: error.message }));
    [sent.hidden, input.disabled, input.value] = [true, false, ""];
    ask(file.name, h("p", {}, told));
  }
  return group(_("Archive"), h("p", { class: "soft" }, _("An archive is saved under Results. It can be loaded only into a hall with no deals and no tables.")), field(_("Load an event's archive"), { type: "file", accept: ".zip", onchange }), sent);
}

export function setupView(_argument, { settings }) {
  const [joining, rules, paired] = [joinCard(), rulesGroups(settings), phones()];
  return {
    node: page(_("Setup"),
      h("div", { class: "card column" }, pageLanguage(), nameField(_("The tournament's name"), settings)),
      joining.node,
      h("p", { class: "soft" }, _("The display, rules and recording settings below reach every table.")),
      group(_("Table display"), displayChoices(settings)),
      rules.nodes,
      group(_("Recording and privacy"), flag(settings, "recording"), number(settings, "retention_days", 1)),
      group(_("Paired phones"), paired.node),
      archiveGroup(),
      eventGroup(_("Save the archive first, under Results: afterwards the hall cannot get the tables' pictures. Every phone is signed out, this one too. The tables leave, and the code and seatings go. Deals and results are kept, apart from the next event's. What a silent table has not sent stays at that table. Each table keeps only its owner's phone."))),
    refresh: () => Promise.all([joining, rules, paired].map((part) => part.refresh())),
  };
}

// Joining this table to a hall.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { LANGUAGES } from "../language.js";
import { audienceName, modeName, rulesetName, settingName } from "../terms.js";
import { call } from "./api.js";
import { ask, button, field } from "./controls.js";

const linkState = (id, values) => ({
  alone: _("This table is in no hall."),
  joining: _("Looking for the hall."),
  connected: _("In touch with the hall at {host}. It sets the rules and the clock.", values),
  apart: _("The hall does not answer. Checking goes on, and it will be told everything later."),
})[id];

function describeChange(setting, values) {
  const group = { alerts: _("Who is told"), house: _("House rules") }[setting];
  if (group) return h("strong", {}, group);
  const said = (value) => {
    if (typeof value === "boolean") return value ? _("Yes") : _("No");
    if (typeof value === "number") return ["game_s", "closing_call_s"].includes(setting) ? value / 60 : value;
    return setting === "language" ? LANGUAGES[value] : { mode: modeName, rules: rulesetName, play_alerts: audienceName }[setting](value);
  };
  return [h("strong", {}, settingName(setting)), h("p", {}, values.map(said).join(" → "))];
}

export function hallLink() {
  const node = h("div", { class: "column" });
  const join = () => ask(_("Join a hall"), [
    field(_("The hall's code"), { name: "code", required: true, maxlength: 64, autocapitalize: "characters", autocomplete: "off" }),
    field(_("Its address, if it is not found"), { name: "address", maxlength: 300, autocapitalize: "none" }),
  ], _("Next"), async (form) => {
    const { name, changes } = await call("POST", "hall/preview", form);
    const lines = Object.entries(changes).map(([setting, values]) => h("li", {}, describeChange(setting, values)));
    ask(name || _("Join a hall"), [
      h("p", {}, lines.length > 0 ? _("While the table is in this hall, these change:") : _("This hall's settings are the same as the table's.")),
      h("ul", { class: "column" }, lines),
      h("p", { class: "soft" }, _("The hall gets the deals from now on. It cannot switch recording on, or delete earlier recordings. When it ends its event, only the phone that was given the recovery code stays paired here.")),
    ], _("Join a hall"), () => call("PUT", "hall", form));
  });
  const leave = () => ask(_("Leave the hall"), h("p", {}, _("The table goes on alone, with its own settings. The hall keeps what it was sent.")), _("Leave the hall"), () => call("DELETE", "hall"));
  const draw = (hall) => show(node, hall, ({ state, trouble }) => [
    h("p", {}, linkState(state, hall)),
    trouble && h("p", { class: "error" }, trouble),
    h("div", { class: "even" }, state !== "connected" && button(_("Join a hall"), join), state !== "alone" && button(_("Leave the hall"), leave)),
  ]);
  return { node, draw };
}

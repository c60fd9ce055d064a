// Joining this table to a hall.

import { h, show } from "../dom.js";
import { LANGUAGES, t } from "../words.js";
import { call } from "./api.js";
import { ask, button, field } from "./controls.js";

function describeChange(setting, values) {
  const group = { alerts: "audiences", house: "house" }[setting];
  if (group) return h("strong", {}, t(`setup.${group}`));
  const said = (value) => {
    if (typeof value === "boolean") return t(value ? "yes" : "no");
    if (typeof value === "number") return ["game_s", "closing_call_s"].includes(setting) ? value / 60 : value;
    return setting === "language" ? LANGUAGES[value] : t(`${setting}.${value}`);
  };
  return [h("strong", {}, t(`setting.${setting}`)), h("p", {}, values.map(said).join(" → "))];
}

export function hallLink() {
  const node = h("div", { class: "column" });
  const join = () => ask(t("link.join"), [
    field(t("link.code"), { name: "code", required: true, maxlength: 64, autocapitalize: "characters", autocomplete: "off" }),
    field(t("link.address"), { name: "address", maxlength: 300, autocapitalize: "none" }),
  ], t("next"), async (form) => {
    const { name, changes } = await call("POST", "hall/preview", form);
    const lines = Object.entries(changes).map(([setting, values]) => h("li", {}, describeChange(setting, values)));
    ask(name || t("link.join"), [
      h("p", {}, t(lines.length > 0 ? "link.changes" : "link.no-changes")),
      h("ul", { class: "column" }, lines),
      h("p", { class: "soft" }, t("link.promise")),
    ], t("link.join"), () => call("PUT", "hall", form));
  });
  const leave = () => ask(t("link.leave"), h("p", {}, t("link.leave-sure")), t("link.leave"), () => call("DELETE", "hall"));
  const draw = (hall) => show(node, hall, ({ state, trouble }) => [
    h("p", {}, t(`link.${state}`, hall)),
    trouble && h("p", { class: "error" }, trouble),
    h("div", { class: "even" }, state !== "connected" && button(t("link.join"), join), state !== "alone" && button(t("link.leave"), leave)),
  ]);
  return { node, draw };
}

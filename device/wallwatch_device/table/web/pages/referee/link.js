// Joining this table to a hall.

import { h, show } from "../dom.js";
import { t } from "../words.js";
import { call } from "./api.js";
import { ask, button, field } from "./controls.js";

export function hallLink() {
  const node = h("div", { class: "column" });
  const join = () => ask(t("link.join"), [
    field(t("link.code"), { name: "code", required: true, maxlength: 64, autocapitalize: "characters", autocomplete: "off" }),
    field(t("link.address"), { name: "address", maxlength: 300, autocapitalize: "none" }),
  ], t("link.join"), (form) => call("PUT", "hall", form));
  const leave = () => ask(t("link.leave"), h("p", {}, t("link.leave-sure")), t("link.leave"), () => call("DELETE", "hall"));
  const draw = (hall) => show(node, hall, ({ state, trouble }) => [
    h("p", {}, t(`link.${state}`, hall)),
    trouble && h("p", { class: "error" }, trouble),
    h("div", { class: "even" }, state !== "connected" && button(t("link.join"), join), state !== "alone" && button(t("link.leave"), leave)),
  ]);
  return { node, draw };
}

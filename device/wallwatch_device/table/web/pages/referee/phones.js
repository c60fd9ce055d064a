// The paired phones.

import { h, show } from "../dom.js";
import { t } from "../words.js";
import { call, get } from "./api.js";
import { ask, button, when } from "./controls.js";

export function phones() {
  const list = h("div", { class: "column" });

  async function invite() {
    const { qr, pin, url, valid_s } = await call("POST", "invitations");
    ask(t("phones.invite"), [
      h("img", { class: "qr", src: qr, alt: t("display.qr") }),
      h("p", {}, t("display.pair-how", { url })),
      h("p", { class: "code" }, pin.replace(/.{4}/, "$& ")),
      h("p", { class: "soft" }, t("phones.valid", { minutes: valid_s / 60 })),
    ]);
    document.querySelector("dialog").addEventListener("close", refresh);
  }

  const renew = () => ask(t("phones.new-code"), h("p", {}, t("phones.new-code-sure")), t("phones.new-code"), async () => {
    const { recovery_code } = await call("POST", "recovery-code");
    ask(t("pair.recovery"), [h("p", {}, t("pair.recovery-why")), h("p", { class: "code" }, recovery_code)]);
  });

  const remove = ({ id, name }) => ask(t("phones.remove"), h("p", {}, t("phones.remove-sure", { name })), t("phones.remove"), () => call("DELETE", `referees/${id}`).then(refresh));

  async function refresh() {
    show(list, await get("referees"), ({ you, referees }) => referees.map((referee) =>
      h("div", { class: "row spread" },
        h("div", {}, h("p", {}, referee.name, referee.id === you.id && ` (${t("phones.you")})`), h("p", { class: "soft" }, when(referee.paired_at))),
        button(t("phones.remove"), () => remove(referee), { "aria-label": `${t("phones.remove")}: ${referee.name}` }))));
  }

  return { node: [list, button(t("phones.invite"), invite, { class: "primary" }), button(t("phones.new-code"), renew)], refresh };
}

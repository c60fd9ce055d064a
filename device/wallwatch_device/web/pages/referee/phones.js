// The paired phones.

import { h, show } from "../dom.js";
import { t } from "../words.js";
import { call, get } from "./api.js";
import { ask, button, when } from "./controls.js";

export const codeToWrite = (code, why = "pair.recovery-why") => [h("p", {}, t(why)), h("p", { class: "code" }, code)];
const showCode = (code, why) => ask(t("pair.recovery"), codeToWrite(code, why), t("pair.written"), () => call("POST", "recovery-code/written"));
const renewCode = (why) => ask(t("phones.new-code"), h("p", {}, t(why)), t("phones.new-code"), async () => showCode((await call("POST", "recovery-code")).recovery_code));

/** A reload, a restart or a removed phone may have left the owner with no code on paper. */
export async function remindOfCode() {
  const { you, referees, recovery } = await get("referees");
  const anothers = recovery.given_to !== you.id && referees.some(({ id }) => id === recovery.given_to);
  if (recovery.code) showCode(recovery.code);
  else if (!recovery.written && !anothers) renewCode("phones.no-code");
}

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

  const remove = ({ id, name }) => ask(t("phones.remove"), h("p", {}, t("phones.remove-sure", { name })), t("phones.remove"), async () => {
    const { recovery_code } = await call("DELETE", `referees/${id}`);
    if (recovery_code) showCode(recovery_code, "phones.code-replaced");
    await refresh();
  });

  async function refresh() {
    const { you, referees, preset, visits, fingerprint } = await get("referees");
    const seen = ({ id }) => id !== you.id && visits[id] && t("phones.seen", { time: when(visits[id].at), address: visits[id].address });
    const rows = [...referees, preset].filter(Boolean).map((referee) => ({ ...referee, seen: seen(referee) }));
    const removable = ({ id, paired_at }) => paired_at && (id !== you.id || referees.length > 1);
    show(list, rows, () => [
      rows.map((referee) => h("div", { class: "row spread" },
        h("div", {},
          h("p", {}, referee.name, referee.id === you.id && ` (${t("phones.you")})`),
          h("p", { class: "soft" }, referee.paired_at ? when(referee.paired_at) : t("phones.preset")),
          referee.seen && h("p", { class: "soft" }, referee.seen)),
        removable(referee) && button(t("phones.remove"), () => remove(referee), { "aria-label": `${t("phones.remove")}: ${referee.name}` }))),
      h("p", { class: "soft" }, t("display.fingerprint", { fingerprint }), " ", h("a", { href: "/wallwatch.crt" }, t("pair.trust-get"))),
    ]);
  }

  return { node: [list, button(t("phones.invite"), invite, { class: "primary" }), button(t("phones.new-code"), () => renewCode("phones.new-code-sure"))], refresh };
}

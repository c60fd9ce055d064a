// The paired phones.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { call, get } from "./api.js";
import { ask, button, when } from "./controls.js";

export const codeToWrite = (code, why = _("Write it on paper and keep it from the players. It pairs a new phone if this one is lost, and works once.")) => [h("p", {}, why), h("p", { class: "code" }, code)];
const showCode = (code, why) => ask(_("Recovery code"), codeToWrite(code, why), _("I have written it down"), () => call("POST", "recovery-code/written"));
const renewCode = (why) => ask(_("New recovery code"), h("p", {}, why), _("New recovery code"), async () => showCode((await call("POST", "recovery-code")).recovery_code));

/** A reload, a restart or a removed phone may have left the owner with no code on paper. */
export async function remindOfCode() {
  const { you, referees, recovery } = await get("referees");
  const anothers = recovery.given_to !== you.id && referees.some(({ id }) => id === recovery.given_to);
  if (recovery.code) showCode(recovery.code);
  else if (!recovery.written && !anothers) renewCode(_("Nobody has written down a recovery code that works. Without one, a lost phone cannot be replaced."));
}

export function phones() {
  const list = h("div", { class: "column" });

  async function invite() {
    const { qr, pin, url, valid_s } = await call("POST", "invitations");
    ask(_("Pair another phone"), [
      h("img", { class: "qr", src: qr, alt: _("QR code for pairing") }),
      h("p", {}, _("Scan the code, or open {url} and type:", { url })),
      h("p", { class: "code" }, pin.replace(/.{4}/, "$& ")),
      h("p", { class: "soft" }, _("It works once, for {minutes} minutes.", { minutes: valid_s / 60 })),
    ]);
    document.querySelector("dialog").addEventListener("close", refresh);
  }

  const remove = ({ id, name }) => ask(_("Remove"), h("p", {}, _("{name} loses access at once. Earlier rulings stay.", { name })), _("Remove"), async () => {
    const { recovery_code } = await call("DELETE", `referees/${id}`);
    if (recovery_code) showCode(recovery_code, _("That phone had seen the recovery code, which no longer works. Write this one on paper instead."));
    await refresh();
  });

  async function refresh() {
    const { you, referees, preset, visits, fingerprint } = await get("referees");
    const seen = ({ id }) => id !== you.id && visits[id] && _("Last here {time}, from {address}", { time: when(visits[id].at), address: visits[id].address });
    const rows = [...referees, preset].filter(Boolean).map((referee) => ({ ...referee, seen: seen(referee) }));
    const removable = ({ id, paired_at }) => paired_at && (id !== you.id || referees.length > 1);
    show(list, rows, () => [
      rows.map((referee) => h("div", { class: "row spread" },
        h("div", {},
          h("p", {}, referee.name, referee.id === you.id && ` (${_("this one")})`),
          h("p", { class: "soft" }, referee.paired_at ? when(referee.paired_at) : _("A token set where the service is started")),
          referee.seen && h("p", { class: "soft" }, referee.seen)),
        removable(referee) && button(_("Remove"), () => remove(referee), { "aria-label": `${_("Remove")}: ${referee.name}` }))),
      h("p", { class: "soft" }, _("Certificate, SHA-256: {fingerprint}", { fingerprint }), " ", h("a", { href: "/wallwatch.crt" }, _("Download the certificate"))),
    ]);
  }

  return { node: [list, button(_("Pair another phone"), invite, { class: "primary" }), button(_("New recovery code"), () => renewCode(_("The old recovery code stops working.")))], refresh };
}

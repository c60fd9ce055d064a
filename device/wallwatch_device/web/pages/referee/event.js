// Ending an event, and looking back at those that have ended.

import { h } from "../dom.js";
import { _ } from "../gettext.js";
import { call } from "./api.js";
import { ask, button, choice, when } from "./controls.js";
import { codeToWrite } from "./phones.js";
import { group } from "./settings.js";

export function eventGroup(what) {
  // The next event's code is on paper before this phone is signed out.
  async function showCode() {
    const { recovery_code } = await call("POST", "recovery-code");
    ask(_("End the event"), codeToWrite(recovery_code, _("This new recovery code will be the only way in. Write it on paper.")), _("Written: end the event"), async () => {
      const ended = await call("POST", "event/end", { end: "event" });
      if (ended.recovery_code === recovery_code) return location.reload();
      ask(_("Recovery code"), codeToWrite(ended.recovery_code, _("This new recovery code will be the only way in. Write it on paper.")));
    });
  }
  const end = () => ask(_("End the event"), h("p", {}, what), _("Next"), showCode);
  return group(_("Event"), h("p", { class: "soft" }, what), button(_("End the event"), end, { class: "danger" }));
}

export function eventChoice({ past_events: past }, attributes) {
  const ended = past.map(({ number, name, ended_at }) => [number, [name, when(ended_at)].filter(Boolean).join(" · ")]);
  return past.length > 0 && choice(_("Event"), [["", _("The present one")], ...ended.reverse()], "", { name: "event", ...attributes });
}

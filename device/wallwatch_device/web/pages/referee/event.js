// Ending an event, and looking back at those that have ended.

import { h } from "../dom.js";
import { t } from "../words.js";
import { call } from "./api.js";
import { ask, button, choice, when } from "./controls.js";
import { codeToWrite } from "./phones.js";
import { group } from "./settings.js";

export function eventGroup(what) {
  // The next event's code is on paper before this phone is signed out.
  async function showCode() {
    const { recovery_code } = await call("POST", "recovery-code");
    ask(t("occasion.end"), codeToWrite(recovery_code, "occasion.code"), t("occasion.written"), async () => {
      const ended = await call("POST", "event/end", { end: "event" });
      if (ended.recovery_code === recovery_code) return location.reload();
      ask(t("pair.recovery"), codeToWrite(ended.recovery_code, "occasion.code"));
    });
  }
  const end = () => ask(t("occasion.end"), h("p", {}, what), t("next"), showCode);
  return group("occasion", h("p", { class: "soft" }, what), button(t("occasion.end"), end, { class: "danger" }));
}

export function eventChoice({ past_events: past }, attributes) {
  const ended = past.map(({ number, name, ended_at }) => [number, [name, when(ended_at)].filter(Boolean).join(" · ")]);
  return past.length > 0 && choice(t("setup.occasion"), [["", t("occasion.present")], ...ended.reverse()], "", { name: "event", ...attributes });
}

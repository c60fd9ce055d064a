// The first-run guide: aim the camera, choose the rules, and take the date from the phone.

import { h, icon, show, svg } from "../dom.js";
import { t } from "../words.js";
import { call, get } from "./api.js";
import { button, card, page, toast, when } from "./controls.js";
import { displaySide, RULESETS } from "./settings.js";

export function guideView(_, { settings }) {
  const picture = h("img", { alt: t("guide.picture"), hidden: true });
  const [overlay, verdicts, date] = [h("div"), h("ul", { class: "verdicts" }), h("p")];
  const rules = h("fieldset", { "aria-label": t("guide.wall") }, RULESETS.map((name) =>
    h("label", { class: "check" }, h("input", { type: "radio", name: "rules", value: name, checked: settings.rules === name }), t(`rules.${name}`))));
  let looking = false;

  async function look() {
    looking = true;
    try {
      const aim = await get("camera/aim");
      picture.src = `/api/v1/camera/picture.jpg?at=${Date.now()}`;
      await picture.decode();
      picture.hidden = false;
      show(overlay, [aim.size, aim.walls], ([size, walls]) =>
        svg("svg", { viewBox: `0 0 ${size.join(" ")}`, "aria-hidden": "true" }, walls.map(([[x1, y1], [x2, y2]]) => svg("line", { x1, y1, x2, y2 }))));
      const named = { ...aim, view: aim.out_of_view.length === 1 ? `cut-off.${aim.out_of_view[0]}` : aim.view };
      tell(["view", "sharpness", "light"].map((aspect) => [named[aspect] === "good", t(`aim.${aspect}.${named[aspect]}`)]));
    } catch {
      picture.hidden = true;
      tell([[false, t("aim.no-picture")]]);
    }
    looking = false;
  }
  const tell = (lines) => show(verdicts, lines, () => lines.map(([good, text]) => h("li", { class: good && "good" }, icon(good ? "tick" : "cross"), text)));
  const takeDate = () => call("PUT", "date", { unix_s: Date.now() / 1000 });

  async function finish() {
    const chosen = rules.querySelector(":checked");
    if (!chosen) return toast(t("guide.choose-first"));
    await takeDate();
    await call("PATCH", "settings", { rules: chosen.value, guided: true });
    location.hash = "findings";
  }

  return {
    tab: "setup",
    node: page(t("guide.title"),
      card(`1. ${t("guide.aim")}`, h("p", { class: "soft" }, t("guide.aim-how")), h("div", { class: "framed" }, picture, overlay), verdicts, displaySide(settings)),
      card(`2. ${t("guide.wall")}`, h("p", { class: "soft" }, t("guide.wall-why")), rules),
      card(`3. ${t("guide.date")}`, date, button(t("guide.take-date"), takeDate)),
      button(t("guide.finish"), finish, { class: "primary" })),
    tick(status) {
      date.textContent = t("guide.date-now", { date: when(status.date.unix_s * 1000) });
      if (!looking && !document.hidden) look();
    },
  };
}

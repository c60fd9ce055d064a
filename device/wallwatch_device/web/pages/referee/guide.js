// The first-run guide: aim the camera, choose the rules, and take the date from the phone.

import { h, icon, show, svg } from "../dom.js";
import { _ } from "../gettext.js";
import { call, get } from "./api.js";
import { button, card, page, toast, when } from "./controls.js";
import { displaySide, rulesChoice } from "./settings.js";

export function guideView(_argument, { settings }) {
  const picture = h("img", { alt: _("What the camera sees now"), hidden: true });
  const [overlay, verdicts, date] = [h("div"), h("ul", { class: "verdicts" }), h("p")];
  const rules = card(`2. ${_("Which rules are played?")}`, rulesChoice(settings.rules));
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
      tell(["view", "sharpness", "light"].map((aspect) => [aim[aspect] === "good", aim.advice[aspect]]));
    } catch {
      picture.hidden = true;
      tell([[false, _("The camera gives no picture.")]]);
    }
    looking = false;
  }
  const tell = (lines) => show(verdicts, lines, () => lines.map(([good, text]) => h("li", { class: good && "good" }, icon(good ? "tick" : "cross"), text)));
  const takeDate = () => call("PUT", "date", { unix_s: Date.now() / 1000 });

  async function finish() {
    const chosen = rules.querySelector(":checked");
    if (!chosen) return toast(_("First choose the rules."));
    await takeDate();
    await call("PATCH", "settings", { rules: chosen.value, guided: true });
    location.hash = "findings";
  }

  return {
    tab: "setup",
    node: page(_("Set up the table"),
      card(`1. ${_("Aim the camera")}`, h("p", { class: "soft" }, _("Build four walls, then move the camera until the whole table is in the picture.")), h("div", { class: "framed" }, picture, overlay), verdicts, displaySide(settings)),
      rules,
      card(`3. ${_("Date and time")}`, date, button(_("Take them from this phone"), takeDate)),
      button(_("Finish"), finish, { class: "primary" })),
    tick(status) {
      date.textContent = _("The table's clock says {date}.", { date: when(status.date.unix_s * 1000) });
      if (!looking && !document.hidden) look();
    },
  };
}

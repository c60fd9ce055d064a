// A table's Setup tab.

import { h } from "../dom.js";
import { _ } from "../gettext.js";
import { call } from "./api.js";
import { ask, button, page } from "./controls.js";
import { eventGroup } from "./event.js";
import { hallLink } from "./link.js";
import { phones } from "./phones.js";
import { readers } from "./readers.js";
import { displayChoices, displaySide, flag, group, nameField, number, pageLanguage, rulesGroups, select } from "./settings.js";

export function setupView(_argument, { settings, camera }) {
  const [rules, used, paired, link] = [rulesGroups(settings), h("p", { class: "soft" }), phones(), hallLink()];
  const tokens = readers();
  const erase = () => ask(_("Erase everything"), h("p", {}, _("Every deal, game, name, ruling and picture is erased, even those marked to keep. This cannot be undone. Settings and paired phones stay.")), _("Erase everything"), () => call("POST", "erase", { erase: "everything" }));
  return {
    node: page(_("Setup"),
      h("div", { class: "card column" },
        pageLanguage(),
        h("div", { class: "even" }, camera.state !== "none" && h("a", { class: "button", href: "#guide" }, _("Aim the camera")), h("a", { class: "button", href: "#set" }, _("Check the set")))),
      group(_("Table display"),
        nameField(_("The table's name"), settings),
        displayChoices(settings),
        displaySide(settings),
        select(settings, "screen_turn", [0, 90, 180, 270].map((degrees) => [degrees, `${degrees}°`]), Number)),
      rules.nodes,
      group(_("Recording and privacy"), flag(settings, "recording"), number(settings, "retention_days", 1), number(settings, "quota_mb", 1), used,
        button(_("Erase everything"), erase, { class: "danger" })),
      group(_("Hall"), link.node),
      group(_("Paired phones"), paired.node),
      group(_("Other programs"), tokens.node),
      eventGroup(_("Every phone is signed out, this one too, and the table leaves its hall. Its deals and rulings are kept, apart from the next event's."))),
    tick({ storage, hall }) {
      used.textContent = _("Recordings take {mb} MB.", { mb: storage.used_mb });
      link.draw(hall);
    },
    refresh: () => Promise.all([rules.refresh(), paired.refresh(), tokens.refresh()]),
  };
}

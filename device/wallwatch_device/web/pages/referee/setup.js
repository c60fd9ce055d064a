// A table's Setup tab.

import { h } from "../dom.js";
import { t } from "../words.js";
import { call } from "./api.js";
import { ask, button, page } from "./controls.js";
import { eventGroup } from "./event.js";
import { hallLink } from "./link.js";
import { phones } from "./phones.js";
import { displayChoices, displaySide, flag, group, nameField, number, pageLanguage, rulesGroups, select } from "./settings.js";

export function setupView(_, { settings, camera }) {
  const [rules, used, paired, link] = [rulesGroups(settings), h("p", { class: "soft" }), phones(), hallLink()];
  const erase = () => ask(t("setup.erase"), h("p", {}, t("setup.erase-sure")), t("setup.erase"), () => call("POST", "erase", { erase: "everything" }));
  return {
    node: page(t("tab.setup"),
      h("div", { class: "card column" },
        pageLanguage(),
        h("div", { class: "even" }, camera.state !== "none" && h("a", { class: "button", href: "#guide" }, t("guide.aim")), h("a", { class: "button", href: "#set" }, t("set.title")))),
      group("display",
        nameField(t("setting.name"), settings),
        displayChoices(settings),
        displaySide(settings),
        select(settings, "screen_turn", [0, 90, 180, 270].map((degrees) => [degrees, `${degrees}°`]), Number)),
      rules.nodes,
      group("recording", flag(settings, "recording"), number(settings, "retention_days", 1), number(settings, "quota_mb", 1), used,
        button(t("setup.erase"), erase, { class: "danger" })),
      group("hall", link.node),
      group("phones", paired.node),
      eventGroup(t("occasion.at-table"))),
    tick({ storage, hall }) {
      used.textContent = t("setup.used", { mb: storage.used_mb });
      link.draw(hall);
    },
    refresh: () => Promise.all([rules.refresh(), paired.refresh()]),
  };
}

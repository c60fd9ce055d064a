// Settings. Each is saved as it is changed.

import { h, show } from "../dom.js";
import { SIDES } from "../walls.js";
import { LANGUAGES, language, t } from "../words.js";
import { call, get } from "./api.js";
import { ask, button, check, choice, complain, field, page, toast } from "./controls.js";
import { phones } from "./phones.js";
import { chooseLanguage } from "./shell.js";

/** A control whose change is refused goes back to its saved value. */
function saving(read, saved) {
  async function onchange({ target }) {
    const property = target.type === "checkbox" ? "checked" : "value";
    try {
      if (!target.checkValidity()) throw new Error(target.validationMessage);
      await call("PATCH", "settings", read(target[property]));
      saved = target[property];
      toast(t("saved"));
    } catch (error) {
      target[property] = saved;
      complain(error);
    }
  }
  return { onchange };
}

const select = (settings, name, options, convert = String) =>
  choice(t(`setting.${name}`), options, settings[name], saving((value) => ({ [name]: convert(value) }), settings[name]));
const flag = (settings, name) => check(t(`setting.${name}`), { checked: settings[name], ...saving((value) => ({ [name]: value }), settings[name]) });
const named = (group, names) => names.map((name) => [name, t(`${group}.${name}`)]);

function number(settings, name, min, unit = 1) {
  const value = settings[name] / unit;
  return field(t(`setting.${name}`), { type: "number", required: true, min, value, ...saving((typed) => ({ [name]: typed * unit }), value) });
}

export const displaySide = (settings) => select(settings, "display_side", named("side", SIDES));

const group = (name, ...content) => h("details", { class: "card" }, h("summary", {}, t(`setup.${name}`)), h("div", { class: "column" }, content));

export function setupView(_, { settings, camera }) {
  const [audiences, used, paired] = [h("div", { class: "column" }), h("p", { class: "soft" }), phones()];
  const erase = () => ask(t("setup.erase"), h("p", {}, t("setup.erase-sure")), t("setup.erase"), () => call("POST", "erase", { erase: "everything" }));
  return {
    node: page(t("tab.setup"),
      h("div", { class: "card column" },
        choice(t("setup.page-language"), Object.entries(LANGUAGES), language, { onchange: ({ target }) => chooseLanguage(target.value) }),
        h("div", { class: "even" }, camera.state !== "none" && h("a", { class: "button", href: "#guide" }, t("guide.aim")), h("a", { class: "button", href: "#set" }, t("set.title")))),
      group("display",
        field(t("setting.name"), { value: settings.name, maxlength: 60, ...saving((name) => ({ name }), settings.name) }),
        select(settings, "mode", named("mode", ["tournament", "coach", "trial"])),
        select(settings, "language", Object.entries(LANGUAGES)),
        displaySide(settings),
        select(settings, "screen_turn", [0, 90, 180, 270].map((degrees) => [degrees, `${degrees}°`]), Number)),
      group("rules",
        select(settings, "rules", named("rules", ["mcr-thrower-wall", "mcr-east-wall", "mcr"])),
        number(settings, "first_discard_s", 1), number(settings, "game_s", 1, 60), number(settings, "closing_call_s", 0, 60),
        flag(settings, "finish_last_hand")),
      group("audiences", audiences),
      group("recording", flag(settings, "recording"), number(settings, "retention_days", 1), number(settings, "quota_mb", 1), used,
        button(t("setup.erase"), erase, { class: "danger" })),
      group("phones", paired.node)),
    tick: ({ storage }) => (used.textContent = t("setup.used", { mb: storage.used_mb })),
    async refresh() {
      const { rules } = await get("rules");
      show(audiences, rules.length, () => rules.map(({ rule, title, told }) =>
        choice(title, named("told", ["table", "referee", "off"]), told, saving((value) => ({ alerts: { [rule]: value } }), told))));
      await paired.refresh();
    },
  };
}

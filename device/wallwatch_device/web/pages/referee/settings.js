// Controls for settings, at a table or in a hall. Each is saved as it is changed.

import { h, show } from "../dom.js";
import { SIDES } from "../walls.js";
import { LANGUAGES, language, t } from "../words.js";
import { call, get } from "./api.js";
import { ask, check, choice, complain, field, toast } from "./controls.js";
import { chooseLanguage } from "./shell.js";

const agreed = (question) => new Promise((resolve) => {
  ask(t("setup.recording"), h("p", {}, question), t("save"), () => resolve(true));
  document.querySelector("dialog").addEventListener("close", () => resolve(false));
});

/** A control whose change is refused goes back to its saved value. Lowering one that `deletes` asks first. */
function saving(read, saved, deletes = false) {
  async function onchange({ target }) {
    const property = target.type === "checkbox" ? "checked" : "value";
    try {
      if (!target.checkValidity()) throw new Error(target.validationMessage);
      if (deletes && Number(target.value) < saved && !(await agreed(t("setup.lower-sure")))) {
        target.value = saved;
        return;
      }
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

export const select = (settings, name, options, convert = String) =>
  choice(t(`setting.${name}`), options, settings[name], saving((value) => ({ [name]: convert(value) }), settings[name]));
export const flag = (settings, name) => check(t(`setting.${name}`), { checked: settings[name], ...saving((value) => ({ [name]: value }), settings[name]) });
const named = (group, names) => names.map((name) => [name, t(`${group}.${name}`)]);

export function number(settings, name, min, unit = 1) {
  const value = settings[name] / unit;
  return field(t(`setting.${name}`), { type: "number", required: true, min, value, ...saving((typed) => ({ [name]: typed * unit }), value, ["retention_days", "quota_mb"].includes(name)) });
}

export const displaySide = (settings) => select(settings, "display_side", named("side", SIDES));

export const group = (name, ...content) => h("details", { class: "card" }, h("summary", {}, t(`setup.${name}`)), h("div", { class: "column" }, content));

export const pageLanguage = () =>
  choice(t("setup.page-language"), Object.entries(LANGUAGES), language, { onchange: ({ target }) => chooseLanguage(target.value) });

export const nameField = (label, settings) => field(label, { value: settings.name, maxlength: 60, ...saving((name) => ({ name }), settings.name) });

export const displayChoices = (settings) => [
  select(settings, "mode", named("mode", ["tournament", "coach", "trial"])),
  select(settings, "language", Object.entries(LANGUAGES)),
];

export const RULESETS = ["mcr-thrower-wall", "mcr-east-wall", "mcr", "riichi", "hong-kong", "taiwanese"];

function askForWall() {
  const choices = RULESETS.map((name) => check(t(`rules.${name}`), { type: "radio", name: "rules", value: name, required: true }));
  ask(t("guide.wall"), [h("p", { class: "soft" }, t("guide.wall-why")), h("fieldset", { "aria-label": t("guide.wall") }, choices)], t("save"), (form) => call("PATCH", "settings", form));
}

export const wallWarning = ({ wall_chosen }) => !wall_chosen && { text: t("guide.wall"), verb: t("choose"), act: askForWall };

/** The ruleset with its house rules and clocks, and who is told of each rule. */
export function rulesGroups(settings) {
  const [house, told] = [h("div", { class: "column" }), h("div", { class: "column" })];
  const said = (word) => (/^\d/.test(word) ? word : t(`house-word.${word}`));
  async function refresh() {
    const now = await get("rules");
    show(house, now.house, () => now.house.map(({ name, words, chosen }) =>
      choice(t(`house.${name}`), [["", t("house-word.usual")], ...words.map((word) => [word, said(word)])], chosen, saving((word) => ({ house: { [name]: word } }), chosen))));
    show(told, now.rules, () => now.rules.map((each) =>
      choice(each.title, named("told", ["table", "referee", "off"]), each.told, saving((value) => ({ alerts: { [each.rule]: value } }), each.told))));
  }
  const nodes = [
    group("rules",
      select(settings, "rules", named("rules", [...new Set([...RULESETS, settings.rules])])),
      settings.table && select(settings, "table", named("table", ["manual", "automatic", "dealing"])),
      number(settings, "first_discard_s", 1), number(settings, "game_s", 1, 60), number(settings, "closing_call_s", 0, 60),
      flag(settings, "finish_last_hand")),
    group("house", house),
    group("audiences", select(settings, "play_alerts", named("play_alerts", ["referee", "table"])), told),
  ];
  return { nodes, refresh };
}

// Controls for settings, at a table or in a hall. Each is saved as it is changed.

import { h, show } from "../dom.js";
import { _, pgettext } from "../gettext.js";
import { chooseLanguage, language, LANGUAGES } from "../language.js";
import { audienceName, modeName, rulesetName, settingName, sideName, SIDES } from "../terms.js";
import { call, get } from "./api.js";
import { ask, check, choice, complain, field, toast } from "./controls.js";

const tableKind = (id) => ({ manual: _("Walls are built by hand"), automatic: _("A machine raises the walls"), dealing: _("A machine deals too (riichi)") })[id];

const houseRule = (id) => ({
  stacks: _("Stacks in a wall: 17 without bonus tiles"),
  dice: pgettext("how many", "Dice"),
  throws: _("Throws"),
  dealer_throw: _("The first hand counts the throw that chose the dealer"),
  last_tiles: _("East's last two tiles"),
  east_tile: _("East's seventeenth tile"),
  bonus_chain: _("A bonus tile drawn as a replacement is replaced"),
  dead_wall: _("The dead wall"),
  first_indicator: _("The first indicator, and the deal"),
  kong_indicator: _("A kong's indicator, and its replacement and discard"),
  riichi_tiles: _("The fewest tiles left for riichi"),
  swap_calls: _("The face just claimed may be discarded"),
  late_draw: _("A forgotten draw may be made up"),
  dealer_repeats: _("The dealer may stay"),
})[id];

const houseChoice = (id) => ({
  usual: _("As the books have it"),
  on: _("Yes"),
  off: _("No"),
  jump: _("The jump"),
  stack: _("A whole stack"),
  "with-deal": _("With the deal"),
  "after-replacements": _("After all replacements"),
  "at-once": _("At once"),
  "next-round": _("After all four have had a turn"),
  replenished: _("Replenished"),
  fixed: _("Fixed"),
  none: _("None"),
  before: pgettext("order of moves", "Before"),
  between: _("Between"),
  after: pgettext("order of moves", "After"),
})[id];

const agreed = (question) => new Promise((resolve) => {
  ask(_("Recording and privacy"), h("p", {}, question), _("Save"), () => resolve(true));
  document.querySelector("dialog").addEventListener("close", () => resolve(false));
});

const DAY_S = 86400;
const savedValues = new WeakMap();
const readers = new WeakMap();
const propertyOf = (control) => (control.type === "checkbox" ? "checked" : "value");

function following(label, read, settings) {
  readers.set(label.control, read);
  savedValues.set(label.control, read(settings));
  return label;
}

/** Shows what another phone or the hall has changed. What is being typed elsewhere stays. */
export function showSettings(node, settings) {
  for (const control of node.querySelectorAll("input, select")) {
    const now = readers.get(control)?.(settings);
    if (now === undefined || now === savedValues.get(control)) continue;
    savedValues.set(control, now);
    control[propertyOf(control)] = now;
  }
}

/** A control whose change is refused goes back to its saved value. Lowering one that `deletes` asks first. */
function saving(read, deletes = false) {
  async function onchange({ target }) {
    const [property, saved] = [propertyOf(target), savedValues.get(target)];
    try {
      if (!target.checkValidity()) throw new Error(target.validationMessage);
      if (deletes && Number(target.value) < saved && !(await agreed(_("Recordings that no longer fit are deleted at once. Those of open and confirmed faults stay, as do those marked to keep.")))) {
        target.value = saved;
        return;
      }
      await call("PATCH", "settings", read(target[property]));
      toast(_("Saved."));
    } catch (error) {
      target[property] = saved;
      complain(error);
    }
  }
  return { onchange };
}

export const select = (settings, name, options, convert = String) =>
  following(choice(settingName(name), options, settings[name], saving((value) => ({ [name]: convert(value) }))), (now) => now[name], settings);
export const flag = (settings, name) =>
  following(check(settingName(name), { checked: settings[name], ...saving((value) => ({ [name]: value })) }), (now) => now[name], settings);
const named = (call, ids) => ids.map((id) => [id, call(id)]);

export function number(settings, name, min, unit = 1) {
  const [read, deletes] = [(now) => now[name] / unit, ["retention_days", "quota_mb"].includes(name)];
  const attributes = { type: "number", required: true, min, max: name.endsWith("_s") && DAY_S / unit, value: read(settings) };
  return following(field(settingName(name), { ...attributes, ...saving((typed) => ({ [name]: typed * unit }), deletes) }), read, settings);
}

export const displaySide = (settings) => select(settings, "display_side", named(sideName, SIDES));

export const group = (title, ...content) => h("details", { class: "card" }, h("summary", {}, title), h("div", { class: "column" }, content));

export const pageLanguage = () =>
  choice(_("Language of this page"), Object.entries(LANGUAGES), language, { onchange: ({ target }) => chooseLanguage(target.value) });

export const nameField = (label, settings) =>
  following(field(label, { value: settings.name, maxlength: 60, ...saving((name) => ({ name })) }), (now) => now.name, settings);

export const displayChoices = (settings) => [
  select(settings, "mode", named(modeName, ["tournament", "coach", "trial"])),
  select(settings, "language", Object.entries(LANGUAGES)),
];

const RULESETS = ["mcr-thrower-wall", "mcr-east-wall", "mcr", "riichi", "hong-kong", "taiwanese"];

export const rulesChoice = (chosen) => [
  h("p", { class: "soft" }, _("MCR's books differ on whose wall is counted. Choose what this tournament plays: accepting either lets some wrong breaks pass.")),
  h("fieldset", { "aria-label": _("Which rules are played?") },
    RULESETS.map((name) => check(rulesetName(name), { type: "radio", name: "rules", value: name, required: true, checked: name === chosen }))),
];

const askForWall = () => ask(_("Which rules are played?"), rulesChoice(), _("Save"), (form) => call("PATCH", "settings", form));

export const wallWarning = ({ wall_chosen }) => !wall_chosen && { text: _("Which rules are played?"), verb: _("Choose"), act: askForWall };

/** The ruleset with its house rules and clocks, and who is told of each rule. */
export function rulesGroups(settings) {
  const [house, told] = [h("div", { class: "column" }), h("div", { class: "column" })];
  const said = (word) => (/^\d/.test(word) ? word : houseChoice(word));
  const drawnAs = (value, label) => following(label, () => value);
  async function refresh() {
    const now = await get("rules");
    show(house, now.house, () => now.house.map(({ name, words, chosen }) =>
      drawnAs(chosen, choice(houseRule(name), [["", _("As the books have it")], ...words.map((word) => [word, said(word)])], chosen, saving((word) => ({ house: { [name]: word } }))))));
    show(told, now.rules, () => now.rules.map((each) =>
      drawnAs(each.told, choice(each.title, named(audienceName, ["table", "referee", "off"]), each.told, saving((value) => ({ alerts: { [each.rule]: value } }))))));
  }
  const nodes = [
    group(_("Rules and clocks"),
      select(settings, "rules", named(rulesetName, [...new Set([...RULESETS, settings.rules])])),
      settings.table && select(settings, "table", named(tableKind, ["manual", "automatic", "dealing"])),
      number(settings, "first_discard_s", 1), number(settings, "game_s", 1, 60), number(settings, "closing_call_s", 0, 60),
      flag(settings, "finish_last_hand")),
    group(_("House rules"), house),
    group(_("Who is told"), select(settings, "play_alerts", named(audienceName, ["referee", "table"])), told),
  ];
  return { nodes, refresh };
}

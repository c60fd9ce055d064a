// The row that says which steps of the deal were checked, for the display and the overlay.

import { h, icon } from "./dom.js";
import { _, pgettext } from "./gettext.js";

const stepName = (id) => ({
  walls: _("Walls"),
  throws: _("Dice"),
  break: pgettext("step of a deal", "Break"),
  dealing: pgettext("step of a deal", "Deal"),
  replacements: _("Bonus"),
})[id];

const stepState = (id) => ({ waiting: _("not yet checked"), verified: _("right"), unverified: _("not verified"), fault: _("wrong") })[id];

const ICONS = { waiting: "dot", verified: "tick", unverified: "question", fault: "cross" };

export const drawSteps = (steps) => Object.keys(steps).length > 0 && h("ol", { class: "steps" }, Object.entries(steps).map(([step, state]) =>
  h("li", { class: state, "data-step": step, "aria-label": `${stepName(step)}: ${stepState(state)}` }, icon(ICONS[state]), stepName(step))));

// Buttons, fields and dialogs.

import { h, icon, settle } from "../dom.js";
import { _ } from "../gettext.js";
import { language } from "../language.js";
import { address } from "../service.js";

let toastTimer;

export function toast(text, undo) {
  const box = document.getElementById("toast");
  box.replaceChildren(text, ...(undo ? [button(_("Undo"), undo)] : []));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), 6000);
}

export const complain = (error) => toast(_("Not done: {cause}", { cause: error.message }));

/** It says so if its action fails. A second tap presses nothing, unless it is `harmless`. */
export function button(label, action, { harmless, ...attributes } = {}) {
  async function onclick({ currentTarget: pressed }) {
    if (pressed.ariaBusy) return;
    pressed.ariaBusy = "true";
    if (!harmless) settle();
    try {
      await action();
    } catch (error) {
      complain(error);
    }
    pressed.ariaBusy = null;
    if (!harmless) settle();
  }
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export const download = (label, path, query) => h("a", { class: "button", href: address(path, query), download: "" }, label);
export const field = (label, attributes) => h("label", {}, label, h("input", attributes));
export const check = (label, attributes) => h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), label);

export function choice(label, options, chosen, attributes) {
  const items = options.map(([value, text]) => h("option", { value, selected: String(value) === String(chosen ?? "") }, text));
  return h("label", {}, h("span", {}, label), h("select", { "aria-label": label, ...attributes }, items));
}

export const chip = (kind, text) => h("span", { class: `chip ${kind}` }, kind && icon({ good: "tick", bad: "cross", unsure: "question" }[kind]), text);
export const card = (title, ...content) => h("section", { class: "card column" }, h("h2", {}, title), content);
export const empty = (sign, text) => h("div", { class: "card column empty" }, icon(sign), h("p", {}, text));
export const page = (title, ...content) => h("div", { class: "column" }, h("h1", { tabindex: -1 }, title), content);

export const drafts = new Map();

/** What was typed into these fields is there again when their view is next opened. */
export function remembered(key, node) {
  const controls = [...node.querySelectorAll("[name]")];
  const held = (control) => (control.type === "checkbox" ? "checked" : "value");
  const draft = drafts.get(key) ?? {};
  for (const control of controls) if (control.name in draft) control[held(control)] = draft[control.name];
  node.addEventListener("input", () => drafts.set(key, Object.fromEntries(controls.map((control) => [control.name, control[held(control)]]))));
  return node;
}

export const when = (date) => new Date(date).toLocaleString(language === "en" ? "en-GB" : language, { dateStyle: "medium", timeStyle: "short" });

/** A dialog that stays open, with the cause, if its action fails. With no action it only informs. */
export function ask(title, content, verb, action) {
  const problem = h("p", { class: "error", role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    event.submitter.disabled = true;
    try {
      await action(Object.fromEntries(new FormData(event.target)));
      settle();
      dialog.close();
      dialog.remove();
    } catch (error) {
      problem.textContent = _("Not done: {cause}", { cause: error.message });
    }
    event.submitter.disabled = false;
  }
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    h("form", { class: "column", onsubmit }, h("h2", {}, title), content, problem,
      h("div", { class: "even" }, button(action ? _("Cancel") : _("Close"), () => dialog.close()), action && h("button", { class: "primary" }, verb))));
  document.body.append(dialog);
  dialog.showModal();
}

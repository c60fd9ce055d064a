// Correcting what the camera saw.

import { h } from "../dom.js";
import { SEATS, SIDES } from "../walls.js";
import { t } from "../words.js";
import { call } from "./api.js";
import { ask, button, choice, field, toast } from "./controls.js";
import { describe } from "./events.js";

const unseen = () => ["", t("correct.unseen")];
const seats = () => [...SEATS.map((seat) => [seat, t(`seat.${seat}`)]), unseen()];
const numberOrNull = (text) => (text === "" ? null : Number(text));
const who = (event) => choice(t("correct.who"), seats(), event.by, { name: "by" });
const count = (label, name, value) => field(label, { name, value, type: "number", min: 1, max: 72, inputmode: "numeric" });
const die = (event, n) => choice(t("correct.die", { n: n + 1 }), [...[1, 2, 3, 4, 5, 6].map((pips) => [pips, pips]), unseen()], event.dice?.[n], { name: `die${n}` });

const faceForm = {
  fields: (event) => [who(event), field(t("correct.face"), { name: "face", value: event.face, maxlength: 5 })],
  read: (form) => ({ by: form.by || null, face: form.face.trim().replace(/^\d.$|^bonus$/i, (text) => text.toLowerCase()).replace(/^[a-z][a-z\d]?$/i, (text) => text.toUpperCase()) || null }),
};

// For each kind of event that can be corrected: its fields, and the values that they give.
const FORMS = {
  throw: {
    fields: (event) => [h("div", { class: "pair" }, (event.dice ?? [null, null]).map((_, n) => die(event, n))), who(event)],
    read: (form) => ({ by: form.by || null, dice: [form.die0, form.die1, form.die2].filter((die) => die !== undefined).map(numberOrNull) }),
  },
  walls: {
    fields: (event) => h("div", { class: "pair" }, SEATS.map((seat) => count(t(`wall.${seat}`), seat, event.stacks[seat]))),
    read: (form) => ({ stacks: Object.fromEntries(SEATS.map((seat) => [seat, numberOrNull(form[seat])])) }),
  },
  break: {
    fields: (event) => [choice(t("correct.wall"), SEATS.map((seat) => [seat, t(`wall.${seat}`)]), event.wall, { name: "wall" }), count(t("correct.after"), "after", event.after)],
    read: (form) => ({ wall: form.wall, after: numberOrNull(form.after) }),
  },
  take: {
    fields: (event) => [who(event), field(t("correct.tiles"), { name: "tiles", value: event.tiles.join(" "), required: true })],
    read: (form) => ({ by: form.by || null, tiles: form.tiles.toUpperCase().split(/[\s,]+/).filter(Boolean) }),
  },
  expose: faceForm,
  discard: faceForm,
};

export const canCorrect = (event) => Object.hasOwn(FORMS, event.event);

function askAndSend(deal, title, fields, read) {
  ask(title, [fields, field(t("note"), { name: "note", maxlength: 1000 })], t("correct.judge"), async (form) => {
    const judged = await call("POST", `deals/${deal.id}/corrections`, { ...read(form), note: form.note });
    toast(t("correct.done", { verdict: t(`verdict.${judged.verdict}`) }));
  });
}

export function correctEvent(deal, index) {
  const event = deal.events[index];
  const { fields, read } = FORMS[event.event];
  askAndSend(deal, describe(event), fields(event), (form) => ({ event: index, values: read(form) }));
}

export function correctEast(deal) {
  const sideOf = (n) => (deal.east ? ` (${t(`side.${SIDES[(SIDES.indexOf(deal.east) + n) % 4]}`)})` : "");
  const options = SEATS.map((seat, n) => [seat, t(`seat.${seat}`) + sideOf(n)]);
  askAndSend(deal, t("correct.east"), choice(t("correct.east-is"), options, "E", { name: "east" }), ({ east }) => ({ east }));
}

/** The readings that most findings rest on. Any other event is corrected from the deal's timeline. */
export function offerCorrections(deal) {
  const offer = (label, open) => button(label, () => {
    document.querySelector("dialog").close();
    open();
  });
  const readings = deal.events.map((event, index) =>
    ["walls", "throw", "break"].includes(event.event) && offer(describe(event), () => correctEvent(deal, index)));
  ask(t("correct.what"), [readings, offer(t("correct.east"), () => correctEast(deal)), h("a", { href: `#deal/${deal.id}` }, t("finding.whole-deal"))]);
}

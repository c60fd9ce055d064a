// Correcting what the camera saw.

import { h, minutes } from "../dom.js";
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

const readFace = (typed) => typed.trim().replace(/^\d.$|^bonus$/i, (text) => text.toLowerCase()).replace(/^[a-z][a-z\d]?$/i, (text) => text.toUpperCase()) || null;
const from = (event) => choice(t("correct.from"), [["", "—"], ...seats().slice(0, 4)], event.from, { name: "from" });

const tilesForm = {
  fields: (event) => [who(event), field(t("correct.tiles"), { name: "tiles", value: event.tiles?.join(" "), required: true })],
  read: (form) => ({ by: form.by || null, tiles: form.tiles.toUpperCase().split(/[\s,]+/).filter(Boolean) }),
};

const faceForm = {
  fields: (event) => [who(event), field(t("correct.face"), { name: "face", value: event.face, maxlength: 5 })],
  read: (form) => ({ by: form.by || null, face: readFace(form.face) }),
};

// For each kind of event that can be corrected or added: its fields, and the values that they give.
const FORMS = {
  throw: {
    fields: (event) => [h("div", { class: "pair" }, (event.dice ?? [null, null]).map((_, n) => die(event, n))), who(event)],
    read: (form) => ({ by: form.by || null, dice: [form.die0, form.die1, form.die2].filter((die) => die !== undefined).map(numberOrNull) }),
  },
  walls: {
    fields: (event) => h("div", { class: "pair" }, SEATS.map((seat) => count(t(`wall.${seat}`), seat, event.stacks?.[seat]))),
    read: (form) => ({ stacks: Object.fromEntries(SEATS.map((seat) => [seat, numberOrNull(form[seat])])) }),
  },
  break: {
    fields: (event) => [choice(t("correct.wall"), SEATS.map((seat) => [seat, t(`wall.${seat}`)]), event.wall, { name: "wall" }), count(t("correct.after"), "after", event.after)],
    read: (form) => ({ wall: form.wall, after: numberOrNull(form.after) }),
  },
  take: tilesForm,
  return: tilesForm,
  expose: faceForm,
  discard: faceForm,
  meld: {
    fields: (event) => [who(event), field(t("correct.faces"), { name: "faces", value: event.faces?.map((face) => face ?? "?").join(" ") }), from(event)],
    read: (form) => ({ by: form.by || null, from: form.from || null, faces: form.faces.trim() ? form.faces.trim().split(/[\s,]+/).map((face) => readFace(face.replace("?", ""))) : null }),
  },
  win: { fields: (event) => [who(event), from(event)], read: (form) => ({ by: form.by || null, from: form.from || null }) },
  look: { fields: who, read: (form) => ({ by: form.by || null }) },
  void: { fields: () => [], read: () => ({}) },
};

export const canCorrect = (event) => !["deal", "end"].includes(event.event);

/** It names the version that the referee was looking at, whatever the page has shown since. */
async function send(deal, correction) {
  const judged = await call("POST", `deals/${deal.id}/corrections`, { ...correction, version: deal.version });
  toast(judged.version === deal.version ? t("correct.nothing") : t("correct.done", { verdict: t(`verdict.${judged.verdict}`) }));
}

function askAndSend(deal, title, fields, read, more) {
  ask(title, [fields, field(t("note"), { name: "note", maxlength: 1000 }), more], t("correct.judge"), (form) => send(deal, { ...read(form), note: form.note }));
}

const instead = (label, open, attributes) => button(label, () => {
  document.querySelector("dialog").close();
  open();
}, attributes);

export function correctEvent(deal, index) {
  const event = deal.events[index];
  const strike = () => askAndSend(deal, t("correct.strike"), h("p", {}, describe(event)), () => ({ strike: event }));
  if (!Object.hasOwn(FORMS, event.event) || event.event === "void") return strike();
  const { fields, read } = FORMS[event.event];
  askAndSend(deal, describe(event), fields(event), (form) => ({ event, values: read(form) }), instead(t("correct.strike"), strike, { class: "danger" }));
}

export function addEvent(deal, chosen) {
  const moments = deal.events.flatMap((event, n) => (event.event === "end" ? [] : [[n, `${minutes(event.t)} ${describe(event)}`]]));
  ask(t("correct.add"), [
    choice(t("correct.kind"), Object.keys(FORMS).map((kind) => [kind, t(`kind.${kind}`)]), "take", { name: "kind" }),
    choice(t("correct.add-after"), moments, Math.min(chosen ?? Infinity, moments.length - 1), { name: "after" }),
  ], t("next"), ({ kind, after }) => {
    const [before, next] = deal.events.slice(Number(after));
    const time = next ? (before.t + next.t) / 2 : before.t + 1;
    askAndSend(deal, t(`kind.${kind}`), FORMS[kind].fields({}), (form) => ({ add: { t: time, event: kind, ...FORMS[kind].read(form) } }));
  });
}

export function correctEast(deal) {
  const sideOf = (n) => (deal.east ? ` (${t(`side.${SIDES[(SIDES.indexOf(deal.east) + n) % 4]}`)})` : "");
  const options = SEATS.map((seat, n) => [seat, t(`seat.${seat}`) + sideOf(n)]);
  askAndSend(deal, t("correct.east"), choice(t("correct.east-is"), options, "E", { name: "east" }), ({ east }) => ({ east }));
}

/** The readings that most findings rest on. Any other event is corrected from the deal's timeline. */
export function offerCorrections(deal) {
  const readings = deal.events.map((event, index) =>
    ["walls", "throw", "break"].includes(event.event) && instead(describe(event), () => correctEvent(deal, index)));
  ask(t("correct.what"), [readings, instead(t("correct.east"), () => correctEast(deal)), h("a", { href: `#deal/${deal.id}` }, t("finding.whole-deal"))]);
}

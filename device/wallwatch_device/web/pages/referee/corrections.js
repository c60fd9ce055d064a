// Correcting what the camera saw.

import { h, minutes } from "../dom.js";
import { _, pgettext } from "../gettext.js";
import { seatName, SEATS, sideName, SIDES, verdictName, wallName } from "../terms.js";
import { call } from "./api.js";
import { ask, button, choice, field, toast } from "./controls.js";
import { describe, originOf } from "./events.js";

const eventKind = (id) => ({
  throw: _("A throw"),
  walls: _("The walls are counted"),
  break: _("The break"),
  take: _("Tiles are taken"),
  return: _("Tiles are put back"),
  expose: _("A bonus tile is exposed"),
  discard: _("A discard"),
  meld: _("A meld"),
  win: _("A win"),
  look: _("A look at the tiles"),
  void: _("A throw does not count"),
})[id];

const unseen = () => ["", _("Not seen")];
const seats = () => [...SEATS.map((seat) => [seat, seatName(seat)]), unseen()];
const numberOrNull = (text) => (text === "" ? null : Number(text));
const who = (event) => choice(_("Player"), seats(), event.by, { name: "by" });
const count = (label, name, value) => field(label, { name, value, type: "number", min: 1, max: 72, inputmode: "numeric" });
const die = (event, n) => choice(_("Die {n}", { n: n + 1 }), [...[1, 2, 3, 4, 5, 6].map((pips) => [pips, pips]), unseen()], event.dice?.[n], { name: `die${n}` });

const readFace = (typed) => typed.trim().replace(/^\d.$|^bonus$/i, (text) => text.toLowerCase()).replace(/^[a-z][a-z\d]?$/i, (text) => text.toUpperCase()) || null;
const from = (event) => choice(_("On the discard of"), [["", "—"], ...seats().slice(0, 4)], event.from, { name: "from" });

const tilesForm = {
  fields: (event) => [who(event), field(_("Tiles, such as N10U N10L"), { name: "tiles", value: event.tiles?.join(" "), required: true })],
  read: (form) => ({ by: form.by || null, tiles: form.tiles.toUpperCase().split(/[\s,]+/).filter(Boolean) }),
};

const faceForm = {
  fields: (event) => [who(event), field(_("Face, such as 5m, RD or F2"), { name: "face", value: event.face, maxlength: 5 })],
  read: (form) => ({ by: form.by || null, face: readFace(form.face) }),
};

// For each kind of event that can be corrected or added: its fields, and the values that they give.
const FORMS = {
  throw: {
    fields: (event) => [h("div", { class: "pair" }, (event.dice ?? [null, null]).map((_each, n) => die(event, n))), who(event)],
    read: (form) => ({ by: form.by || null, dice: [form.die0, form.die1, form.die2].filter((die) => die !== undefined).map(numberOrNull) }),
  },
  walls: {
    fields: (event) => h("div", { class: "pair" }, SEATS.map((seat) => count(wallName(seat), seat, event.stacks?.[seat]))),
    read: (form) => ({ stacks: Object.fromEntries(SEATS.map((seat) => [seat, numberOrNull(form[seat])])) }),
  },
  break: {
    fields: (event) => [choice(_("Wall"), SEATS.map((seat) => [seat, wallName(seat)]), event.wall, { name: "wall" }), count(_("After stack"), "after", event.after)],
    read: (form) => ({ wall: form.wall, after: numberOrNull(form.after) }),
  },
  take: tilesForm,
  return: tilesForm,
  expose: faceForm,
  discard: faceForm,
  meld: {
    fields: (event) => [who(event), field(_("Faces, such as 3m 4m 5m"), { name: "faces", value: event.faces?.map((face) => face ?? "?").join(" ") }), from(event)],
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
  toast(judged.version === deal.version ? _("Nothing was changed.") : _("Judged again: {verdict}", { verdict: verdictName(judged.verdict) }));
}

function askAndSend(deal, title, fields, read, more) {
  ask(title, [fields, field(_("Note"), { name: "note", maxlength: 1000 }), more], _("Judge again"), (form) => send(deal, { ...read(form), note: form.note }));
}

const instead = (label, open, attributes) => button(label, () => {
  document.querySelector("dialog").close();
  open();
}, attributes);

export function correctEvent(deal, index) {
  const event = deal.events[index];
  const strike = () => askAndSend(deal, _("Strike it: it did not happen"), h("p", {}, describe(event)), () => ({ strike: event }));
  if (!Object.hasOwn(FORMS, event.event) || event.event === "void") return strike();
  const { fields, read } = FORMS[event.event];
  askAndSend(deal, describe(event), fields(event), (form) => ({ event, values: read(form) }), instead(_("Strike it: it did not happen"), strike, { class: "danger" }));
}

export function addEvent(deal, chosen) {
  const moments = deal.events.flatMap((event, n) => (event.event === "end" ? [] : [[n, `${minutes(event.t - originOf(deal))} ${describe(event)}`]]));
  ask(_("Add a missed event"), [
    choice(pgettext("kind of event", "What happened"), Object.keys(FORMS).map((kind) => [kind, eventKind(kind)]), "take", { name: "kind" }),
    choice(_("Just after"), moments, Math.min(chosen ?? Infinity, moments.length - 1), { name: "after" }),
  ], _("Next"), ({ kind, after }) => {
    const [before, next] = deal.events.slice(Number(after));
    const time = next ? (before.t + next.t) / 2 : before.t + 1;
    askAndSend(deal, eventKind(kind), FORMS[kind].fields({}), (form) => ({ add: { t: time, event: kind, ...FORMS[kind].read(form) } }));
  });
}

export function correctEast(deal) {
  const sideOf = (n) => (deal.east ? ` (${sideName(SIDES[(SIDES.indexOf(deal.east) + n) % 4])})` : "");
  const options = SEATS.map((seat, n) => [seat, seatName(seat) + sideOf(n)]);
  askAndSend(deal, _("Who is East"), choice(_("East is really the player shown as"), options, "E", { name: "east" }), ({ east }) => ({ east }));
}

/** The readings that most findings rest on. Any other event is corrected from the deal's timeline. */
export function offerCorrections(deal) {
  const readings = deal.events.map((event, index) =>
    ["walls", "throw", "break"].includes(event.event) && instead(describe(event), () => correctEvent(deal, index)));
  ask(_("What was misread?"), [readings, instead(_("Who is East"), () => correctEast(deal)), h("a", { href: `#deal/${deal.id}` }, _("See the whole deal"))]);
}

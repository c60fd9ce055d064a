// What a referee adds to a deal besides corrections: notes, findings and penalties. And the list of it all.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { penaltyName, seatName, SEATS, tableName, verdictName } from "../terms.js";
import { call, get } from "./api.js";
import { ask, button, card, chip, choice, field, when } from "./controls.js";
import { describeEntry, describePenalty } from "./events.js";

const noteField = (label, required) => field(label, { name: "note", maxlength: 1000, required });
const seatOptions = (players) => SEATS.map((seat) => [seat, [seatName(seat), players[seat]].filter(Boolean).join(" · ")]);

export const askForNote = (save) => ask(_("Add a note"), noteField(_("Note"), true), _("Save"), save);
export const addNote = ({ id, version }) => askForNote(({ note }) => call("POST", `deals/${id}/notes`, { note, version }));

export const checkByEye = ({ id, version }) =>
  ask(_("Mark as checked by eye"), [h("p", {}, _("You saw what the camera could not, and it was right. The camera's verdict stays beside yours.")), noteField(_("Note"))], _("Save"), ({ note }) => call("POST", `deals/${id}/check`, { note, version }));

export async function raiseFinding({ id, version, players }, time_s) {
  const { rules } = await get("rules");
  ask(_("Raise a finding"), [
    noteField(_("What went wrong"), true),
    choice(_("Rule"), [["other", _("Another matter")], ...rules.map(({ rule, title }) => [rule, title])], "other", { name: "rule" }),
    choice(_("Player"), [["", "—"], ...seatOptions(players)], "", { name: "seat" }),
  ], _("Save"), (form) => call("POST", `deals/${id}/findings`, { ...form, seat: form.seat || null, time_s, version }));
}

export const penaltyLine = (had) => [
  describePenalty(had.penalty), had.title, had.table_name && tableName(had.table_name),
  had.game && had.hand && _("Game {game}, hand {hand}", had), had.disputed && _("Rulings conflict"),
].filter(Boolean).join(" · ");

/** Penalties rise with repeats. With no seat, it is of all four players. */
export function penaltyHistory(history, seat) {
  const had = seat ? history[seat] ?? [] : Object.values(history).flat();
  return had.length > 0 && h("div", { class: "caution" }, h("strong", {}, _("Penalties so far in this event")), had.map((each) => h("p", {}, penaltyLine(each))));
}

export async function askForPenalty(finding, rule) {
  const { players, history } = await get(`deals/${finding.deal}`);
  const given = finding.penalty ?? { kind: "warning", seat: finding.seat ?? "" };
  const earlier = h("div");
  const points = field(_("Points taken off"), { name: "points", type: "number", min: 1, max: 1000000, inputmode: "numeric", value: given.points || null });
  const showHistory = (seat) => show(earlier, seat, () => seat && (penaltyHistory(history, seat) || h("p", { class: "soft" }, _("No penalty so far in this event."))));
  const showPoints = (kind) => ([points.hidden, points.control.disabled, points.control.required] = [kind === "warning", kind === "warning", kind === "points"]);
  showHistory(given.seat);
  showPoints(given.kind);
  ask(finding.title, [
    choice(_("Player"), [["", ""], ...seatOptions(players)], given.seat, { name: "seat", required: true, onchange: ({ target }) => showHistory(target.value) }),
    earlier,
    choice(_("Penalty"), ["warning", "points", "dead-hand"].map((kind) => [kind, penaltyName(kind)]), given.kind, { name: "kind", onchange: ({ target }) => showPoints(target.value) }),
    points, noteField(_("Note")),
  ], _("Confirm"), ({ kind, seat, note, ...form }) => rule({ note, penalty: { kind, seat, points: Number(form.points ?? 0) } }));
}

/** `givenOn` is the sentence that a ruling was given on, if the finding now reads otherwise. */
export const entryLine = (entry, givenOn) => h("p", { class: `soft ${entry.undone ? "undone" : ""}` },
  h("span", {}, [describeEntry(entry), entry.by, when(entry.at), entry.note].filter(Boolean).join(" · ")),
  entry.undone && ` (${_("Undone")})`, givenOn && ` ${_("Given on: “{message}”", { message: givenOn })}`);

export function historyCard({ id, version, entries, original }) {
  const row = (entry) => h("div", { class: "entry" },
    h("div", { class: entry.undone && "undone" },
      h("p", {}, describeEntry(entry)),
      h("p", { class: "soft" }, [entry.by, when(entry.at), entry.note, entry.undone && _("Undone")].filter(Boolean).join(" · ")),
      entry.set_aside && h("p", {}, chip("unsure", _("Not applied")), " ", entry.set_aside === "conflict" ? _("Another referee corrected this differently. Undo one of the two.") : entry.set_aside)),
    !entry.undone && entry.subject !== "orders" && button(_("Undo"), () => call("POST", `deals/${id}/undo`, { entry: entry.id, version }), { "aria-label": `${_("Undo")}: ${describeEntry(entry)}` }));
  return entries.length > 0 && card(_("What referees added"),
    original && h("p", {}, _("On the camera's own reading: {verdict}", { verdict: verdictName(original.verdict) })),
    entries.map(row));
}

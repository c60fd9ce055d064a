// What a referee adds to a deal besides corrections: notes, findings and penalties. And the list of it all.

import { h, show } from "../dom.js";
import { SEATS } from "../walls.js";
import { t } from "../words.js";
import { call, get } from "./api.js";
import { ask, button, card, chip, choice, field, tableName, when } from "./controls.js";
import { describeEntry, describePenalty } from "./events.js";

const noteField = (label, required) => field(label, { name: "note", maxlength: 1000, required });
const seatOptions = (players) => SEATS.map((seat) => [seat, [t(`seat.${seat}`), players[seat]].filter(Boolean).join(" · ")]);

export const askForNote = (save) => ask(t("note.add"), noteField(t("note"), true), t("save"), save);
export const addNote = ({ id, version }) => askForNote(({ note }) => call("POST", `deals/${id}/notes`, { note, version }));

export const checkByEye = ({ id, version }) =>
  ask(t("deal.check"), [h("p", {}, t("deal.check-why")), noteField(t("note"))], t("save"), ({ note }) => call("POST", `deals/${id}/check`, { note, version }));

export async function raiseFinding({ id, version, players }, time_s) {
  const { rules } = await get("rules");
  ask(t("deal.raise"), [
    noteField(t("deal.raise-what"), true),
    choice(t("results.rule"), [["other", t("deal.raise-other")], ...rules.map(({ rule, title }) => [rule, title])], "other", { name: "rule" }),
    choice(t("correct.who"), [["", "—"], ...seatOptions(players)], "", { name: "seat" }),
  ], t("save"), (form) => call("POST", `deals/${id}/findings`, { ...form, seat: form.seat || null, time_s, version }));
}

export const penaltyLine = (had) => [
  describePenalty(had.penalty), had.title, had.table_name && tableName(had.table_name),
  had.game && had.hand && t("deal.hand", had), had.disputed && t("finding.conflict"),
].filter(Boolean).join(" · ");

/** Penalties rise with repeats. With no seat, it is of all four players. */
export function penaltyHistory(history, seat) {
  const had = seat ? history[seat] ?? [] : Object.values(history).flat();
  return had.length > 0 && h("div", { class: "caution" }, h("strong", {}, t("penalty.earlier")), had.map((each) => h("p", {}, penaltyLine(each))));
}

export async function askForPenalty(finding, rule) {
  const { players, history } = await get(`deals/${finding.deal}`);
  const given = finding.penalty ?? { kind: "warning", seat: finding.seat ?? "" };
  const earlier = h("div");
  const points = field(t("penalty.how-many"), { name: "points", type: "number", min: 1, max: 1000000, inputmode: "numeric", value: given.points || null });
  const showHistory = (seat) => show(earlier, seat, () => seat && (penaltyHistory(history, seat) || h("p", { class: "soft" }, t("penalty.first"))));
  const showPoints = (kind) => ([points.hidden, points.control.disabled, points.control.required] = [kind === "warning", kind === "warning", kind === "points"]);
  showHistory(given.seat);
  showPoints(given.kind);
  ask(finding.title, [
    choice(t("correct.who"), [["", ""], ...seatOptions(players)], given.seat, { name: "seat", required: true, onchange: ({ target }) => showHistory(target.value) }),
    earlier,
    choice(t("penalty.kind"), ["warning", "points", "dead-hand"].map((kind) => [kind, t(`penalty.${kind}`)]), given.kind, { name: "kind", onchange: ({ target }) => showPoints(target.value) }),
    points, noteField(t("note")),
  ], t("confirm"), ({ kind, seat, note, ...form }) => rule({ note, penalty: { kind, seat, points: Number(form.points ?? 0) } }));
}

/** `givenOn` is the sentence that a ruling was given on, if the finding now reads otherwise. */
export const entryLine = (entry, givenOn) => h("p", { class: `soft ${entry.undone ? "undone" : ""}` },
  h("span", {}, [describeEntry(entry), entry.by, when(entry.at), entry.note].filter(Boolean).join(" · ")),
  entry.undone && ` (${t("entry.undone")})`, givenOn && ` ${t("ruling.given-on", { message: givenOn })}`);

export function historyCard({ id, version, entries, original }) {
  const row = (entry) => h("div", { class: "entry" },
    h("div", { class: entry.undone && "undone" },
      h("p", {}, describeEntry(entry)),
      h("p", { class: "soft" }, [entry.by, when(entry.at), entry.note, entry.undone && t("entry.undone")].filter(Boolean).join(" · ")),
      entry.set_aside && h("p", {}, chip("unsure", t("entry.set-aside")), " ", entry.set_aside === "conflict" ? t("entry.conflict") : entry.set_aside)),
    !entry.undone && entry.subject !== "orders" && button(t("undo"), () => call("POST", `deals/${id}/undo`, { entry: entry.id, version }), { "aria-label": `${t("undo")}: ${describeEntry(entry)}` }));
  return entries.length > 0 && card(t("history.title"),
    original && h("p", {}, t("history.original", { verdict: t(`verdict.${original.verdict}`) })),
    entries.map(row));
}

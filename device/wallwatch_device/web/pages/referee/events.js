// A deal's events in words, and the walls as they stood after each.

import { _ } from "../gettext.js";
import { faceNames, orderText, penaltyName, rulingName, seatName, SEATS, sideName, wallName } from "../terms.js";

const eventText = (id, values) => ({
  deal: _("New deal; East: {side}", values),
  shuffle: _("Shuffled by {seat}", values),
  walls: _("Walls of {stacks} stacks", values),
  throw: _("{seat} throws {dice}", values),
  void: _("The throw does not count"),
  break: _("Break after stack {after} of {wall}", values),
  take: _("{seat} takes {tiles}", values),
  return: _("{seat} puts back {tiles}", values),
  "face-up": _("A tile is face up: {tiles}", values),
  look: _("{seat} looks at the tiles", values),
  expose: _("{seat} exposes {face}", values),
  discard: _("{seat} discards {face}", values),
  meld: _("{seat} melds {face}", values),
  indicator: _("The indicator is {face}", values),
  win: _("{seat} lays the hand open", values),
  blind: _("The view is blocked"),
  clear: _("The view is clear again"),
  end: _("End"),
})[id];

const entryText = (id, values) => ({
  add: _("Added: {event}", values),
  strike: _("Struck: {event}", values),
  finding: _("Raised a finding"),
  undo: _("Undid an earlier entry"),
})[id];

const orUnseen = (value) => value ?? "?";

export function describe(event) {
  if (event.event === "meld" && (event.adds || event.faces?.length === 4)) return _("{seat} declares a kong", { seat: seatName(event.by) });
  if (event.tiles?.length === 0) return _("Tiles are being dealt");
  return eventText(event.event, {
    seat: [event.by].flat().map(seatName).join(", "),
    side: event.east ? sideName(event.east) : "?",
    dice: (event.dice ?? [null, null]).map(orUnseen).join(" + "),
    stacks: SEATS.map((seat) => orUnseen(event.stacks?.[seat])).join(" · "),
    wall: event.wall ? wallName(event.wall) : "?",
    after: orUnseen(event.after),
    tiles: (event.tiles ?? [event.slot]).map(orUnseen).join(" "),
    face: faceNames(event.faces ?? [event.face]),
  });
}

export const describePenalty = ({ kind, points, player, seat }) => `${penaltyName(kind)}${points ? ` −${points}` : ""}: ${player || seatName(seat)}`;

/** What a referee added to the record. */
export function describeEntry({ kind, decision, penalty, logged, values, east, order }) {
  if (kind === "ruling") return [rulingName(decision), penalty && describePenalty(penalty)].filter(Boolean).join(" · ");
  if (kind === "change") return `${describe(logged)} → ${describe({ ...logged, ...values })}`;
  if (kind === "east") return _("The player shown as {seat} is East.", { seat: seatName(east) });
  if (kind === "order") return orderText(order);
  return { note: _("Note"), check: _("Checked by eye") }[kind] ?? entryText(kind, { event: logged && describe(logged) });
}

/** Where a deal's times count from: its video's first frame, so that they are the player's. */
export const originOf = (deal) => deal.recording?.clip_start_s ?? (deal.review ? 0 : deal.start_s);

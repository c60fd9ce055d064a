// A deal's events in words, and the walls as they stood after each.

import { SEATS } from "../walls.js";
import { faceNames, t } from "../words.js";

const seatName = (seat) => t(`seat.${seat ?? "unknown"}`);
const orUnseen = (value) => value ?? "?";

export function describe(event) {
  if (event.tiles?.length === 0) return t("event.take-unread");
  return t(`event.${event.event}`, {
    seat: [event.by].flat().map(seatName).join(", "),
    side: event.east ? t(`side.${event.east}`) : "?",
    dice: (event.dice ?? [null, null]).map(orUnseen).join(" + "),
    stacks: SEATS.map((seat) => orUnseen(event.stacks?.[seat])).join(" · "),
    wall: event.wall ? t(`wall.${event.wall}`) : "?",
    after: orUnseen(event.after),
    tiles: (event.tiles ?? [event.slot]).map(orUnseen).join(" "),
    face: faceNames(event.faces ?? [event.face]),
  });
}

export const describePenalty = ({ kind, points, player, seat }) => `${t(`penalty.${kind}`)}${points ? ` −${points}` : ""}: ${player || seatName(seat)}`;

/** What a referee added to the record. */
export function describeEntry({ kind, decision, penalty, logged, values, east, order }) {
  if (kind === "ruling") return [t(`ruling.${decision}`), penalty && describePenalty(penalty)].filter(Boolean).join(" · ");
  if (kind === "change") return `${describe(logged)} → ${describe({ ...logged, ...values })}`;
  if (kind === "east") return t("history.east", { seat: seatName(east) });
  if (kind === "order") return t(`order.${order}`);
  return t({ note: "note", check: "verdict.checked" }[kind] ?? `entry.${kind}`, { event: logged && describe(logged) });
}

export function tableAfter(deal, index) {
  const gone = new Set();
  let [dice, gap] = [[], null];
  for (const event of deal.events.slice(0, index + 1)) {
    if (event.event === "take") event.tiles.forEach((slot) => gone.add(slot));
    if (event.event === "return") event.tiles.forEach((slot) => gone.delete(slot));
    if (event.event === "throw") dice = [...dice, event.dice ?? [null, null]];
    if (event.event === "void") dice = dice.slice(0, -1);
    if (event.event === "break") gap = event;
  }
  const built = SEATS.flatMap((seat) => Array.from({ length: deal.stacks[seat] ?? 0 }, (_, n) => [`${seat}${n + 1}U`, `${seat}${n + 1}L`]).flat());
  return { stacks: deal.stacks, slots: built.filter((slot) => !gone.has(slot)), gap, dice, east: deal.east ?? "bottom", players: deal.players };
}

// The four walls from above. Each is drawn as if its owner sat at the bottom, then turned into place.

import { svg } from "./dom.js";
import { _ } from "./gettext.js";
import { seatName } from "./terms.js";

export const SEATS = ["E", "S", "W", "N"];
export const SIDES = ["bottom", "right", "top", "left"];

const WALL_Y = 61;
const DEPTH = 10;
const LENGTH = 115;
const GAP = 3;
const PIPS = {
  1: [[0, 0]],
  2: [[-1, 1], [1, -1]],
  3: [[-1, 1], [0, 0], [1, -1]],
  4: [[-1, -1], [-1, 1], [1, -1], [1, 1]],
  5: [[-1, -1], [-1, 1], [0, 0], [1, -1], [1, 1]],
  6: [[-1, -1], [-1, 0], [-1, 1], [1, -1], [1, 0], [1, 1]],
};

const stackOf = (name) => ({ wall: name[0], number: parseInt(name.slice(1), 10) });

/** Where findings happened and where they should have, as `drawWalls` takes them. */
export function marksOf(findings, east) {
  const marks = {};
  for (const [kind, places] of findings.flatMap((finding) => Object.entries(marksOfOne(finding, east)))) {
    marks[kind] = (marks[kind] ?? []).concat(places ?? []);
  }
  return marks;
}

function marksOfOne(finding, east) {
  const seatAt = (side) => SEATS[(SIDES.indexOf(side) - SIDES.indexOf(east ?? "bottom") + 4) % 4];
  if (finding.facts.due_side) {
    return { wrongSeat: seatAt(finding.facts.side), rightSeat: seatAt(finding.facts.due_side) };
  }
  const seats = { wrongSeat: finding.seat, rightSeat: finding.facts.due_seat };
  if (finding.rule !== "break-position") return { ...seats, wrong: finding.seen, right: finding.expected };
  // The sentence speaks of the nearest gap that the dice allow, so the drawing shows that one.
  return { wrongGaps: finding.seen, rightGaps: finding.expected.slice(0, 1) };
}

/**
 * `table` has stacks, slots, gap, dice, east and players. `from` is the side of the picture that is drawn
 * at the bottom. With `facing`, each seat's name faces its own player.
 */
export function drawWalls(table, marks, { from = "bottom", facing = false } = {}) {
  const turns = SIDES.indexOf(table.east ?? "bottom") - SIDES.indexOf(from);
  const walls = SEATS.map((seat, n) => {
    const angle = -90 * (((turns + n) % 4 + 4) % 4);
    const upright = (x, y) => `translate(${x} ${y}) rotate(${-angle})`;
    return svg("g", { transform: `rotate(${angle})`, "data-wall": seat },
      wall(seat, table, marks, upright), seatLabel(seat, table, marks, !facing && angle === -180));
  });
  return svg("svg", { class: "walls", viewBox: "-100 -100 200 200", role: "img", "aria-label": _("The four walls, from above") },
    svg("rect", { class: "cloth", x: -100, y: -100, width: 200, height: 200, rx: 9 }), walls, dice(table.dice ?? []));
}

function wall(seat, table, marks, upright) {
  const count = table.stacks?.[seat] ?? 18;
  const pitch = LENGTH / Math.max(count, 18);
  const gap = table.gap?.wall === seat && table.gap.after < count ? table.gap.after : null;
  const shift = (place) => (gap === null ? 0 : (Math.sign(gap - place) * GAP) / 2);
  // A place is counted in stacks from the owner's right end.
  const x = (place) => (count / 2 - place) * pitch + shift(place);
  const here = (names) => (names ?? []).map(stackOf).filter((stack) => stack.wall === seat).map((stack) => stack.number);
  const [wrong, right] = [here(marks.wrong), here(marks.right)];

  const stacks = Array.from({ length: count }, (_each, n) => {
    const height = ["U", "L"].filter((level) => table.slots?.includes(`${seat}${n + 1}${level}`)).length;
    const box = { x: x(n + 0.5) - pitch / 2 + 0.4, y: WALL_Y, width: pitch - 0.8, rx: 1 };
    const kind = right.includes(n + 1) ? "right" : wrong.includes(n + 1) ? "wrong" : "";
    return svg("g", { class: `stack ${kind}`, "data-stack": `${seat}${n + 1}` },
      svg("rect", { ...box, class: "place", height: DEPTH }),
      height > 0 && svg("rect", { ...box, class: "tile", y: WALL_Y + DEPTH - (height * DEPTH) / 2, height: (height * DEPTH) / 2 }));
  });
  const cross = (at) => svg("path", { class: "cross", d: `M${at - 2.2} ${WALL_Y + 12.6}l4.4 4.4m0-4.4l-4.4 4.4` });
  const arrow = (at) => svg("path", { class: "arrow", d: `M${at} ${WALL_Y - 1.5}l-3.2-6.5h6.4z` });
  const line = (at, kind) => svg("path", { class: `gap ${kind}`, d: `M${at} ${WALL_Y - 1}v${DEPTH + 2}` });
  const counts = (marks.counted ?? []).map(stackOf).map(({ wall: owner, number }, n) =>
    owner === seat && svg("text", { class: "counted", transform: upright(x(number - 0.5), WALL_Y + DEPTH + 3.6 + (n % 2) * 5.8) }, n + 1));
  return [
    stacks,
    counts,
    [...new Set(wrong)].map((n) => cross(x(n - 0.5))),
    [...new Set(right)].map((n) => arrow(x(n - 0.5))),
    here(marks.wrongGaps).map((n) => [line(x(n), "wrong"), cross(x(n))]),
    here(marks.rightGaps).map((n) => [
      line(x(n), "right"), arrow(x(n)), svg("text", { class: "count", transform: upright(x(n), WALL_Y - 15) }, n),
    ]),
  ];
}

function seatLabel(seat, table, marks, turnOver) {
  const kind = ["wrong", "right"].find((each) => marks[`${each}Seat`]?.includes(seat)) ?? "";
  const counts = (marks.countedSeats ?? []).flatMap((each, n) => (each === seat ? [n + 1] : []));
  const player = [...(table.players?.[seat] ?? "")];
  const short = player.length > 12 ? `${player.slice(0, 11).join("")}…` : player.join("");
  const name = [table.east && seatName(seat), short, counts.join(", ")].filter(Boolean).join(" · ");
  const sign = { wrong: "× ", right: "▲ ", "": "" }[kind];
  return svg("text", { class: `seat ${kind} ${seat === "E" ? "east" : ""}`, transform: `translate(0 ${marks.counted ? 93 : 89}) rotate(${turnOver ? 180 : 0})` },
    sign + (name || (kind && seatName(seat))));
}

function dice(throws) {
  const shown = throws.slice(-3);
  return shown.map((pair, row) =>
    pair.map((value, column) =>
      svg("g", { class: "die", transform: `translate(${(column - (pair.length - 1) / 2) * 22} ${(row - (shown.length - 1) / 2) * 23})` },
        svg("rect", { x: -9, y: -9, width: 18, height: 18, rx: 3.5 }),
        value ? PIPS[value].map(([x, y]) => svg("circle", { cx: x * 4.6, cy: y * 4.8, r: value === 1 ? 2.8 : 1.8 })) : svg("text", {}, "?"))));
}

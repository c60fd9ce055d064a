// Practice with no camera. The service throws the dice and judges; this page only knows what was tapped.

import { drawn, h, icon, show } from "../dom.js";
import { _ } from "../gettext.js";
import { ownLanguage, speak } from "../language.js";
import { request } from "../service.js";

const CLOSE_UP = 6;
const part = (id) => document.getElementById(id);
const stackOf = (slot) => slot.slice(0, -1);
const gapAfter = (stack) => `${stack}|`;
const record = JSON.parse(sessionStorage.practice ?? '{"right": 0, "mistakes": [], "tips": []}');

/** As the service threw it. */
let deal;
/** `at` is the place in the ring that the learner points at, and `due` what the service says comes next. */
let now;
let isBusy = false;
/** The scene that the drawing was last asked for. */
let asked;

const stackAt = (place) => deal.ring.at(place % deal.ring.length);
const attempt = (gap, takes) => request("POST", "practice/attempt", { body: { rules: deal.rules, throws: deal.throws, gap, takes } });

/** Redraws after an action, or says why it failed. */
const acting = (action) => async (event) => {
  if (isBusy) return;
  isBusy = true;
  const focused = document.activeElement.id;
  try {
    await action(event);
  } catch (error) {
    complain(error);
  }
  isBusy = false;
  draw();
  if (document.activeElement === document.body) (part(focused) ?? part("controls").querySelector("button:enabled"))?.focus({ preventScroll: true });
};
const button = (id, label, action, attributes) => h("button", { id, onclick: acting(action), ...attributes }, label);

async function throwDice(rules = deal?.rules) {
  deal = await request("GET", "practice", { query: rules ? { rules } : {} });
  now = { at: null, gap: null, takes: [], taken: [], chosen: [], due: null, marks: null, said: null };
}

function point(at) {
  Object.assign(now, { at, marks: null });
}

/** Stacks are smaller than a finger, so a tap means the nearest. */
function pointAtTap({ clientX, clientY }) {
  if (!part("table").firstChild) return;
  const distances = deal.ring.map((stack) => {
    const box = part("table").querySelector(`[data-slot="${stack}L"]`).getBoundingClientRect();
    return Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
  });
  point(distances.indexOf(Math.min(...distances)));
}

async function breakWall() {
  const gap = stackAt(now.at);
  const judged = await attempt(gap, []);
  if (!judged.rule) Object.assign(now, { gap, due: judged.due });
  await note(judged, { wrong: [gapAfter(gap)], right: judged.due.places.map(gapAfter) });
}

async function take(seat) {
  const takes = [...now.takes, { seat, slots: now.chosen }];
  const judged = await attempt(now.gap, takes);
  const right = judged.due ? [judged.due.seat, ...judged.due.places] : [];
  const wrong = [seat, ...now.chosen].filter((name) => !right.includes(name));
  if (!judged.rule) {
    const first = judged.taken[now.taken.length];
    Object.assign(now, { takes, taken: judged.taken, due: judged.due, at: deal.ring.indexOf(stackOf(first)) + CLOSE_UP / 2 - 1 });
  }
  now.chosen = [];
  await note(judged, { wrong, right });
}

async function note({ rule, text }, marks) {
  Object.assign(now, { marks: rule ? marks : null, said: { wrong: Boolean(rule), lines: [text] } });
  if (rule) record.mistakes = [...record.mistakes.slice(-499), rule];
  else record.right++;
  sessionStorage.practice = JSON.stringify(record);
  if (rule) await fetchTips();
}

async function fetchTips() {
  record.tips = (await request("POST", "practice/tips", { body: { mistakes: record.mistakes } })).tips;
}

function hint() {
  const [seats, count, gap] = deal.count;
  const steps = now.gap ? [now.due] : deal.count;
  now.marks = now.gap ? { right: [now.due.seat, ...now.due.places] } : { counted_seats: seats.places, counts: [count.places], right: gap.places.map(gapAfter) };
  now.said = { lines: steps.map((step) => step.text) };
}

/** A lower tile cannot be lifted without the one on it. */
function choose(slot) {
  const [upper, lower] = ["U", "L"].map((level) => stackOf(slot) + level);
  const others = now.chosen.filter((chosen) => chosen !== upper && chosen !== lower);
  const lifted = slot === lower ? [upper, lower].filter((each) => !now.taken.includes(each)) : [upper];
  Object.assign(now, { chosen: now.chosen.includes(slot) ? others : [...others, ...lifted], marks: null });
}

/** No tap waits for it, and only the latest answer is shown. */
async function drawTable() {
  const slots = deal.ring.flatMap((stack) => [`${stack}U`, `${stack}L`]).filter((slot) => !now.taken.includes(slot));
  const pointed = now.gap ? now.chosen : now.at === null ? [] : [gapAfter(stackAt(now.at))];
  const scene = (asked = { stacks: deal.stacks, slots, gap: now.gap, dice: deal.throws, east: "bottom", ...(now.marks ?? { right: pointed }) });
  const { drawing } = await request("POST", "practice/drawing", { body: scene });
  if (scene === asked) show(part("table"), drawing, drawn);
}

function drawSaid() {
  show(part("said"), now.said, (said) => said && h("div", { class: `verdict ${said.wrong ? "wrong" : ""}` },
    "wrong" in said && icon(said.wrong ? "cross" : "tick"), h("div", { class: "column" }, said.lines.map((line) => h("p", {}, line)))));
}

function complain(error) {
  now = { ...now, said: { wrong: true, lines: [error.message] } };
  drawSaid();
}

function draw() {
  drawSaid();
  if (!deal) return;
  drawTable().catch(complain);
  show(part("rules"), deal.rulesets, () => h("select", { "aria-label": _("Ruleset"), onchange: acting(({ target }) => throwDice(target.value)) },
    Object.entries(deal.rulesets).map(([name, title]) => h("option", { value: name, selected: name === deal.rules }, title))));
  show(part("controls"), [deal.throws, now.at, now.gap, now.chosen, now.taken], () => (!now.gap ? drawBreaking() : now.due && drawTaking()));
  show(part("tools"), Boolean(now.gap && !now.due), (isDone) => [
    !isDone && button("hint", _("Show me"), hint),
    button("again", _("Throw again"), () => throwDice(), { class: isDone && "primary" }),
  ]);
  part("summary").hidden = record.right + record.mistakes.length === 0;
  show(part("summary"), record, () => [
    h("h2", {}, _("What to practise")),
    h("p", { class: "soft" }, _("Right: {right}. Wrong: {wrong}.", { right: record.right, wrong: record.mistakes.length })),
    record.tips.length > 0 ? h("ul", { class: "column" }, record.tips.map((tip) => h("li", {}, tip.text))) : h("p", {}, _("No mistakes so far.")),
  ]);
}

const stepper = (id, sign, label, by) => button(id, sign, () => point(now.at === null ? 0 : now.at + by), { "aria-label": label });
const steppers = (between) => [stepper("left", "◀", _("One stack to the left"), 1), between, stepper("right", "▶", _("One stack to the right"), -1)];
const named = (stack) => ({ seat: deal.seats[stack[0]], number: stack.slice(1) });

const drawBreaking = () => [
  h("p", {}, deal.thrown.join(" "), " ", h("strong", {}, _("Tap the last stack that you count."))),
  h("div", { class: "even" }, steppers(
    button("break", now.at === null ? _("Break the wall") : _("Break: {seat}, after {number}", named(stackAt(now.at))), breakWall, { class: "primary", disabled: now.at === null }))),
];

/** The close-up shows the wall as its owner sees it, so the numbers rise to the left. */
function drawTaking() {
  const stacks = Array.from({ length: CLOSE_UP }, (_item, n) => stackAt(now.at + CLOSE_UP / 2 - n));
  const tile = (slot, label) => {
    const isChosen = now.chosen.includes(slot);
    return button(slot, isChosen && icon("tick"), () => choose(slot), { "aria-label": label, "aria-pressed": String(isChosen), disabled: now.taken.includes(slot) });
  };
  return [
    h("p", {}, h("strong", {}, _("Tap the next tiles, and then who takes them."))),
    h("div", { class: "close-up" }, steppers(stacks.map((stack) => h("div", { class: stack === now.gap && "after-gap" },
      tile(`${stack}U`, _("{seat}, stack {number}, upper tile", named(stack))),
      tile(`${stack}L`, _("{seat}, stack {number}, lower tile", named(stack))),
      stack.slice(1))))),
    h("div", { class: "even" }, Object.entries(deal.seats).map(([seat, name]) => button(`seat-${seat}`, name, () => take(seat), { disabled: now.chosen.length === 0 }))),
  ];
}

await speak(ownLanguage());
document.querySelector("h1").textContent = _("Practice");
part("table").addEventListener("click", acting(pointAtTap));
acting(() => Promise.all([throwDice(), fetchTips()]))();

// The table display. It shows what the service sends, and only says "not watched" on its own.

import { h, icon, minutes, show } from "./dom.js";
import { _, pgettext } from "./gettext.js";
import { language, speak } from "./language.js";
import { displayMessage } from "./phone/messages.js";
import { follow } from "./stream.js";
import { cameraState, listed, orderText, phaseName, roundName, seatName } from "./terms.js";
import { ask } from "./visitor.js";
import { drawWalls, marksOf } from "./walls.js";

const stepName = (id) => ({
  walls: _("Walls"),
  throws: _("Dice"),
  break: pgettext("step of a deal", "Break"),
  dealing: pgettext("step of a deal", "Deal"),
  replacements: _("Bonus"),
})[id];

const stepState = (id) => ({ waiting: _("not yet checked"), verified: _("right"), unverified: _("not verified"), fault: _("wrong") })[id];

const STEP_ICONS = { waiting: "dot", verified: "tick", unverified: "question", fault: "cross" };
const MOST_ALERTS = 3;
const SUM = /((?:\d+ \+ )+\d+ = \d+)/;
const part = (id) => document.getElementById(id);
let look = { language: "en", screen_turn: 0, display_side: "bottom" };

function draw(state) {
  look = { language, screen_turn: state.screen_turn, display_side: state.display_side };
  const message = messageOf(state);
  Object.assign(part("screen").dataset, { turn: state.screen_turn, tone: message.tone });
  show(part("picture"), pictureOf(state, message), drawPicture);
  show(part("top"), [look, state.name, state.game], () => drawTop(state));
  show(part("foot"), [look, message.tone, state.steps, state.camera, state.recording, state.mode], () => drawFoot(state, message));
  show(part("message"), [look, message], () => drawMessage(message));
  fit();
}

/** The one thing that the players most need to read. */
function messageOf(state) {
  const fault = state.alerts.find((alert) => alert.severity === "fault");
  const alert = fault ?? state.alerts[0];
  if (state.order) return { tone: "notice", kicker: _("The referee's order"), icon: "alert", headline: orderText(state.order) };
  if (alert) {
    const more = state.alerts.filter((other) => other !== alert);
    const [shown, named] = [more.slice(0, MOST_ALERTS - 1), more.slice(MOST_ALERTS - 1)];
    const [headline, detail] = fault ? [alert.remedy, alert.message] : [alert.message];
    const others = [
      ...shown.map((other) => [other.message, fault && other.severity === "fault" && other.remedy !== headline && other.remedy]),
      named.length > 0 && [_("Also: {titles}", { titles: listed(named.map((other) => other.title)) })],
    ];
    return { tone: fault ? "alert" : "notice", kicker: alert.title, icon: fault ? "alert" : "clock", headline, lines: [detail], others, alerts: [alert, ...shown] };
  }
  const aboutPhone = state.phone && displayMessage(state.phone);
  if (aboutPhone) return aboutPhone;
  // An unpaired table still works, so its code gives way to a deal.
  if (state.pairing && !(state.camera === "watching" && ["throwing", "breaking", "dealing", "replacing"].includes(state.phase))) {
    return { tone: "calm", headline: _("Pair the referee's phone"), pairing: state.pairing, laptop: state.camera === "none" };
  }
  if (state.camera !== "watching") {
    return { tone: "unwatched", icon: "unseen", kicker: cameraState(state.camera), headline: _("The table is not being watched.") };
  }
  const between = ["idle", "over", "shuffling"].includes(state.phase);
  const lines = [
    state.discard_s != null && _("East discards within {seconds} s", { seconds: Math.ceil(state.discard_s) }),
    between && state.game?.change_seats && _("New round: take the seats shown."),
  ];
  if (state.to_practise.length > 0) return { tone: "calm", headline: _("What to practise"), lines: state.to_practise };
  // Only what follows the latest throw: the dice and the count of seats stay in the drawing.
  const thrown = state.coach.slice(0, -1).findLastIndex((step) => step.action === "throw");
  const steps = state.coach.slice(thrown + 1).map((step) => step.text);
  const headline = steps.pop() ?? (state.next && hint(state.next));
  if (headline) return { tone: "calm", kicker: pgettext("step of a deal", "Next"), leadIn: steps, headline, lines, next: state.next };
  return { tone: "calm", headline: phaseName(state.phase), lines };
}

/** Where the lesson has no step. */
function hint({ action, seat }) {
  if (action === "discard") return _("Expose any bonus tiles; then {seat} discards.", { seat: seatName(seat) });
  return { shuffle: _("All four shuffle the tiles, face down, and build the walls."), build: _("Each builds a wall, two tiles high."), break: _("Add up the dice, count from the right, and break the wall.") }[action];
}

function coachMarks({ next, coach }) {
  const places = (action) => coach.find((step) => step.action === action)?.places;
  return { rightSeat: next.seat, right: next.slots, rightGaps: places("break"), counted: places("count"), countedSeats: places("seats") };
}

function pictureOf(state, { alerts = [], next, pairing, qr = pairing?.qr }) {
  if (qr) return { qr, look };
  const dealing = Object.keys(state.stacks ?? {}).length > 0 && (alerts.length > 0 || state.phase !== "over");
  const east = dealing ? state.east ?? state.game?.east : state.game?.east;
  const marks = next ? coachMarks(state) : marksOf(alerts, east);
  // Names belong to the game's seats, which are not the deal's if the wrong player deals. They are never guessed.
  const players = east && east === state.game?.east ? state.game?.players : {};
  const walls = dealing ? { stacks: state.stacks, slots: state.slots, gap: state.gap, dice: state.dice } : {};
  return { table: { ...walls, east, players }, marks, legend: alerts.length > 0, look };
}

function drawPicture({ qr, table, marks, legend }) {
  if (qr) return h("img", { src: qr, alt: _("QR code for pairing") });
  const marked = (kind) => ["", "Seat", "Gaps"].some((what) => marks[kind + what]?.length > 0);
  return [
    drawWalls(table, marks, { from: look.display_side, facing: true }),
    legend && h("p", { class: "legend" },
      marked("wrong") && h("span", { class: "wrong" }, `× ${pgettext("on the walls", "What happened")}`),
      marked("right") && h("span", { class: "right" }, `▲ ${_("What was due")}`)),
  ];
}

function drawTop({ name, game }) {
  if (!game) return h("p", {}, name || "wallwatch");
  const where = game.state === "complete" ? _("All hands played") : _("{round} · Hand {hand}", { hand: game.hand, round: roundName(game.round) });
  return [
    h("p", {}, where),
    h("p", { class: `clock ${game.closing ? "closing" : ""}` },
      game.state === "paused" ? h("small", {}, _("Paused")) : game.closing && icon("clock"), minutes(Math.ceil(game.left_s))),
  ];
}

const withSums = (sentence) => sentence.split(SUM).map((text, n) => (n % 2 ? h("span", { class: "sum" }, text) : text));

function drawMessage({ kicker, icon: sign, leadIn = [], headline, lines = [], others = [], pairing, laptop, next, otherPhone }) {
  const data = next && { "data-action": next.action, "data-seat": next.seat, "data-slots": next.slots.join(" ") };
  return [
    kicker && h("p", { class: "kicker" }, sign && icon(sign), kicker),
    leadIn.map((line) => h("p", { class: "lead-in" }, withSums(line))),
    h("h1", data, withSums(headline)),
    lines.filter(Boolean).map((line) => h("p", {}, withSums(line))),
    others.filter(Boolean).map(([what, remedy]) => h("p", { class: "other" }, withSums(what), remedy && h("strong", {}, " ", remedy))),
    otherPhone && h("p", {}, h("button", { onclick: () => ask("DELETE", "camera/phone").catch(() => {}) }, otherPhone)),
    pairing && [
      h("p", {}, _("Scan the code, or open {url} and type:", { url: pairing.url })),
      h("p", { class: "pin" }, pairing.pin.replace(/.{4}/, "$& ")),
      pairing.other_url && h("p", { class: "aside" }, _("If that does not open: {url}", { url: pairing.other_url })),
      pairing.url.startsWith("https:") && h("p", { class: "aside" }, _("The phone warns once that it does not know this device: go on."), " ", _("Certificate, SHA-256: {fingerprint}", { fingerprint: `${pairing.fingerprint.slice(0, 47)}…` })),
      laptop && h("p", {}, h("a", { href: `/referee#pair=${pairing.pin}` }, _("Or referee on this device"))),
    ],
  ];
}

function drawFoot({ steps = {}, camera, recording, mode }, { tone }) {
  const items = Object.entries(steps).map(([step, state]) =>
    h("li", { class: state, "data-step": step, "aria-label": `${stepName(step)}: ${stepState(state)}` }, icon(STEP_ICONS[state]), stepName(step)));
  const notes = [mode === "trial" && _("Silent trial: no alerts are shown here"), recording && _("Deals are recorded")].filter(Boolean);
  return [
    camera !== "watching" && tone !== "unwatched" && h("p", { class: "unwatched" }, icon("unseen"), `${_("The table is not being watched.")} ${cameraState(camera)}`),
    items.length > 0 && h("ol", { class: "steps" }, items),
    notes.length > 0 && h("p", { class: "small-print" }, notes.join(" · ")),
  ];
}

/** Sentences differ in length, by rule and by language. Each is as large as will fit. */
function fit() {
  const box = part("message");
  for (let scale = 1; scale > 0.4; scale -= 0.05) {
    box.style.setProperty("--fit", scale);
    if (box.scrollHeight <= box.clientHeight && [...box.children].every((line) => line.scrollWidth <= line.clientWidth)) return;
  }
}

let latest;

async function take(state) {
  latest = state;
  await speak(state.language);
  draw(latest);
}

follow("/api/v1/table/stream", take, () => draw((latest = { ...look, camera: "down", alerts: [] })));

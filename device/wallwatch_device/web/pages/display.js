// The table display. It shows what the service sends, and only says "not watched" on its own.

import { drawn, h, icon, minutes, show } from "./dom.js";
import { _, pgettext } from "./gettext.js";
import { language, speak } from "./language.js";
import { displayMessage } from "./phone/messages.js";
import { request } from "./service.js";
import { drawSteps } from "./steps.js";
import { follow } from "./stream.js";
import { cameraState, listed, orderText, phaseName, roundName, seatName, tableName } from "./terms.js";

const MOST_ALERTS = 3;
const SUM = /((?:\d+ \+ )+\d+ = \d+)/;
const part = (id) => document.getElementById(id);
let look = { language: "en", screen_turn: 0 };

function draw(state) {
  look = { language, screen_turn: state.screen_turn };
  const message = messageOf(state);
  Object.assign(part("screen").dataset, { turn: state.screen_turn, tone: message.tone });
  show(part("picture"), [look, message.qr ?? message.pairing?.qr, state.drawing, message.isAlert], drawPicture);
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
    return { tone: fault ? "alert" : "notice", kicker: alert.title, icon: fault ? "alert" : "clock", headline, lines: [detail], others, isAlert: true };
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

function drawPicture([, qr, drawing, isAlert]) {
  if (qr) return h("img", { src: qr, alt: _("QR code for pairing") });
  const walls = drawn(drawing);
  return !walls ? icon("unseen") : [
    walls,
    isAlert && h("p", { class: "legend" },
      walls.querySelector(".wrong") && h("span", { class: "wrong" }, `× ${pgettext("on the walls", "What happened")}`),
      walls.querySelector(".right") && h("span", { class: "right" }, `▲ ${_("What was due")}`)),
  ];
}

function drawTop({ name, game }) {
  if (!game) return h("p", {}, name ? tableName(name) : "wallwatch");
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
    otherPhone && h("p", {}, h("button", { onclick: () => request("DELETE", "camera/phone").catch(() => {}) }, otherPhone)),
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
  const notes = [mode === "trial" && _("Silent trial: no alerts are shown here"), recording && _("Deals are recorded")].filter(Boolean);
  return [
    camera !== "watching" && tone !== "unwatched" && h("p", { class: "unwatched" }, icon("unseen"), `${_("The table is not being watched.")} ${cameraState(camera)}`),
    drawSteps(steps),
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

follow("/api/v1/table/stream?drawing=display", take, () => draw((latest = { ...look, camera: "down", alerts: [] })));

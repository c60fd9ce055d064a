// The table display. It shows what the service sends, and only says "not watched" on its own.

import { h, icon, minutes, show } from "./dom.js";
import { displayMessage } from "./phone/messages.js";
import { follow } from "./stream.js";
import { ask, speak } from "./visitor.js";
import { drawWalls, marksOf } from "./walls.js";
import { setLanguage, t } from "./words.js";

const STEP_ICONS = { waiting: "dot", verified: "tick", unverified: "question", fault: "cross" };
const SUM = /((?:\d+ \+ )+\d+ = \d+)/;
const part = (id) => document.getElementById(id);
let look = { language: "en", screen_turn: 0, display_side: "bottom" };

function draw(state) {
  look = { language: state.language, screen_turn: state.screen_turn, display_side: state.display_side };
  setLanguage(state.language);
  speak(state.language);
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
  if (state.order) return { tone: "notice", kicker: t("order.from"), icon: "alert", headline: t(`order.${state.order}`) };
  if (alert) {
    const more = state.alerts.filter((other) => other !== alert);
    const [headline, detail] = fault ? [alert.remedy, alert.message] : [alert.message];
    const lines = [detail, more.length > 0 && t("display.also", { titles: more.map((other) => other.title).join(", ") })];
    return { tone: fault ? "alert" : "notice", kicker: alert.title, icon: fault ? "alert" : "clock", headline, lines, alert };
  }
  const aboutPhone = state.phone && displayMessage(state.phone);
  if (aboutPhone) return aboutPhone;
  // An unpaired table still works, so its code gives way to a deal.
  if (state.pairing && !(state.camera === "watching" && ["throwing", "breaking", "dealing", "replacing"].includes(state.phase))) {
    return { tone: "calm", headline: t("display.pair"), pairing: state.pairing, laptop: state.camera === "none" };
  }
  if (state.camera !== "watching") {
    return { tone: "unwatched", icon: "unseen", kicker: t(`camera.${state.camera}`), headline: t("display.unwatched") };
  }
  const between = ["idle", "over", "shuffling"].includes(state.phase);
  const lines = [
    state.discard_s != null && t("display.discard-in", { seconds: Math.ceil(state.discard_s) }),
    state.phase === "playing" && state.tiles_left != null && t("display.tiles-left", { count: state.tiles_left }),
    between && state.game?.change_seats && t("display.change-seats"),
  ];
  if (state.next) return { tone: "calm", kicker: t("display.next"), headline: hint(state), lines, next: state.next };
  return { tone: "calm", headline: t(`phase.${state.phase}`), lines };
}

function hint({ next, due, dice }) {
  const seat = t(`seat.${next.seat ?? "unknown"}`);
  if (next.action === "take") return t(`hint.take-${next.slots.length === 4 ? "block" : next.slots.length === 1 ? "one" : "marked"}`, { seat });
  if (next.action !== "break") return t(`hint.${next.action}`, { seat });
  if (due.length === 0) return t("hint.break-unread");
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  const terms = dice.length > 1 ? dice.slice(-2).map(sum) : dice[0];
  const places = due.map((gap) => t("hint.place", { after: gap.after, wall: t(`wall.${gap.wall}`) }));
  return t("hint.break", { sum: `${terms.join(" + ")} = ${sum(terms)}`, places: places.join(t("hint.or")) });
}

function pictureOf(state, { alert, next, pairing, qr = pairing?.qr }) {
  if (qr) return { qr, look };
  const dealing = Object.keys(state.stacks ?? {}).length > 0 && (alert || state.phase !== "over");
  const east = dealing ? state.east ?? state.game?.east : state.game?.east;
  const gaps = next?.action === "break" ? state.due.map((gap) => gap.wall + gap.after) : [];
  const marks = next ? { rightSeat: next.seat, right: next.slots, rightGaps: gaps } : marksOf(alert, east);
  // Names belong to the game's seats, which are not the deal's if the wrong player deals.
  const players = east === state.game?.east ? state.game?.players : {};
  const walls = dealing ? { stacks: state.stacks, slots: state.slots, gap: state.gap, dice: state.dice } : {};
  return { table: { ...walls, east, players }, marks, legend: Boolean(alert), look };
}

function drawPicture({ qr, table, marks, legend }) {
  if (qr) return h("img", { src: qr, alt: t("display.qr") });
  const marked = (kind) => marks[`${kind}Seat`] || marks[kind]?.length > 0 || marks[`${kind}Gaps`]?.length > 0;
  return [
    drawWalls(table, marks, { from: look.display_side, facing: true }),
    legend && h("p", { class: "legend" },
      marked("wrong") && h("span", { class: "wrong" }, `× ${t("map.wrong")}`),
      marked("right") && h("span", { class: "right" }, `▲ ${t("map.right")}`)),
  ];
}

function drawTop({ name, game }) {
  if (!game) return h("p", {}, name || "wallwatch");
  const where = game.state === "complete" ? t("game.complete") : t("game.where", { hand: game.hand, round: t(`round.${game.round}`) });
  return [
    h("p", {}, where),
    h("p", { class: `clock ${game.closing ? "closing" : ""}` },
      game.state === "paused" ? h("small", {}, t("game.paused")) : game.closing && icon("clock"), minutes(Math.ceil(game.left_s))),
  ];
}

const withSums = (sentence) => sentence.split(SUM).map((text, n) => (n % 2 ? h("span", { class: "sum" }, text) : text));

function drawMessage({ kicker, icon: sign, headline, lines = [], pairing, laptop, next, otherPhone }) {
  const data = next && { "data-action": next.action, "data-seat": next.seat, "data-slots": next.slots.join(" ") };
  return [
    kicker && h("p", { class: "kicker" }, sign && icon(sign), kicker),
    h("h1", data, withSums(headline)),
    lines.filter(Boolean).map((line) => h("p", {}, withSums(line))),
    otherPhone && h("p", {}, h("button", { onclick: () => ask("DELETE", "camera/phone").catch(() => {}) }, otherPhone)),
    pairing && [
      h("p", {}, t("display.pair-how", { url: pairing.url })),
      h("p", { class: "pin" }, pairing.pin.replace(/.{4}/, "$& ")),
      pairing.other_url && h("p", { class: "aside" }, t("display.pair-else", { url: pairing.other_url })),
      pairing.url.startsWith("https:") && h("p", { class: "aside" }, t("display.pair-warning"), " ", t("display.fingerprint", { fingerprint: `${pairing.fingerprint.slice(0, 47)}…` })),
      laptop && h("p", {}, h("a", { href: `/referee#pair=${pairing.pin}` }, t("display.pair-here"))),
    ],
  ];
}

function drawFoot({ steps = {}, camera, recording, mode }, { tone }) {
  const items = Object.entries(steps).map(([step, state]) =>
    h("li", { class: state, "data-step": step, "aria-label": `${t(`step.${step}`)}: ${t(`step-state.${state}`)}` }, icon(STEP_ICONS[state]), t(`step.${step}`)));
  const notes = [mode === "trial" && t("display.trial"), recording && t("display.recording")].filter(Boolean);
  return [
    camera !== "watching" && tone !== "unwatched" && h("p", { class: "unwatched" }, icon("unseen"), `${t("display.unwatched")} ${t(`camera.${camera}`)}`),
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

follow("/api/v1/table/stream", draw, () => draw({ ...look, camera: "down", alerts: [] }));

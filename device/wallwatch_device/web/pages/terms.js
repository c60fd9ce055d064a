// What the service's ids are called, where several views need them.

import { _, pgettext } from "./gettext.js";

export const SEATS = ["E", "S", "W", "N"];
export const SIDES = ["bottom", "right", "top", "left"];

export function tableName(text) {
  const [, name, removed] = text.match(/^(.*?)( \(removed\))?$/s);
  const named = /^\d+$/.test(name) ? _("Table {name}", { name }) : name;
  return removed ? _("{name} (removed)", { name: named }) : named;
}

export const seatName = (id) => ({ E: _("East"), S: _("South"), W: _("West"), N: _("North") })[id] ?? _("A player");

export const wallName = (id) => ({ E: _("East's wall"), S: _("South's wall"), W: _("West's wall"), N: _("North's wall") })[id];

export const roundName = (id) => ({ E: _("East round"), S: _("South round"), W: _("West round"), N: _("North round") })[id];

export const sideName = (id) => ({
  bottom: _("bottom of the picture"),
  right: _("right of the picture"),
  top: _("top of the picture"),
  left: _("left of the picture"),
})[id];

export const phaseName = (id) => ({
  idle: _("Waiting for the walls"),
  shuffling: _("Shuffling"),
  ready: _("Walls built"),
  throwing: _("Throwing the dice"),
  breaking: _("Breaking the wall"),
  dealing: _("Dealing"),
  replacing: _("Bonus tiles"),
  playing: _("In play"),
  over: _("Hand over"),
})[id];

export const cameraState = (id) => ({
  starting: _("The camera is starting."),
  blind: _("The camera cannot see the table."),
  lost: _("The camera is lost."),
  ended: _("The clip has ended."),
  none: _("No camera."),
  down: _("The service does not answer."),
})[id];

export const orderText = (id) => ({ shuffle: _("Shuffle the tiles again."), redeal: _("Shuffle and deal this hand again.") })[id];

export const gameState = (id) => ({ running: _("Running"), paused: _("Paused"), "time-up": _("Time is up"), complete: _("All hands played") })[id];

export const verdictName = (id) => ({
  correct: _("Correct"),
  fault: _("Fault"),
  unverified: _("Unverified"),
  cleared: _("Alert dismissed"),
  checked: _("Checked by eye"),
})[id];

export const rulingName = (id) => ({ confirmed: _("Confirmed"), dismissed: _("Dismissed"), reopened: _("Reopened") })[id];

export const rulesetName = (id) => ({
  "mcr-thrower-wall": _("MCR, on the second thrower's wall"),
  "mcr-east-wall": _("MCR, on East's own wall"),
  mcr: _("MCR, on either wall"),
  riichi: pgettext("ruleset", "Riichi"),
  "hong-kong": pgettext("ruleset", "Hong Kong"),
  taiwanese: pgettext("ruleset", "Taiwanese"),
  "mcr-unchosen": _("MCR, with no wall chosen yet"),
})[id];

export const penaltyName = (id) => ({ warning: _("Warning"), points: _("Points"), "dead-hand": _("Dead hand") })[id];

export const settingName = (id) => ({
  name: _("The table's name"),
  mode: _("Mode"),
  language: _("Language of the display"),
  display_side: _("The display is read upright from this side"),
  screen_turn: _("Turn the whole screen"),
  rules: _("Rules"),
  first_discard_s: _("East's first discard, in seconds"),
  game_s: _("A game, in minutes"),
  closing_call_s: _("The closing call, in minutes left"),
  finish_last_hand: _("At time up, finish the hand"),
  recording: _("Record deals and stills"),
  retention_days: _("Delete pictures after, in days"),
  quota_mb: _("Room for pictures, in MB"),
  table: _("The table"),
  play_alerts: _("Mistakes in play that disturb everyone"),
})[id];

export const modeName = (id) => ({
  tournament: _("Tournament"),
  coach: _("Coach: also shows the next step"),
  trial: _("Silent trial: tells only the referee"),
})[id];

export const audienceName = (id) => ({ table: _("The table and the referee"), referee: _("Only the referee"), off: _("Not checked") })[id];

export const reviewState = (id) => ({
  waiting: _("Waiting"),
  running: _("Being checked"),
  done: _("Checked"),
  failed: _("Could not be checked"),
  interrupted: _("Cut by a restart: upload it again"),
})[id];

function faceName(face) {
  const honour = {
    bonus: _("a bonus tile"),
    E: _("the east wind"), S: _("the south wind"), W: _("the west wind"), N: _("the north wind"),
    RD: _("the red dragon"), GD: _("the green dragon"), WD: _("the white dragon"),
  }[face];
  const [n, kind] = [...face].sort();
  return honour ?? {
    m: _("the {n} of characters", { n }), p: _("the {n} of dots", { n }), s: _("the {n} of bamboo", { n }),
    F: _("flower {n}", { n }), S: _("season {n}", { n }),
  }[kind];
}

export const listed = (items) => items.reduce((first, second) => pgettext("a list", "{first}, {second}", { first, second }));

export const faceNames = (faces) => listed(faces.map((face) => (face ? faceName(face) : "?")));

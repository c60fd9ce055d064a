// The page that makes a phone the table's camera.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { ownLanguage, speak } from "../language.js";
import { request } from "../service.js";
import { phoneMessage } from "./messages.js";
import { watchMotion } from "./motion.js";
import { chooseFormat, randomName, Run } from "./run.js";

const [box, button, video] = ["#message", "button", "video"].map((selector) => document.querySelector(selector));
const PATH = "camera/phone";
const LOOK_MS = 1500;
const now = { started: false, moving: false, awake: true, aim: null, problem: null };
let stream, run, format, wakeLock;

const send = (method, path, options = {}) =>
  request(method, PATH + path, { ...options, headers: { "camera-token": localStorage.cameraToken } }).catch((error) => {
    if (error.status === 403) stop(error.message, { forGood: true });
    throw error;
  });

function draw() {
  const message = messageNow();
  box.dataset.tone = message.tone;
  show(box, message, ({ headline, lines }) => [h("h1", {}, headline), lines.filter(Boolean).map((line) => h("p", {}, line))]);
}

function messageNow() {
  if (now.problem) return { tone: "notice", headline: _("Not filming"), lines: [now.problem] };
  if (!now.started) {
    return { tone: "calm", headline: _("Use this phone as the camera"), lines: [
      _("Plug it in, and stand it where it sees the whole table: above it, or high at a corner."),
      _("Its pictures go only to the table's computer."),
    ] };
  }
  const state = now.moving ? "moved" : run?.state ?? "waiting";
  const message = phoneMessage({ state, aim: now.aim }) ?? { tone: "calm", headline: _("Filming"), lines: [_("Leave this page open, and the phone still.")] };
  return { ...message, lines: [...message.lines, !now.awake && _("This phone may lock by itself. Switch its screen lock off, or its power saving.")] };
}

async function start() {
  button.hidden = true;
  // An iPhone gives its sensors only when asked in a tap. Without them, the camera still works.
  await globalThis.DeviceOrientationEvent?.requestPermission?.().catch(() => {});
  try {
    const wanted = { facingMode: "environment", width: { ideal: 1920 }, height: { ideal: 1080 }, frameRate: { ideal: 30 } };
    video.srcObject = stream = await navigator.mediaDevices.getUserMedia({ video: wanted });
    stream.getVideoTracks()[0].onended = () => stop(_("The camera has stopped. Another app may have taken it."));
    video.hidden = false;
    await video.play();
  } catch (error) {
    return stop(error.name === "NotAllowedError"
      ? _("This page may not use the camera. Allow it in the browser's settings for this site.")
      : _("The camera will not start. Close other apps that use it."));
  }
  Object.assign(now, { started: true, problem: null });
  await stayAwake();
  draw();
}

function stop(problem, { forGood = false } = {}) {
  pause("stopped");
  for (const track of stream?.getTracks() ?? []) track.stop();
  wakeLock?.release();
  Object.assign(now, { started: false, problem });
  [video.hidden, button.hidden] = [true, forGood];
  draw();
}

function pause(why) {
  if (!run) return;
  const body = { run: run.name, why };
  run.close();
  run = now.aim = null;
  // With `keepalive` it still goes out as the page is put to sleep.
  send("POST", "/pause", { body, keepalive: true }).catch(() => {});
}

async function stayAwake() {
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
  now.awake = Boolean(wakeLock);
}

function film(shownMs, { captureTime }) {
  video.requestVideoFrameCallback(film);
  if (!now.started || now.moving || document.hidden) return;
  if (run && !run.fits(video)) pause("moved");
  run ??= new Run(video, format, (path, options) => send("POST", path, options), () => stop(_("The phone could not encode its pictures.")));
  run.add(video, captureTime ?? shownMs);
}

async function look() {
  const asking = run;
  const answer = asking && (await send("GET", "", { signal: AbortSignal.timeout(2 * LOOK_MS) }).catch(() => null));
  if (answer && asking === run) now.aim = answer.aim;
  setTimeout(look, LOOK_MS);
}

async function join() {
  localStorage.cameraToken ??= randomName();
  const code = new URLSearchParams(location.hash.slice(1)).get("code") ?? "";
  await send("PUT", "", { body: { code, token: localStorage.cameraToken } });
  history.replaceState(null, "", "/camera");
}

await speak(ownLanguage());
button.textContent = _("Start the camera");
button.addEventListener("click", start);
addEventListener("hashchange", () => location.reload());
try {
  // First, so that the code is left for a browser that can use it.
  format = await chooseFormat();
  if (!format) throw new Error(_("This browser cannot send video. Use a recent Chrome or Safari."));
  await join();
  button.hidden = false;
  video.requestVideoFrameCallback(film);
  watchMotion((moving) => {
    now.moving = moving;
    if (moving) pause("moved");
    draw();
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) pause("locked");
    else if (now.started) Promise.allSettled([stayAwake(), video.play()]);
  });
  setInterval(draw, 250);
  look();
} catch (error) {
  now.problem = error.message;
}
draw();

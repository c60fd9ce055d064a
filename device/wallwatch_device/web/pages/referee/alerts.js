// Getting a new finding noticed on a phone that is in a hand or on a desk.

let known, sound;

/** Browsers allow sound only after a tap, and a wake lock only over HTTPS and while the page shows. */
export function stayAwake() {
  const hold = () => document.hidden || navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", hold);
  addEventListener("click", () => (sound ??= new AudioContext()).resume());
  addEventListener("click", hold, { once: true });
  hold();
}

export function announce(findings) {
  const isNew = known && findings.some(({ id }) => !known.has(id));
  known = new Set([...(known ?? []), ...findings.map(({ id }) => id)]);
  if (!isNew) return;
  // A phone that can vibrate does not disturb the players. An iPhone or a laptop cannot.
  if (matchMedia("(pointer: coarse)").matches && navigator.vibrate?.([200, 100, 200])) return;
  if (sound?.state !== "running") return;
  const tone = new OscillatorNode(sound, { frequency: 880 });
  tone.connect(new GainNode(sound, { gain: 0.1 })).connect(sound.destination);
  tone.start();
  tone.stop(sound.currentTime + 0.2);
}

// Notices, by the phone's own sensors, that it has been turned. A stand's tremor is less, and the watcher follows that.

const TURNED_DEGREES = 3;
const SETTLE_MS = 1500;
// A compass drifts, so the pose that others are compared with is renewed.
const RENEW_MS = 3000;

/** As a quaternion, since the three angles jump when a phone stands upright. */
function poseOf({ alpha, beta, gamma }) {
  const halves = [beta, gamma, alpha].map((degrees) => ((degrees ?? 0) * Math.PI) / 360);
  const [[cx, cy, cz], [sx, sy, sz]] = [halves.map(Math.cos), halves.map(Math.sin)];
  return [cx * cy * cz - sx * sy * sz, sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz + sx * sy * cz];
}

const degreesBetween = (a, b) => (360 / Math.PI) * Math.acos(Math.min(1, Math.abs(a.reduce((sum, part, n) => sum + part * b[n], 0))));

export function watchMotion(onChange) {
  let rest, restedAt, settling;
  addEventListener("deviceorientation", (event) => {
    if (event.beta === null) return;
    const pose = poseOf(event);
    const isTurned = rest && degreesBetween(rest, pose) > TURNED_DEGREES;
    if (!rest || isTurned || event.timeStamp - restedAt > RENEW_MS) [rest, restedAt] = [pose, event.timeStamp];
    if (!isTurned) return;
    clearTimeout(settling);
    settling = setTimeout(() => onChange(false), SETTLE_MS);
    onChange(true);
  });
}

// One spell of filming: the browser's own encoder, and a queue that gives frames up sooner than fall behind.

const FPS = 10;
const MOST_PIXELS = 1920 * 1080;
// Below the least, tiles blur. It is safer to see nothing than to misread.
const BITRATE = { most: 3e6, least: 1e6 };
// A frame older than this is given up with all that follow, which the watcher takes as a blind spell.
const LATE_MS = 2000;
// One slow answer may be the laptop's doing, so the rate falls only after several. It rises ever more warily.
const [TIGHT_MS, TIGHT_IN_A_ROW, STEP] = [700, 3, 1.5];
const EASY_MS = { least: 2000, most: 60_000 };
const [RETRY_MS, TIMEOUT_MS, SLOW_MS] = [200, 3000, 5000];
const HEAD_BYTES = 17;
const FORMATS = [
  { name: "h264", config: { codec: "avc1.42E028", avc: { format: "annexb" } } },
  { name: "vp8", config: { codec: "vp8" } },
];

export const randomName = () => crypto.randomUUID();
const configOf = (format, width, height, bitrate) => ({ ...format.config, width, height, bitrate, framerate: FPS, latencyMode: "realtime" });

export async function chooseFormat() {
  if (!globalThis.VideoEncoder || !HTMLVideoElement.prototype.requestVideoFrameCallback) return null;
  for (const format of FORMATS) {
    if ((await VideoEncoder.isConfigSupported(configOf(format, 1920, 1080, BITRATE.most))).supported) return format;
  }
  return null;
}

function sizeOf({ videoWidth, videoHeight }) {
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (videoWidth * videoHeight)));
  return [videoWidth, videoHeight].map((side) => 2 * Math.floor((side * scale) / 2));
}

export class Run {
  name = randomName();
  #canvas; #format; #post; #encoder; #bitrate;
  #queue = [];
  #count = 0;
  #dueMs = 0;
  #isSending = false;
  #wantsKey = true;
  #awaitsKey = true;
  #answeredAt = performance.now();
  #droppedAt = -Infinity;
  #tunedAt;
  #tight = 0;
  #easyMs = EASY_MS.least;

  constructor(video, format, post, onError) {
    // Drawing a frame turns it upright, which phones otherwise do each in their own way.
    this.#canvas = new OffscreenCanvas(...sizeOf(video));
    [this.#format, this.#post] = [format, post];
    this.#encoder = new VideoEncoder({ output: (chunk) => this.#enqueue(chunk), error: onError });
    this.#tune(BITRATE.most);
  }

  get state() {
    if (performance.now() - this.#answeredAt > LATE_MS) return "cut-off";
    return performance.now() - this.#droppedAt < SLOW_MS ? "slow" : "sending";
  }

  fits(video) {
    return sizeOf(video).join() === `${this.#canvas.width},${this.#canvas.height}`;
  }

  add(video, takenMs) {
    const beat = 1000 / FPS;
    if (takenMs < this.#dueMs - beat / 2 || this.#encoder.encodeQueueSize > FPS / 2) return;
    this.#dueMs = Math.max(this.#dueMs, takenMs - beat / 4) + beat;
    this.#canvas.getContext("2d", { alpha: false }).drawImage(video, 0, 0, this.#canvas.width, this.#canvas.height);
    const frame = new VideoFrame(this.#canvas, { timestamp: Math.round(1000 * takenMs), duration: 1000 * beat });
    this.#encoder.encode(frame, { keyFrame: this.#wantsKey });
    this.#wantsKey = false;
    frame.close();
  }

  close() {
    if (!this.#isClosed) this.#encoder.close();
  }

  get #isClosed() {
    return this.#encoder.state === "closed";
  }

  #tune(bitrate) {
    this.#tunedAt = performance.now();
    const within = Math.round(Math.max(BITRATE.least, Math.min(BITRATE.most, bitrate)));
    if (within === this.#bitrate || this.#isClosed) return;
    this.#bitrate = within;
    this.#encoder.configure(configOf(this.#format, this.#canvas.width, this.#canvas.height, within));
  }

  #easeOff() {
    [this.#tight, this.#easyMs] = [0, Math.min(EASY_MS.most, 2 * this.#easyMs)];
    this.#tune(this.#bitrate / STEP);
  }

  #enqueue(chunk) {
    if (this.#awaitsKey && chunk.type !== "key") {
      // An encoder that is short of bits may skip the very frame that was to be a key.
      this.#wantsKey ||= this.#encoder.encodeQueueSize === 0;
      return;
    }
    this.#awaitsKey = false;
    const bytes = new Uint8Array(HEAD_BYTES + chunk.byteLength);
    const head = new DataView(bytes.buffer);
    head.setUint32(0, this.#count++);
    head.setFloat64(4, chunk.timestamp / 1e6);
    head.setUint8(12, chunk.type === "key");
    head.setUint32(13, chunk.byteLength);
    chunk.copyTo(bytes.subarray(HEAD_BYTES));
    this.#queue.push({ takenMs: chunk.timestamp / 1000, bytes });
    this.#send();
  }

  #startOver() {
    this.#queue = [];
    this.#wantsKey = this.#awaitsKey = true;
  }

  /** One request at a time, each with all that is waiting, so a slow round trip only makes batches larger. */
  async #send() {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#queue.length > 0 && !this.#isClosed) {
      const [sentMs, batch] = [performance.now(), [...this.#queue]];
      if (sentMs - batch[0].takenMs > LATE_MS) {
        this.#droppedAt = sentMs;
        this.#easeOff();
        this.#startOver();
        break;
      }
      const query = { run: this.name, codec: this.#format.name, sent_s: sentMs / 1000, dropped: sentMs - this.#droppedAt < LATE_MS };
      const body = await new Blob(batch.map((frame) => frame.bytes)).arrayBuffer();
      const answer = await this.#post("/frames", { query, body, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
      if (answer) this.#delivered(batch.length, sentMs, answer);
      else await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#isSending = false;
  }

  #delivered(count, sentMs, { needs_key }) {
    this.#answeredAt = performance.now();
    this.#queue.splice(0, count);
    if (needs_key) this.#startOver();
    this.#tight = this.#answeredAt - sentMs > TIGHT_MS ? this.#tight + 1 : 0;
    if (this.#tight >= TIGHT_IN_A_ROW) this.#easeOff();
    if (this.#tight > 0 || this.#answeredAt - this.#tunedAt < this.#easyMs) return;
    if (this.#bitrate === BITRATE.most) this.#easyMs = EASY_MS.least;
    this.#tune(this.#bitrate * STEP);
  }
}

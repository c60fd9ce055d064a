// Follows a stream of states. The service sends one every second, so silence means that it is gone.

const SILENCE_MS = 4000;

export function follow(path, onState, onLost) {
  let source, timer;
  let heardAt = Date.now();
  const wait = (ms, then) => {
    clearTimeout(timer);
    timer = setTimeout(then, ms);
  };
  const lose = () => {
    source.close();
    onLost();
    wait(1000, open);
  };
  function open() {
    source = new EventSource(path);
    source.onerror = lose;
    source.onmessage = (message) => {
      heardAt = Date.now();
      wait(SILENCE_MS, lose);
      onState(JSON.parse(message.data));
    };
    wait(SILENCE_MS, lose);
  }
  // A locked phone's stream and timers stand still, so what it shows on waking is old.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    source.close();
    if (Date.now() - heardAt > SILENCE_MS) onLost();
    open();
  });
  open();
}

// Follows a stream of states. The service sends one every second, so silence means that it is gone.

const SILENCE_MS = 4000;

export function follow(path, onState, onLost) {
  let source, timer;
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
      wait(SILENCE_MS, lose);
      onState(JSON.parse(message.data));
    };
    wait(SILENCE_MS, lose);
  }
  open();
}

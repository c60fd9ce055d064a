// Steps each deal's drawing through its timeline. The page is complete without this.
// It is set after `drawing/walls.js`, in one script.

function review(deal) {
  const slider = deal.querySelector("input[type=range]");
  const timeline = deal.querySelector(".timeline");
  const steps = [...timeline.children];
  const last = steps.length - 1;

  const draw = (now) => showScene(deal, now);

  function go(wanted) {
    const now = Math.max(0, Math.min(last, wanted));
    const text = steps[now].textContent.replace(/\s+/g, " ").trim();
    slider.value = now;
    slider.setAttribute("aria-valuetext", text);
    deal.querySelector("output").textContent = text;
    steps.forEach((step, n) => step.setAttribute("aria-current", n === now ? "step" : "false"));
    timeline.scrollTop = steps[now].offsetTop - timeline.clientHeight / 2;
    draw(now);
  }

  const moves = {
    first: () => go(0),
    previous: () => go(slider.valueAsNumber - 1),
    next: () => go(slider.valueAsNumber + 1),
    last: () => go(last),
  };
  const keys = { Home: "first", ArrowUp: "previous", ArrowLeft: "previous", ArrowDown: "next", ArrowRight: "next", End: "last" };

  slider.addEventListener("input", () => go(slider.valueAsNumber));
  steps.forEach((step, n) => step.addEventListener("click", () => go(n)));
  for (const button of deal.querySelectorAll("[data-go]")) {
    button.addEventListener("click", moves[button.dataset.go]);
  }
  for (const button of deal.querySelectorAll("[data-show]")) {
    button.addEventListener("click", () => {
      go(Number(button.dataset.show));
      timeline.focus({ preventScroll: true });
      deal.querySelector(".review").scrollIntoView();
    });
  }
  deal.querySelector(".story").addEventListener("keydown", (event) => {
    if (event.key in keys && event.target !== slider && !event.altKey && !event.metaKey) {
      event.preventDefault();
      moves[keys[event.key]]();
    }
  });
  // Paper shows the whole deal, wherever the reader had stepped to.
  addEventListener("beforeprint", () => draw(last));
  addEventListener("afterprint", () => draw(slider.valueAsNumber));
  go(last);
}

document.body.classList.add("has-script");
document.querySelectorAll(".deal").forEach(review);
for (const button of document.querySelectorAll(".zoom")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", button.closest(".card").classList.toggle("enlarged"));
    button.scrollIntoView({ block: "nearest" });
  });
}

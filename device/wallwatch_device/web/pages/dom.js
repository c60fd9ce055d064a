// Building elements. Children are nodes or text, never markup, so nobody's words can become code.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

/** The service's drawing of the walls: the only markup that a page takes, with every name in it escaped. */
export const drawn = (markup) => markup && Object.assign(document.createElement("template"), { innerHTML: markup }).content;

let settling;

/** What has just been pressed or has just moved takes no tap for a moment: it was meant for what was there before. */
export function settle() {
  document.body.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => document.body.classList.remove("settling"), 600);
}

const drawnFrom = new WeakMap();

/** Redraws only when the data differs, which keeps focus, pictures and screen readers undisturbed. */
export function show(container, data, draw) {
  const key = JSON.stringify(data ?? null);
  if (drawnFrom.get(container) === key) return;
  drawnFrom.set(container, key);
  container.replaceChildren(...present([draw(data)]));
}

/** Like `show`, for each item of a list by itself. */
export function showEach(container, items, draw) {
  const old = new Map([...container.children].map((child) => [drawnFrom.get(child), child]));
  const wanted = items.map((item) => {
    const key = JSON.stringify(item);
    const child = old.get(key) ?? draw(item);
    drawnFrom.set(child, key);
    return child;
  });
  const moved = [...container.children].find((child, n) => child !== wanted[n]);
  if (moved?.matches(".finding") && moved.getBoundingClientRect().top < innerHeight) settle();
  for (const child of [...container.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, n) => container.children[n] === child || container.insertBefore(child, container.children[n]));
}

const ICONS = {
  tick: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11m0-11l-11 11",
  question: "M8.5 9a3.5 3.5 0 1 1 5.5 2.9c-1.2.8-2 1.4-2 2.6M12 18.5v.1",
  dot: "M12 12v.1",
  alert: "M12 3.5L2.5 20h19zM12 10v4.5M12 17.2v.1",
  unseen: "M3 12s3.3-6 9-6 9 6 9 6-3.3 6-9 6-9-6-9-6zM4 4l16 16",
  clock: "M12 3a9 9 0 1 0 .01 0zM12 7v5l3.5 2",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  film: "M3 6h13v12H3zM16 10.5L21 7.5v9l-5-3",
  sliders: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4.5v5M9 14.5v5",
};

export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export function minutes(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

// A drawing that `drawing/walls.py` made of several scenes.

export function showScene(drawing, now) {
  for (const shapes of drawing.querySelectorAll("[data-first]")) {
    shapes.setAttribute("display", Number(shapes.dataset.first) <= now && now < Number(shapes.dataset.until) ? "inline" : "none");
  }
}

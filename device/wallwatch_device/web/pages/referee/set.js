// The check of a whole set laid face up, and its enrolment.

import { h, show, svg } from "../dom.js";
import { _ } from "../gettext.js";
import { faceNames } from "../terms.js";
import { call, get } from "./api.js";
import { ask, button, card, chip, choice, complain, field, page, toast } from "./controls.js";

const setVerdict = (id) => ({ correct: _("The set is complete"), fault: _("The set is wrong"), unverified: _("Not verified") })[id];

export function setView(_argument, { camera }) {
  const [result, working] = [h("div", { class: "column" }), h("p", { role: "status" })];

  async function send(method, path, body) {
    working.textContent = _("Reading the tiles…");
    try {
      draw(await call(method, path, body));
    } finally {
      working.textContent = "";
    }
  }

  function correct(check, faces, number) {
    const { face } = check.tiles[number - 1];
    ask(_("Tile {number}", { number }), [closeUp(check, number), choice(_("Face, such as 5m, RD or F2"), faces.map((name) => [name, faceNames([name])]), face, { name: "face" })],
      _("Save"), (form) => send("POST", "set/corrections", { tile: number, face: form.face }));
  }

  const draw = (state) => show(result, state, ({ check, enrolled, faces }) => [
    check && card(_("Tiles: {tiles} · Dice: {dice}", { tiles: check.tiles.length, dice: check.dice.length }),
      h("p", {}, chip({ correct: "good", fault: "bad", unverified: "unsure" }[check.verdict], setVerdict(check.verdict))),
      check.verdict === "unverified" && h("p", {}, _("Correct or confirm the tiles with a dashed frame, or take a sharper picture of the whole set.")),
      check.tiles.length > 0 && differences(check),
      h("div", { class: "framed" }, h("img", { src: pictureUrl(check.id), alt: _("The set, with a frame around each tile found") }),
        svg("svg", { viewBox: `0 0 ${check.size.join(" ")}`, "aria-hidden": "true" }, check.tiles.map(({ box: [x, y, right, bottom] }, n) =>
          svg("rect", { x, y, width: right - x, height: bottom - y, class: check.doubtful.includes(n + 1) && "doubtful" })))),
      check.tiles.length > 0 && [
        h("p", {}, _("To correct a tile, tap it below.")),
        h("div", { class: "faces" }, doubtfulFirst(check).map((number) =>
          button([closeUp(check, number), faceNames([check.tiles[number - 1].face])], () => correct(check, faces, number), { class: check.doubtful.includes(number) && "doubtful" }))),
        check.verdict === "correct" && button(_("Teach the table this set"), () => send("PUT", "set/enrolment").then(() => toast(_("The table knows this set's faces."))), { class: "primary" }),
      ]),
    enrolled && card(_("The table knows this set's faces."), button(_("Forget the set"), () => ask(_("Forget the set"), h("p", {}, _("To teach it again, the whole set must be laid face up and checked.")), _("Forget the set"), () => send("DELETE", "set/enrolment")), { class: "danger" })),
  ]);

  const fromFile = ({ target }) => target.files[0] && send("POST", "set/check", new Blob([target.files[0]], { type: "application/octet-stream" })).catch(complain).finally(() => (target.value = ""));
  return {
    tab: "setup",
    node: page(_("Check the set"),
      h("div", { class: "card column" }, h("p", {}, _("Lay the whole set face up, in any order, none on top of another.")),
        camera.state !== "none" && button(_("Check with the table's camera"), () => send("POST", "set/check"), { class: "primary" }),
        field(_("Check from a photograph"), { type: "file", accept: "image/*", onchange: fromFile }), working),
      result),
    refresh: async () => draw(await get("set")),
  };
}

const doubtfulFirst = ({ tiles, doubtful }) => [...new Set([...doubtful, ...tiles.map((_tile, n) => n + 1)])];

function closeUp({ id, tiles, size }, number) {
  const [left, top, right, bottom] = tiles[number - 1].box;
  return svg("svg", { class: "close-up", viewBox: `${left} ${top} ${right - left} ${bottom - top}`, role: "img", "aria-label": _("Tile {number}", { number }) },
    svg("image", { href: pictureUrl(id), width: size[0], height: size[1] }));
}

const pictureUrl = (id) => `/api/v1/set/picture.jpg?check=${id}`;

export const differences = ({ missing, extra }) => [
  missing.length > 0 && h("p", {}, _("Missing: {faces}", { faces: faceNames(missing) })),
  extra.length > 0 && h("p", {}, _("Extra: {faces}", { faces: faceNames(extra) })),
];

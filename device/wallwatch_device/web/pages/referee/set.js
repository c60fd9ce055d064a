// The check of a whole set laid face up, and its enrolment.

import { h, show, svg } from "../dom.js";
import { faceNames, t } from "../words.js";
import { call, get } from "./api.js";
import { ask, button, card, chip, choice, complain, field, page, toast } from "./controls.js";

export function setView(_, { camera }) {
  const [result, working] = [h("div", { class: "column" }), h("p", { role: "status" })];

  async function send(method, path, body) {
    working.textContent = t("set.working");
    try {
      draw(await call(method, path, body));
    } finally {
      working.textContent = "";
    }
  }

  function correct({ id, tiles, size }, faces, number) {
    const { box: [left, top, right, bottom], face } = tiles[number - 1];
    const closeUp = svg("svg", { class: "close-up", viewBox: `${left} ${top} ${right - left} ${bottom - top}`, role: "img", "aria-label": t("set.tile", { number }) },
      svg("image", { href: pictureUrl(id), width: size[0], height: size[1] }));
    ask(t("set.tile", { number }), [closeUp, choice(t("correct.face"), faces.map((name) => [name, faceNames([name])]), face, { name: "face" })],
      t("save"), (form) => send("POST", "set/corrections", { tile: number, face: form.face }));
  }

  const draw = (state) => show(result, state, ({ check, enrolled, faces }) => [
    check && card(t("set.result", { tiles: check.tiles.length, dice: check.dice.length }),
      h("p", {}, chip({ correct: "good", fault: "bad", unverified: "unsure" }[check.verdict], t(`set.${check.verdict}`))),
      check.verdict === "unverified" && h("p", {}, t("set.unverified-how")),
      ["missing", "extra"].map((kind) => check[kind].length > 0 && check.tiles.length > 0 && h("p", {}, t(`set.${kind}`, { faces: faceNames(check[kind]) }))),
      h("div", { class: "framed" }, h("img", { src: pictureUrl(check.id), alt: t("set.picture") }),
        svg("svg", { viewBox: `0 0 ${check.size.join(" ")}`, "aria-hidden": "true" }, check.tiles.map(({ box: [x, y, right, bottom] }, n) =>
          svg("rect", { x, y, width: right - x, height: bottom - y, class: check.doubtful.includes(n + 1) && "doubtful", onclick: () => correct(check, faces, n + 1) })))),
      check.tiles.length > 0 && [
        choice(t("set.correct-tile"), [["", ""], ...check.tiles.map(({ face }, n) => [n + 1, `${n + 1}: ${faceNames([face])}${check.doubtful.includes(n + 1) ? " ?" : ""}`])], "",
          { onchange: ({ target }) => target.value && correct(check, faces, Number(target.value)) }),
        check.verdict === "correct" && button(t("set.enrol"), () => send("PUT", "set/enrolment").then(() => toast(t("set.enrolled"))), { class: "primary" }),
      ]),
    enrolled && card(t("set.enrolled"), button(t("set.forget"), () => ask(t("set.forget"), h("p", {}, t("set.forget-sure")), t("set.forget"), () => send("DELETE", "set/enrolment")), { class: "danger" })),
  ]);

  const fromFile = ({ target }) => target.files[0] && send("POST", "set/check", target.files[0]).catch(complain).finally(() => (target.value = ""));
  return {
    tab: "setup",
    node: page(t("set.title"),
      h("div", { class: "card column" }, h("p", {}, t("set.how")),
        camera.state !== "none" && button(t("set.from-camera"), () => send("POST", "set/check"), { class: "primary" }),
        field(t("set.from-photo"), { type: "file", accept: "image/*", onchange: fromFile }), working),
      result),
    refresh: async () => draw(await get("set")),
  };
}

const pictureUrl = (id) => `/api/v1/set/picture.jpg?check=${id}`;

// Telling the referee what a damaged store has lost.

import { h } from "../dom.js";
import { t } from "../words.js";
import { call } from "./api.js";
import { ask } from "./controls.js";

const PARTS = ["deals", "games", "reviews", "recordings", "referees", "settings", "state", "tables"];

export function damageWarning({ damaged, lost, rows }) {
  const parts = PARTS.filter((part) => lost.includes(part)).map((part) => t(`lost.${part}`)).join(", ");
  const details = [rows > 0 ? t("lost.rows", { rows }) : t("lost.set-aside", { file: damaged }), parts ? t("lost.some", { parts }) : t("lost.nothing")];
  const act = () => ask(t("warning.damaged"), details.map((text) => h("p", {}, text)), t("lost.understood"), () => call("DELETE", "damage"));
  return damaged && { text: t("warning.damaged"), verb: t("lost.details"), act };
}

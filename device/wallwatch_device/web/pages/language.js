// The page's language, and fetching its catalogue.

import { useCatalogue } from "./gettext.js";

export const LANGUAGES = { en: "English", pl: "Polski", zh: "中文", ja: "日本語" };
export let language = "en";
let wanted = language;

export function ownLanguage() {
  const chosen = [new URLSearchParams(location.search).get("language"), localStorage.getItem("language")];
  return [...chosen, ...navigator.languages.map((tag) => tag.slice(0, 2))].find((code) => Object.hasOwn(LANGUAGES, code)) ?? "en";
}

/** If the catalogue cannot be had, the page stays in the language that it has. */
export async function speak(code) {
  wanted = code;
  if (code === language) return;
  const catalogue = await fetch(`/pages/catalogue-${code}.json`).then((response) => response.json()).catch(() => null);
  if (!catalogue?.messages || code !== wanted) return;
  useCatalogue(catalogue);
  language = code;
}

export function chooseLanguage(code) {
  localStorage.setItem("language", code);
  history.replaceState(null, "", location.pathname + location.hash);
  location.reload();
}

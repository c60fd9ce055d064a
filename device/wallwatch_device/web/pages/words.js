// The pages' own words. Those of findings and remedies come from the service, already in the right language.

export const LANGUAGES = { en: "English", pl: "Polski", zh: "中文" };
const words = await (await fetch("/pages/words.json")).json();

export let language = "en";

export function setLanguage(code) {
  language = code;
  document.documentElement.lang = code === "zh" ? "zh-Hans" : code;
}

export function t(key, values = {}) {
  const text = words[key][Object.keys(LANGUAGES).indexOf(language)];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const faceNames = (faces) => faces.map((face) => (face ? t(`face.${face}`) : "?")).join(language === "zh" ? "、" : ", ");

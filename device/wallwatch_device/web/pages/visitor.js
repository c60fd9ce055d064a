// For the pages that need no referee: their language, and talking to the service.

import { _, useCatalogue } from "./gettext.js";

export { _, ngettext, pgettext } from "./gettext.js";

const LANGUAGES = ["en", "pl", "zh", "ja"];
let language = "en";

export const ownLanguage = () =>
  [new URLSearchParams(location.search).get("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))].find((code) => LANGUAGES.includes(code)) ?? "en";

export async function speak(code) {
  if (code === language) return;
  const catalogue = await fetch(`/pages/catalogue-${code}.json`).then((response) => response.json()).catch(() => null);
  if (!catalogue) return;
  useCatalogue(catalogue);
  language = code;
}

/** A refusal is thrown as an error with the answer's `status`. */
export async function ask(method, path, { query, body, headers, ...options } = {}) {
  const isJson = body && !(body instanceof ArrayBuffer);
  const sent = isJson ? { body: JSON.stringify(body), headers: { ...headers, "content-type": "application/json" } } : { body, headers };
  const response = await fetch(`/api/v1/${path}?${new URLSearchParams({ ...query, language })}`, { method, ...sent, ...options }).catch(() => {
    throw new Error(_("The service does not answer."));
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// For the pages that need no referee: their language, and talking to the service.

import { _ } from "./gettext.js";
import { language } from "./language.js";

export { _, ngettext, pgettext } from "./gettext.js";
export { ownLanguage, speak } from "./language.js";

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

// Talking to the service, in the page's language.

import { _ } from "./gettext.js";
import { language } from "./language.js";

/** `path` may hold a query of its own. */
export function address(path, query = "") {
  const url = new URL(`/api/v1/${path}`, location.href);
  for (const [name, value] of [...new URLSearchParams(query), ["language", language]]) url.searchParams.set(name, value);
  return url.pathname + url.search;
}

/** A refusal is thrown as an error with its `status` and its `answer`. */
export async function request(method, path, { query, body, headers, ...options } = {}) {
  const isJson = body !== undefined && !(body instanceof ArrayBuffer || body instanceof Blob);
  const sent = isJson ? { body: JSON.stringify(body), headers: { ...headers, "content-type": "application/json" } } : { body, headers };
  const response = await fetch(address(path, query), { method, ...sent, ...options }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  throw Object.assign(new Error(answer?.error ?? _("The service does not answer.")), { status: response?.status, answer });
}

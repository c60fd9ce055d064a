// Talking to the service.

import { _ } from "../gettext.js";
import { language } from "../language.js";
import { describeEntry } from "./events.js";

function urlOf(path) {
  const url = new URL(`/api/v1/${path}`, location.href);
  url.searchParams.set("language", language);
  return url;
}

export async function call(method, path, body) {
  const json = body !== undefined && !(body instanceof Blob);
  const sent = json ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const response = await fetch(urlOf(path), { method, ...sent }).catch(() => {
    throw new Error(_("The service does not answer."));
  });
  // A code that is being copied down must stay on the screen.
  if (response.status === 401 && !document.querySelector("dialog .code")) location.reload();
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (answer.since?.length > 0) throw new Error(_("Someone was first. {since}. Look again before you decide.", { since: answer.since.map((entry) => `${entry.by}: ${describeEntry(entry)}`).join("; ") }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export const get = (path) => call("GET", path);

/** For a link, so that a file is in the page's language. */
export const address = (path, query = "") => `/api/v1/${path}?${query}&language=${language}`;

/** Only XMLHttpRequest tells how far an upload has come. */
export function upload(method, path, file, onProgress) {
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, urlOf(path));
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error(_("The upload broke off. Check the connection and the room on the disk.")));
    request.onload = () => (request.status === 200 ? resolve(request.response) : reject(new Error(request.response?.error)));
    request.send(file);
  }).finally(() => removeEventListener("beforeunload", warn));
}

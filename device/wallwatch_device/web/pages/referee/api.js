// A referee's calls to the service.

import { _ } from "../gettext.js";
import { address, request } from "../service.js";
import { describeEntry } from "./events.js";

export const call = (method, path, body) => request(method, path, { body }).catch((error) => {
  // A code that is being copied down must stay on the screen.
  if (error.status === 401 && !document.querySelector("dialog .code")) location.reload();
  const since = error.answer?.since?.map((entry) => `${entry.by}: ${describeEntry(entry)}`).join("; ");
  throw since ? new Error(_("Someone was first. {since}. Look again before you decide.", { since })) : error;
});

export const get = (path) => call("GET", path);

/** The browser asks before it leaves the page, until the work is done. */
export function whileStaying(work) {
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  return work.finally(() => removeEventListener("beforeunload", warn));
}

/** Only XMLHttpRequest tells how far an upload has come. */
export const upload = (method, path, file, onProgress) => whileStaying(new Promise((resolve, reject) => {
  const sending = new XMLHttpRequest();
  sending.open(method, address(path));
  sending.responseType = "json";
  sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
  sending.onerror = () => reject(new Error(_("The upload broke off. Check the connection and the room on the disk.")));
  sending.onload = () => (sending.status === 200 ? resolve(sending.response) : reject(new Error(sending.response?.error)));
  sending.send(file);
}));

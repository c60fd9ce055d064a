// The frame of a referee's page: tabs, routing, and keeping the open view up to date.
//
// A view is a function of the route's argument and the status. It gives `node`, and may give
// `refresh(status, queue)`, called when stored data has changed, and `tick(status)`, called every second.

import { h, icon, show } from "../dom.js";
import { _ } from "../gettext.js";
import { ownLanguage, speak } from "../language.js";
import { address } from "../service.js";
import { follow } from "../stream.js";
import { announce, stayAwake } from "./alerts.js";
import { get } from "./api.js";
import { button, complain } from "./controls.js";
import { remindOfCode } from "./phones.js";
import { showSettings } from "./settings.js";

const tabName = (id) => ({
  findings: _("Findings"),
  deals: _("Deals"),
  game: _("Game"),
  review: _("Review"),
  setup: _("Setup"),
  tables: _("Tables"),
  results: _("Results"),
})[id];

/** `tabs` maps a route to its icon; `views` maps every route to its view. */
export async function start({ tabs, views, home, bar, warnings, onStatus, down = () => _("The table does not answer. What is shown here may be out of date.") }) {
  await speak(ownLanguage());
  stayAwake();
  let status, view, route;
  let [waiting, refreshing, stale] = [0, false, false];

  function open() {
    const [name, argument] = location.hash.slice(1).split("/");
    route = Object.hasOwn(views, name) ? name : home(status);
    view = views[route](argument, status);
    document.querySelector("dialog")?.close();
    document.querySelector("main").replaceChildren(view.node);
    view.node.querySelector("h1")?.focus();
    scrollTo(0, 0);
    drawTabs();
    view.tick?.(status);
    refresh();
  }

  function drawTabs() {
    const current = view.tab ?? route;
    document.title = waiting ? `(${waiting}) wallwatch` : "wallwatch";
    show(document.querySelector("nav"), [current, waiting], () =>
      Object.entries(tabs).map(([name, sign]) =>
        h("a", { href: `#${name}`, "aria-current": name === current && "page" },
          icon(sign), tabName(name), name === "findings" && waiting > 0 && h("span", { class: "badge" }, waiting))));
  }

  // One refresh at a time, so that an old answer never overwrites a newer one.
  async function refresh() {
    stale = true;
    if (refreshing) return;
    refreshing = true;
    while (stale) {
      stale = false;
      try {
        const queue = await get("findings");
        announce(queue.findings);
        waiting = queue.waiting + queue.troubles.length;
        await view.refresh?.(status, queue);
      } catch (error) {
        complain(error);
      }
      drawTabs();
    }
    refreshing = false;
  }

  // A warning is a text, or `text` with a `verb` for the button that `act`s on it.
  const warn = (all) => show(document.getElementById("warnings"), all, () =>
    all.map((warning) => h("p", {}, icon("alert"), warning.text ?? warning, warning.act && button(warning.verb, warning.act))));

  addEventListener("hashchange", () => status && open());
  follow(address("status/stream"), (latest) => {
    const revised = latest.revision !== status?.revision || `${latest.phones}` !== `${status.phones}`;
    status = latest;
    document.body.classList.remove("lost");
    onStatus?.(status);
    document.getElementById("bar").replaceChildren(...bar(status));
    warn(warnings(status));
    if (!view) {
      remindOfCode().catch(complain);
      return open();
    }
    showSettings(view.node, status.settings);
    view.tick?.(status);
    if (revised) refresh();
  }, () => {
    warn([down()]);
    document.body.classList.add("lost");
    document.getElementById("bar").replaceChildren(h("strong", {}, "wallwatch"));
    // A stream cannot say why it failed. If this phone was unpaired, the call leads to the pairing page.
    get("referees").catch(() => {});
  });
}

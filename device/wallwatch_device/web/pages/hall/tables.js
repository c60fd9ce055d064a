// A tile for each table, and one table by itself.

import { h, icon, minutes, show, showEach } from "../dom.js";
import { _ } from "../gettext.js";
import { call, get } from "../referee/api.js";
import { ask, button, card, page } from "../referee/controls.js";
import { settledList, troubleCard } from "../referee/findings.js";
import { handButtons, ordersCard } from "../referee/game.js";
import { cameraState, gameState, phaseName, tableName } from "../terms.js";
import { clockCard } from "./game.js";
import { claimableCard } from "./queue.js";
import { joinCard } from "./setup.js";

/** Tiles are fetched about once a second, however often the status comes. */
function polling(draw) {
  let [busy, askedAt] = [false, -Infinity];
  return async () => {
    if (busy || performance.now() - askedAt < 700) return;
    [busy, askedAt] = [true, performance.now()];
    // The frame of the page says so, if the hall is gone.
    const answer = await get("tables").catch(() => null);
    busy = false;
    if (answer) draw(answer.tables);
  };
}

/** Where a table that has heard the hall's order has since done otherwise. */
function ownDoing({ order_heard, ordered, game }) {
  if (!order_heard || !ordered) return null;
  if (!game) return _("The game was ended at the table.");
  if (game.state === "paused" && ordered.state !== "paused") return _("Paused at the table. Resume it on the table's own page.");
  return null;
}

function facts(table) {
  const { silent, heard_s, phase, camera, saving, game, play, findings, unsent_rulings, name } = table;
  return {
    name, findings,
    kind: silent ? "silent" : camera !== "watching" || !saving ? "troubled" : "",
    state: silent ? _("Silent") : phase ? phaseName(phase) : cameraState(camera),
    game: game && [_("Hand {hand}", game), game.state !== "running" && gameState(game.state), minutes(Math.ceil(game.left_s))].filter(Boolean).join(" · "),
    notes: [
      !game && ownDoing(table),
      play?.turns > 0 && _("Turns checked: {verified} of {turns}", play),
      saving === false && _("Its disk cannot be written, so its findings do not come here."),
      unsent_rulings > 0 && _("Rulings on their way: {count}", { count: unsent_rulings }),
      camera === "watching" && _("Camera on"),
      heard_s === null ? _("Not heard since the hall started") : _("Heard {time} ago", { time: minutes(heard_s) }),
    ].filter(Boolean),
  };
}

const drawTile = ({ name, findings, kind, state, game, notes }) => h("span", { class: `card tile ${kind} ${findings ? "called" : ""}` },
  h("span", { class: "row spread" }, h("strong", {}, tableName(name)),
    findings > 0 && h("span", { class: "chip bad", role: "img", "aria-label": `${_("Open findings")}: ${findings}` }, icon("alert"), findings)),
  h("span", { class: "state" }, kind && icon("unseen"), state),
  game && h("span", {}, game),
  notes.map((note) => h("span", { class: "soft" }, note)));

export function tablesView() {
  const [tiles, none] = [h("div", { class: "tiles" }), joinCard()];
  return {
    node: page(_("Tables"), tiles, none.node),
    refresh: ({ tables }) => tables.joined || none.refresh(),
    tick: polling((tables) => {
      // The links stay and their content changes, so that a tap or the focus is not lost each second.
      showEach(tiles, tables.map(({ id }) => id), (id) => h("a", { href: `#table/${id}` }));
      tables.forEach((table, n) => show(tiles.children[n], facts(table), drawTile));
      none.node.hidden = tables.length > 0;
    }),
  };
}

export function tableView(id) {
  const [tile, list, clock] = [h("div"), h("div", { class: "column" }), clockCard(id)];
  const [unwell, controls] = [h("div", { class: "column" }), h("div", { class: "column" })];
  const act = (action, body) => call("POST", `game/${action}`, { table: id, ...body });
  const settled = settledList();
  const here = ({ table }) => table === id;
  const remove = () => ask(_("Remove this table"), h("p", {}, _("The hall stops listening to it and keeps its deals. The code for joining changes.")), _("Remove this table"), () => call("DELETE", `tables/${id}`));
  const node = page(_("Tables"), tile, list, unwell, settled.node,
    h("a", { class: "button", href: `#deals/${id}` }, _("Deals")), clock.node, controls, button(_("Remove this table"), remove, { class: "danger" }));
  return {
    tab: "tables",
    node,
    refresh(_status, { findings, troubles }) {
      showEach(list, findings.filter(here), claimableCard);
      showEach(unwell, troubles.filter(here), troubleCard);
      return settled.follow(findings.filter(here));
    },
    tick: polling((tables) => {
      const table = tables.find((other) => other.id === id);
      if (!table) return node.isConnected && location.replace("#tables");
      node.querySelector("h1").textContent = tableName(table.name);
      show(tile, facts(table), drawTile);
      const note = ownDoing(table);
      clock.draw(table.order_heard && table.ordered ? table.game && { ...table.ordered, ...table.game } : table.ordered, table.next_game, note);
      show(controls, [table.silent, table.order, table.game?.hand], () =>
        !table.silent && [ordersCard(table.order, act), table.game && card(_("Hand {hand}", table.game), handButtons(table.game, act))]);
    }),
  };
}

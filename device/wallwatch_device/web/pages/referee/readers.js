// Read-only tokens, for a broadcast's overlay and for other programs.

import { h, show } from "../dom.js";
import { _ } from "../gettext.js";
import { call, get } from "./api.js";
import { ask, button, choice, field, when } from "./controls.js";

export function readers() {
  const list = h("div", { class: "column" });
  const scopes = { table: _("Only what players see"), record: _("Also deals, findings and rulings") };

  const add = () => ask(_("New read-only token"),
    [field(_("What it is for"), { name: "name", required: true, maxlength: 60 }), choice(_("It may read"), Object.entries(scopes), "table", { name: "scope" })],
    _("Save"), async (asked) => {
      const { token, scope } = await call("POST", "tokens", asked);
      const copyable = (label, value) => field(label, { value, readonly: true, onfocus: ({ target }) => target.select() });
      await refresh();
      ask(asked.name, [
        h("p", {}, _("Copy it now. It is not shown again, and it works only while this phone is paired.")),
        copyable(_("Token"), token),
        scope === "table" && copyable(_("Overlay for a broadcast"), `${location.origin}/overlay#token=${token}`),
      ]);
    });

  const remove = ({ id, name }) => ask(_("Delete"), h("p", {}, _("“{name}” will stop working at once.", { name })), _("Delete"), () => call("DELETE", `tokens/${id}`).then(refresh));

  async function refresh() {
    const { tokens } = await get("tokens");
    show(list, tokens, () => tokens.map((reader) => h("div", { class: "row spread" },
      h("div", {}, h("p", {}, reader.name), h("p", { class: "soft" }, `${scopes[reader.scope]} · ${when(reader.made_at)}`)),
      button(_("Delete"), () => remove(reader), { "aria-label": `${_("Delete")}: ${reader.name}` }))));
  }

  return { node: [list, button(_("New read-only token"), add)], refresh };
}

// The pages' side of the catalogues. The three functions are Python's, and give text at once.

let messages = {};
let plurals = new Intl.PluralRules("en");

/** Takes what `locale.page_catalogue` gives. Until then, and for a phrase that it lacks, pages are in English. */
export function useCatalogue(catalogue) {
  messages = catalogue.messages;
  plurals = new Intl.PluralRules(catalogue.language);
  document.documentElement.lang = catalogue.language;
}

const find = (key) => (Object.hasOwn(messages, key) ? messages[key] : undefined);
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);

export const _ = (text, values = {}) => fill(find(text) ?? text, values);

export const pgettext = (context, text, values = {}) => fill(find(`${context}\x04${text}`) ?? text, values);

/** The value named `count` chooses the form. */
export const ngettext = (one, several, values) =>
  fill(find(one)?.[plurals.select(values.count)] ?? (values.count === 1 ? one : several), values);

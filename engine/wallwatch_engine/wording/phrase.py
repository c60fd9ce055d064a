"""Words that are not yet in a language. `_`, `ngettext` and `pgettext` mark them for the catalogues."""

from collections.abc import Callable, Iterable, Mapping


class Phrase:
    """English text with {named} blanks, and their values, which may be phrases too. `str` gives the English.

    It is no dataclass, so that msgspec hands it to an `enc_hook`, which knows the reader's language.
    """

    def __init__(
        self, text: str, values: Mapping[str, object] = {}, plural: str = "", context: str = ""
    ) -> None:
        self.text, self.values, self.plural, self.context = text, values, plural, context

    @property
    def count(self) -> int:
        """The value that chooses among plural forms."""
        count = self.values["count"]
        assert isinstance(count, int)
        return count

    def format(self, **values: object) -> "Phrase":
        return Phrase(self.text, {**self.values, **values}, self.plural, self.context)

    def fill(self, translate: Callable[["Phrase"], str]) -> str:
        """`translate` gives the text of this phrase and of each within it, with the blanks still open."""
        values = {k: v.fill(translate) if isinstance(v, Phrase) else v for k, v in self.values.items()}
        return translate(self).format_map(values)

    def __str__(self) -> str:
        return self.fill(lambda each: each.plural if each.plural and each.count != 1 else each.text)

    def __repr__(self) -> str:
        return f"Phrase({self.text!r}, {self.values!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and vars(self) == vars(other)


def _(text: str, /, **values: object) -> Phrase:
    return Phrase(text, values)


def ngettext(one: str, several: str, /, **values: object) -> Phrase:
    """The value named `count` chooses the form."""
    return Phrase(one, values, plural=several)


def pgettext(context: str, text: str, /, **values: object) -> Phrase:
    """For text that has several meanings. Only translators see the context."""
    return Phrase(text, values, context=context)


COMMAS = pgettext("a list", "{first}, {second}")
SENTENCES = pgettext("two sentences", "{first} {second}")


def join(parts: Iterable[object], pair: Phrase = COMMAS) -> Phrase:
    """Sets the parts side by side, as `pair` does two."""
    items = list(parts)
    if len(items) < 2:
        return Phrase("{only}", {"only": items[0] if items else ""})
    half = len(items) // 2
    return pair.format(first=join(items[:half], pair), second=join(items[half:], pair))

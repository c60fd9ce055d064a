"""Values as a spreadsheet's cells, and a short account, give them."""

from wallwatch_engine import DealReport


def inert(cell: object) -> object:
    """A spreadsheet would run a name such as "=1+1" as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def throws(deal: DealReport) -> str:
    """Such as "1+3, 2+?"."""
    return ", ".join("+".join(str(die or "?") for die in throw) for throw in deal.dice)


def gap(deal: DealReport) -> str | None:
    """The stack that the break follows, such as "N9"."""
    return f"{deal.break_.wall}{deal.break_.after}" if deal.break_ else None

"""What referees and networks do, the same at a table and in a hall."""

import csv
import io

from tests.device.table.doubles import until
from tests.device.table.serving import deal

SECOND_THROW, BREAK, FIRST_TAKE = 3, 4, 5
SEATINGS = "Table,East,South,West,North\n1,Ann,Bo,Cy,Di\n2,Ed,Fay,Gus,Hal\n"


def ended(after=9, start=0, east="bottom"):
    return [*deal(after, start, east), {"t": start + 25.0, "event": "end"}]


def ask(served, method, path, **options):
    return served.referee.request(method, f"{served.url}/api/v1/{path}", **options)


def post(served, path, **body):
    return ask(served, "POST", path, json=body)


def rows(served, path, **query):
    text = ask(served, "GET", path, params=query).raise_for_status().content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def cut_off(table):
    """Gives the function that brings it back."""
    link = table.site.link
    link._session.connection.close()

    def reconnect():
        link._session = None
        link._wake.set()

    return reconnect


def caught_up(hall, table):
    """The hall's deals, once they are the table's."""

    def essence(deals):
        return [
            (d["id"], d["verdict"], d["events"], d["finished"], [f["rulings"] for f in d["findings"]])
            for d in deals
        ]

    until(lambda: essence(hall.deals()) == essence(table.deals()), 60)
    return hall.deals()

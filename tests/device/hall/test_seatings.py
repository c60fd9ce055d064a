import io

import pytest
from openpyxl import Workbook

from wallwatch_device.errors import UnusableInput
from wallwatch_device.hall.seatings import read_seatings
from wallwatch_device.store.names import table_key

FOUR = ("Łucja Żak", "Lee, Bo", "王芳", "Di")
ROW = 'Łucja Żak,"Lee, Bo",王芳,Di'
WIDE = f"Table,East,South,West,North\n4,{ROW}\n"


def players_at(seatings, game, table):
    return next(
        (s.players for s in seatings if s.game in (game, None) and table_key(s.table) == table_key(table)), ()
    )


def workbook(**sheets):
    book, saved = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name.replace("_", " "))
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        WIDE.encode(),
        WIDE.replace("\n", "\r\n").encode("utf-8-sig"),
        ("Table\tEast\tSouth\tWest\tNorth\n4.0\t" + "\t".join(FOUR)).encode("utf-16"),
        (
            "sep=;\nPuchar;;\n\nRunda;Stół;Wschód;Południe;Zachód;Północ\n2;Stół 04; " + " ; ".join(FOUR)
        ).encode(),
        f"桌号,东家,南家,西家,北家\n第4桌,{ROW}\n".encode(),
        f"Round 1\nTable,E,S,W,N\n4,A,B,C,D\n\nRound 2,,,,\nTable,E,S,W,N\n4,{ROW}\n".encode(),
        'Name,Wind,Table no.\nDi,N,4\n王芳,west,\n"Lee, Bo",2.0,\nŁucja Żak,East.,\n'.encode(),
        workbook(
            Round_1=[["Table", *"ESWN"], [4, *"ABCD"]],
            Round_2=[["Spring Cup"], [], [None, "Table", *"ESWN"], [None, 4.0, *FOUR]],
        ),
    ],
    ids=range(8),
)
def test_a_sheet_is_read_however_it_was_saved(data):
    seatings, code_page, _ = read_seatings(data)
    assert (players_at(seatings, 2, "Table 4"), players_at(seatings, 2, "14"), code_page) == (FOUR, (), None)


def test_an_old_code_page_is_taken_from_the_language_and_named():
    seatings, code_page, _ = read_seatings("Stół;E;S;W;N\n1;Łucja;Żak;C;D".encode("cp1250"), "pl")
    assert (seatings[0].players, code_page) == (("Łucja", "Żak", "C", "D"), "cp1250")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no row of headings"),
        (b"Table,East,South,West\n1,A,B,C", "no row of headings"),
        (b"Table,E,S,W,N\n", "no players"),
        (b"Table,E,S,W,N\n1,A,B,,D", 'table "1" has no West'),
        (b"Table,E,S,W,N\n1,Lee, Bo,B,C,D", "row 2: more cells than headings"),
        (b"Table,E,S,W,N\n1,A,B,C,D\n01,E,F,G,H", 'row 3: table "1" already has "A" as East'),
        (b"Game,Table,E,S,W,N\nfinal,1,A,B,C,D", '"final" is not the number of a game'),
        (b"Game,Table,E,S,W,N\n#REF!,1,A,B,C,D", '"#REF!" is a formula'),
        (b"Table,E,S,W,N\n1,A,#N/A,C,D", 'row 2: "#N/A" is a formula'),
        (b"Table,Seat,Player\n#NAZWA?,E,A", 'row 2: "#NAZWA\\?" is a formula'),
        (b"Table,Seat,Player\n1,up,A", 'row 2: "up" is not a seat'),
        (b"Table,E,S,W,N\n1,A,B,C," + b"D" * 61, "at most 60"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "save it as .xlsx"),
        (b"PK\3\4 cut short", "save it as .xlsx"),
    ],
    ids=range(14),
)
def test_a_sheet_that_cannot_be_trusted_is_refused_with_the_cause(data, cause):
    with pytest.raises(UnusableInput, match=cause):
        read_seatings(data)


def test_rows_past_the_limit_are_refused_and_never_dropped():
    def far_down(cell, sheets):
        book, saved = Workbook(), io.BytesIO()
        book.active.append(["Table", "E", "S", "W", "N"])
        book.active.append([1, *FOUR])
        for _ in range(sheets):
            book.create_sheet()[cell] = 2
        book.save(saved)
        return saved.getvalue()

    for data in (
        far_down("A60000", 1),
        far_down("A60000", 50),
        (WIDE + "\r" * 200_000 + f"5,{ROW}").encode(),
    ):
        with pytest.raises(UnusableInput, match="more than 50,000 rows"):
            read_seatings(data)
    with pytest.raises(UnusableInput, match="spans more than"):
        read_seatings(far_down("A49000", 70))


def test_a_million_carriage_returns_are_only_blank_lines():
    """Work that grew with their square would outlast any test run."""
    assert players_at(read_seatings((WIDE + "\r" * 1_000_000).encode())[0], 1, "4") == FOUR


def test_sheets_that_are_hidden_or_seat_nobody_are_named():
    book, saved = Workbook(), io.BytesIO()
    for name in ("Round 3 (Sunday)", "Draft"):
        for row in (["Table", *"ESWN"], [4, *FOUR]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book["Draft"].sheet_state = "hidden"
    book.create_sheet("Prizes").append(["A cup"])
    book.save(saved)
    read = read_seatings(saved.getvalue())
    assert ([s.game for s in read.seatings], [each.text for each in read.unused]) == (
        [3],
        ["Prizes", "Draft"],
    )

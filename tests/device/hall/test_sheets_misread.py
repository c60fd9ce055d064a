"""Sheets that were once misread in silence, or refused though they are plain."""

from contextlib import closing

import pytest

from tests.device.hall.halls import ServedHall

FOUR = ["Ola Lis", "Wei Li", "Tom Ash", "Eve Orr"]
ROW, OTHERS = ",".join(FOUR), "A,B,C,D"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    with closing(ServedHall(tmp_path_factory.mktemp("hall"))) as hall:
        yield lambda text: hall.referee.put("seatings", content=text).json()


def by_player(headings, row):
    cells = (
        {"seat": seat, "n": n, "name": name, "first": name[:3], "last": name[4:]}
        for n, (seat, name) in enumerate(zip("ESWN", FOUR, strict=True), 17)
    )
    return "\n".join([headings, *(row.format(**each) for each in cells)])


READ = {
    "name and surname": (by_player("Table,Seat,Name,Surname", "4,{seat},{first},{last}"), [None], []),
    "surname first": (by_player("Nazwisko;Imię;Stół;Wiatr", "{last};{first};4;{seat}"), [None], []),
    "whole name and surname": (by_player("Table,Seat,Name,Surname", "4,{seat},{name},{last}"), [None], []),
    "number and name": (by_player("Table,Seat,Player #,Name", "4,{seat},{n},{name}"), [None], ["Player #"]),
    "a number as the player": (
        by_player("Table,Seat,Player,Name,Club", "4,{seat},{n},{name},X"),
        [None],
        ["Player", "Club"],
    ),
    "merged winds": (
        "Table,East,,South,,West,,North,\n4," + ",".join(f"7,{name}" for name in FOUR),
        [None],
        ["East", "South", "West", "North"],
    ),
    "player 1 to 4": (
        f"Round,Table,Player 1,Player 2,Player 3,Player 4\n2,4,{ROW}",
        [2],
        ["Player 1, Player 2, Player 3, Player 4"],
    ),
    "round in the title": (f"Round 2 - Saturday\nTable,East,South,West,North\n4,{ROW}", [2], []),
    "round in a longer title": (
        f"Spring Cup 2027,2nd round\nTable,E,S,W,N\n4,{ROW}\n第三轮\n4,{ROW}",
        [2, 3],
        [],
    ),
    "a time in the title": (f"Next round 14:30\nTable,E,S,W,N\n4,{ROW}", [None], ['1: "Next round 14:30"']),
    "numbers in another format": (f"Round;Table;E;S;W;N\n2,0;4E+00;{';'.join(FOUR)}", [2], []),
    "session and round": (f"Session,Round,Table,E,S,W,N\n1,1,4,{ROW}\n1,2,4,{ROW}", [1, 2], ["Session"]),
    "rows that seat nobody": (
        f"Cup\nTable,E,S,W,N\n4,{ROW}\n5,,,,\nTotal,1,1,1,1",
        [None],
        ['1: "Cup"', '4: "5"', '5: "Total 1 1 1 1"'],
    ),
}
REFUSED = {
    "open quote": (f'Table,E,S,W,N\n1,A,B,C,"D\n2,{ROW}\n3,E,F,G,H', "row 2: a quotation mark is not closed"),
    "two stray quotes": (f'Table,E,S,W,N\n1,A,B,C,"D\n2,{ROW}"\n3,E,F,G,H', "row 2: a quotation mark"),
    "seated twice": ("Table,E,S,W,N\n1,A,a,C,D", 'row 2: "a" is already East at table "1"'),
    "seated at two tables": (f"Table,E,S,W,N\n1,{OTHERS}\n2,F,G,H,D", '"D" is already North'),
    "rounds within sessions": (
        f"Session,Round,Table,E,S,W,N\n1,1,1,{ROW}\n1,2,1,{ROW}\n2,1,2,{OTHERS}",
        "number them in one column",
    ),
    "several rounds in the title": (f"Rounds 1-4\nTable,E,S,W,N\n4,{ROW}", "names several games"),
    "some in no round": (f"Table,E,S,W,N\n1,{OTHERS}\nRound 2\n1,{ROW}", 'table "1" is in no game'),
    "two names": (by_player("Table,Seat,Player,Name", "4,{seat},{last},{name}"), 'both "Player" and "Name"'),
    "an unknown heading over the names": (by_player("Table,Seat,Player,Who", "4,{seat},{n},{name}"), '"Who"'),
    "side by side": (f"Table,E,S,W,N,Table,E,S,W,N\n1,{ROW},2,{OTHERS}", "keep one of them"),
    "five players": (f"Table,P1,P2,P3,P4,P5\n1,{ROW},X", "one player too many"),
}


@pytest.mark.parametrize("kind", READ)
def test_it_is_read_rightly_and_what_is_not_used_is_named(load, kind):
    text, games, unused = READ[kind]
    read = load(text)
    assert read.get("seatings") == [{"game": game, "table": "4", "players": FOUR} for game in games], read
    assert [each["text"] for each in read["unused"]] == unused


@pytest.mark.parametrize("kind", REFUSED)
def test_it_is_refused_with_the_cause(load, kind):
    text, cause = REFUSED[kind]
    assert cause in load(text).get("error", "")

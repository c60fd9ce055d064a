"""English."""

from wallwatch_engine.wording.language import Language

_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}
_RESTORE_SEEN = "The referee restores the hands. An offender who has looked has a dead hand."
_REDEAL = "The referee decides whether to deal again."

ENGLISH = Language(
    seats={"E": "East", "S": "South", "W": "West", "N": "North", None: "A player"},
    walls={"E": "East's wall", "S": "South's wall", "W": "West's wall", "N": "North's wall"},
    sides={"bottom": "bottom", "right": "right", "top": "top", "left": "left"},
    comma=", ",
    semicolon=" and ",
    stack="stack {numbers} of {wall}",
    stacks="stacks {numbers} of {wall}",
    layers={
        "U": ("the upper tile of {}", "the upper tiles of {}"),
        "L": ("the lower tile of {}", "the lower tiles of {}"),
    },
    distance=lambda n: "one stack" if n == 1 else f"{_NUMBERS.get(n, n)} stacks",
    titles={
        "set-incomplete": "Incomplete set",
        "shuffle": "Not everyone shuffled",
        "face-up-tile": "Tile face up",
        "wall-length": "Wrong wall length",
        "wall-shape": "Badly built wall",
        "wrong-dealer": "Wrong dealer",
        "thrower": "Wrong thrower",
        "throw-count": "Wrong number of throws",
        "break-position": "Wall broken in the wrong place",
        "deal-direction": "Dealing in the wrong direction",
        "deal-turn": "Tiles taken out of turn",
        "deal-tiles": "Wrong tiles taken",
        "east-jump": "Wrong jump by East",
        "hand-size": "Wrong number of tiles in hand",
        "replacement-end": "Replacement from the wrong place",
        "replacement-turn": "Replacement out of turn",
        "replacement-count": "Wrong number of replacements",
        "not-a-bonus": "Ordinary tile replaced",
        "first-discard-time": "Late first discard",
        "game-time": "Game clock",
    },
    messages={
        "set-incomplete": "The walls hold {count} tiles, not {due}: check the set and build again.",
        "shuffle": "Did not shuffle: {seats}. All four players mix the tiles.",
        "face-up-tile": "Face up: {seen}. Turn it over and mix it in.",
        "face-up-tile/shuffling": "A tile showed its face in the shuffle: turn it over and mix again.",
        "wall-length": "{wall} has {count} stacks: make it {due} and throw again.",
        "wall-shape/height": "Not two tiles high: {seen}. Mend the wall and throw again.",
        "wall-shape/square": "The walls are not pushed together: close the square and throw again.",
        "wrong-dealer": "The wrong player is dealing. In hand {hand}, East sits at the {due_side} of the "
        "picture, not at the {side}.",
        "thrower/first": "{seat} threw first. The first throw is East's: throw again.",
        "thrower/second": "{seat} made the second throw. It is {due_seat}'s: {due_seat} throws again.",
        "throw-count/one": "Broken after only one throw. {due_seat} throws too: add both throws and "
        "count again.",
        "throw-count/many": "The dice were thrown {count} times, not twice: start again with East's throw.",
        "break-position/right": "Broken after stack {after}. {sum}: move the gap {distance} to the right.",
        "break-position/left": "Broken after stack {after}. {sum}: move the gap {distance} to the left.",
        "break-position/elsewhere": "Broken after {seen}. {sum}: break after {expected}.",
        "break-position/unread": "Broken after {seen}, which these dice cannot give: count again.",
        "deal-direction": "Dealing from the wrong side of the gap. Put the tiles back and start "
        "with {expected}.",
        "deal-turn": "{seat} took tiles in {due_seat}'s turn: put them back and let {due_seat} take.",
        "deal-tiles/place": "{seat} took the wrong tiles: put them back and take {expected}.",
        "deal-tiles/size": "{seat} took {count} instead of {due}: put the tiles back and take {expected}.",
        "east-jump": "East's jump was wrong: put the tiles back and take {expected}.",
        "hand-size": "{seat} was dealt {count} tiles, not {due}: count the hand.",
        "replacement-end": "{seat} drew a replacement from the wrong end: put it back and take {expected}.",
        "replacement-end/order": "{seat} drew the wrong replacement tile: put it back and take {expected}.",
        "replacement-turn/early": "{seat} drew a replacement while {due_seat} was still owed one. "
        "The order is East, South, West, North.",
        "replacement-turn/late": "{seat} drew a replacement after {due_seat} had. "
        "The order is East, South, West, North.",
        "replacement-turn/discard": "{seat} drew an opening replacement after East's discard: "
        "find out who hurried.",
        "replacement-count/extra": "{seat} drew more replacements than tiles exposed: count the hand.",
        "replacement-count/owed": "{seat} was still owed a replacement when East discarded: count the hand.",
        "not-a-bonus": "{seat} replaced a tile that is not a flower or a season: check the exposed tiles.",
        "first-discard-time": "East did not discard within {seconds:g} seconds of the last tile taken.",
        "game-time/closing-call": "Time left: {minutes} min.",
        "game-time/time-up": "Time is up. Stop play: an unfinished hand is not scored.",
        "game-time/last-hand": "Time is up. Finish this hand, and start no other.",
    },
    stages={
        "down": "Tiles still face down",
        "seen": "Someone has looked at their tiles",
        "play": "East has discarded",
        "unknown": "Before East's discard; not known whether anyone has looked",
    },
    remedies={
        "fix-set": (
            "Make the set complete and build the walls again. If dealing has begun, start over.",
            "Make the set complete. " + _REDEAL,
            "Make the set complete. " + _REDEAL,
        ),
        "reshuffle": (
            "If dealing has not begun, all four shuffle again. Otherwise note it.",
            "The deal stands. Note it.",
            "The deal stands. Note it.",
        ),
        "remix": (
            "Turn the tile over and mix it in. Once the wall is broken, the referee decides.",
            "The referee decides.",
            "The referee decides.",
        ),
        "rebuild": ("Mend the walls, then throw. If dealing has begun, start over.", _REDEAL, _REDEAL),
        "redo": (
            "Put back any tiles taken and repeat the step.",
            "The referee decides. Once all four have looked, the deal stands.",
            "The deal stands. Note it.",
        ),
        "restore": (
            "Put the tiles back and take them again correctly.",
            _RESTORE_SEEN,
            "The deal stands if every hand has the right number of tiles.",
        ),
        "count": ("The referee corrects the number of tiles.", _RESTORE_SEEN, "The hand is dead."),
        "count-replacements": (
            "The referee corrects the number of tiles.",
            _RESTORE_SEEN,
            "The hand is dead, unless East discarded too soon: then restore the order of replacements.",
        ),
        "put-back": (
            "Put the tile back and warn the player. If it has touched the player's tiles, the hand is dead.",
        ),
        "reorder": ("Restore the order of replacements. The referee decides who hurried.",),
        "take-back": ("Before the draw, the tile may be taken back. After it, the hand is dead.",),
        "warn": ("The referee may warn East.",),
        "clock": ("Announce the time. No player is at fault.",),
    },
    either_stage="If nobody has looked: {down} If someone has: {seen}",
    reasons={
        "start-unseen": (
            "The deal was already under way when it came into view.",
            "Start recording before the walls are finished.",
        ),
        "walls-unseen": (
            "The finished walls were not seen.",
            "Keep all four walls in the picture, and start recording before the first throw.",
        ),
        "walls-uncounted": (
            "A wall could not be counted.",
            "Film from above, with both ends of every wall in the picture and clear of hands for a moment.",
        ),
        "throws-unseen": (
            "A throw may have been missed.",
            "Throw inside the walls, and keep heads and arms away until the dice have stopped.",
        ),
        "thrower-unseen": (
            "It was not seen who threw the dice.",
            "Keep all four edges of the table in the picture.",
        ),
        "dice-unread": (
            "The dice could not be read.",
            "Leave the dice uncovered for a second, avoid glare, and film at 1080p or closer.",
        ),
        "break-unseen": (
            "It was not seen where the wall was broken.",
            "Open a clear gap before taking the first block, and do not lean over it.",
        ),
        "wall-unchosen": (
            "The break was counted on the second thrower's wall, and nobody has chosen whose wall counts.",
            "Choose the rules: mcr-thrower-wall makes this break right, and mcr-east-wall makes it wrong.",
        ),
        "takes-unseen": (
            "Part of the dealing was not seen.",
            "Mount the camera above the middle of the table, so that nobody blocks its view of the walls.",
        ),
        "taker-unseen": (
            "It was not seen who took some of the tiles.",
            "Keep all four hands of tiles in the picture, and reach for the wall one at a time.",
        ),
        "order-unclear": (
            "The order of two moves is not clear.",
            "Let each player finish before the next one reaches for the wall.",
        ),
        "face-unread": (
            "An exposed tile could not be read.",
            "Lay bonus tiles flat between the hand and the wall, in even light.",
        ),
        "replacement-unseen": (
            "The bonus replacements could not all be followed.",
            "Keep the exposed tiles and the tail of the wall in view until East discards.",
        ),
        "discard-unseen": (
            "East's first discard was not seen.",
            "Keep the middle of the table in view and clear of other things.",
        ),
        "rival-readings": (
            "Something could be read in more than one way, and not every reading is legal.",
            "Use more light and a steady camera, closer or at a higher resolution.",
        ),
        "unfinished": (
            "The deal was not seen through to East's first discard.",
            "Keep recording until East has discarded.",
        ),
    },
)

"""What is said of each finding, and of each reason why a deal is unverified."""

from wallwatch_engine.wording.phrase import Phrase, _, ngettext

TITLES = {
    "set-incomplete": _("Incomplete set"),
    "shuffle": _("Not everyone shuffled"),
    "face-up-tile": _("Tile face up"),
    "wall-length": _("Wrong wall length"),
    "wall-shape": _("Badly built wall"),
    "wrong-dealer": _("Wrong dealer"),
    "thrower": _("Wrong thrower"),
    "throw-count": _("Wrong number of throws"),
    "break-position": _("Wall broken in the wrong place"),
    "deal-direction": _("Dealing in the wrong direction"),
    "deal-turn": _("Tiles taken out of turn"),
    "deal-tiles": _("Wrong tiles taken"),
    "east-jump": _("Wrong jump by East"),
    "hand-size": _("Wrong number of tiles in hand"),
    "replacement-end": _("Replacement from the wrong place"),
    "replacement-turn": _("Replacement out of turn"),
    "replacement-count": _("Wrong number of replacements"),
    "not-a-bonus": _("Ordinary tile replaced"),
    "first-discard-time": _("Late first discard"),
    "game-time": _("Game clock"),
    "play-turn": _("Out of turn"),
    "draw-tile": _("Wrong tile drawn"),
    "discard-without-draw": _("Discard without a draw"),
    "chow-source": _("Chow from the wrong player"),
    "false-meld": _("False meld"),
    "late-claim": _("Late claim"),
    "kong-timing": _("Kong or replacement at the wrong time"),
    "last-tile": _("Play past the last tile"),
    "fifth-copy": _("A tile too many in the set"),
    "indicator": _("Wrong indicator"),
    "swap-call": _("Swap-calling"),
    "riichi-call": _("Riichi not allowed"),
}

MESSAGES = {
    "set-incomplete": ngettext("There is {count} tile, not {due}.", "There are {count} tiles, not {due}."),
    "shuffle": _("Did not shuffle: {seats}."),
    "face-up-tile": _("Face up: {seen}."),
    "face-up-tile/shuffling": _("A tile showed its face in the shuffle."),
    "wall-length": ngettext("{wall} has {count} stack, not {due}.", "{wall} has {count} stacks, not {due}."),
    "wall-shape": _("The walls are not pushed together."),
    "wall-shape/height": _("Not two tiles high: {seen}."),
    "wrong-dealer": _("{seat} is dealing in East's place."),
    "wrong-dealer/repeat": _("The deal has passed to the last hand's {seat}, not to its East or South."),
    "thrower": _("{seat} made the second throw, which is {due_seat}'s."),
    "thrower/first": _("{seat} threw the dice in East's place."),
    "throw-count/one": _("Broken after only one throw."),
    "throw-count/many": ngettext(
        "The dice were thrown {count} time, which is too often.",
        "The dice were thrown {count} times, which is too often.",
    ),
    "break-position": _("Broken after {seen}. The dice give {sum}, which is {expected}."),
    "break-position/wall": _(
        "Counted on {counted}, but this ruleset counts on {due_wall}. The dice give {sum}."
    ),
    "break-position/unread": _("Broken after {seen}, which these dice cannot give."),
    "deal-direction": _("The deal began on the wrong side of the gap."),
    "deal-turn": _("{seat} took tiles in {due_seat}'s turn."),
    "deal-turn/early": _("East took the last tile before the replacements were done."),
    "deal-turn/late": _("East took the last tile after replacements had begun."),
    "deal-tiles": _("{seat} took the wrong tiles: {seen}."),
    "deal-tiles/size": _("{seat} took {count} instead of {due}."),
    "east-jump": _("East's jump was wrong: {seen}."),
    "hand-size": ngettext("{seat} holds {count} tile, not {due}.", "{seat} holds {count} tiles, not {due}."),
    "replacement-end": _("{seat} drew a replacement from the wrong end."),
    "replacement-end/order": _("{seat} drew the wrong replacement tile."),
    "replacement-turn/early": _("{seat} drew a replacement while {due_seat} was still owed one."),
    "replacement-turn/late": _("{seat} drew a replacement after {due_seat} had."),
    "replacement-turn/discard": _("{seat} drew an opening replacement after East's discard."),
    "replacement-count/extra": _("{seat} drew more replacements than tiles exposed."),
    "replacement-count/owed": _("{seat} was still owed a replacement when East discarded."),
    "not-a-bonus": _("{seat} replaced a tile that is not a flower or a season."),
    "first-discard-time": _("East did not discard within {seconds:g} seconds of the last tile taken."),
    "game-time/closing-call": _("Time left: {minutes} min."),
    "game-time/time-up": _("Time is up. Stop play: an unfinished hand is not scored."),
    "game-time/last-hand": _("Time is up. Finish this hand, and start no other."),
    "play-turn": _("{seat} drew in {due_seat}'s turn."),
    "play-turn/twice": _("{seat} drew a tile when it was time to discard."),
    "play-turn/early": _("{seat} drew before {due_seat} had discarded."),
    "play-turn/discard": _("{seat} discarded in {due_seat}'s turn."),
    "play-turn/kong": _("{seat} made a kong in {due_seat}'s turn."),
    "draw-tile": _("{seat} drew {seen}, and not {expected}."),
    "discard-without-draw": _("{seat} discarded without drawing."),
    "discard-without-draw/replacement": _("{seat} discarded with a replacement still owed."),
    "chow-source": _("{seat} made a chow with the discard of {due_seat}, who is not to the left."),
    "false-meld": _("{seat}'s meld is no chow, pung or kong."),
    "false-meld/unclaimed": _("{seat}'s meld does not hold another player's last discard."),
    "false-meld/adds": _("{seat} added a tile that matches no pung of theirs."),
    "late-claim": _("{seat} claimed a discard after the next player had discarded."),
    "kong-timing": _("{seat} made a kong straight after a chow or pung."),
    "kong-timing/replacement": _("{seat} drew a replacement straight after a chow or pung."),
    "kong-timing/fifth": _("{seat} made the hand's fifth kong."),
    "last-tile": _("{seat} drew beyond the last tile."),
    "last-tile/kong": _("{seat} made a kong or a replacement with no tile left to draw."),
    "last-tile/claim": _("{seat} made a meld with the last discard."),
    "fifth-copy": _("Five copies of {face} lie face up."),
    "fifth-copy/bonus": _("Two copies of {face} lie face up."),
    "fifth-copy/stray": _("This set has no bonus tiles, yet {face} lies face up."),
    "indicator": _("The indicator turned is {seen}, and not {expected}."),
    "indicator/extra": _("One indicator too many is turned: {seen}."),
    "indicator/early": _("An indicator was turned too soon."),
    "indicator/overdue": _("An indicator is overdue: {expected}."),
    "swap-call": _("{seat} discarded the face just claimed, or the one at the chow's other end."),
    "riichi-call/open": _("{seat} declared riichi with an open meld."),
    "riichi-call/late": _("{seat} declared riichi with fewer than {due} tiles left."),
}
"""What went wrong, by "rule/case" or else by rule."""

FIXES = {
    "set-incomplete": _("Make the set complete and build the walls again."),
    "wall-length": _("Make {wall} {due} stacks long, and throw again."),
    "wall-shape": _("Push the walls into a square, and throw again."),
    "wall-shape/height": _("Make every stack two tiles high, and throw again."),
    "wrong-dealer": _("Start again, with the right player as East."),
    "thrower": _("{due_seat} throws again."),
    "throw-count/one": _("{due_seat} throws too: add both throws and count again."),
    "throw-count/many": _("Start again with East's throw."),
    "break-position": _("Open the gap after {expected}."),
    "break-position/unread": _("Count the stacks again."),
    "deal-direction": _("Start with {expected}."),
    "deal-turn": _("{due_seat} takes next."),
    "deal-turn/early": _("East takes it after the replacements."),
    "deal-turn/late": _("East takes it before the replacements."),
    "deal-tiles": _("{seat} takes {expected}."),
    "east-jump": _("East takes {expected}."),
}
"""Likewise: how a step is done rightly."""

_FIX = Phrase("{fix}")
_PUT_BACK = _("Put the tiles back. {fix} If anyone has looked, call the referee instead.")
REMEDIES: dict[str, Phrase | tuple[Phrase, Phrase, Phrase, Phrase]] = {
    "rebuild": (
        _FIX,
        _PUT_BACK,
        _("Call the referee, who decides whether to deal again."),
        _("Call the referee, who decides whether to deal again."),
    ),
    "redo": (
        _FIX,
        _PUT_BACK,
        _("Call the referee. Once all four have looked, the deal stands."),
        _("The deal stands."),
    ),
    "restore": (
        _PUT_BACK,
        _PUT_BACK,
        _("Call the referee, who restores the hands. If {seat} has looked, {seat}'s hand is dead."),
        _("Count the hands. The deal stands if each has the right number of tiles."),
    ),
    "restore/counted": _("Every hand has the right number of tiles, so the deal stands."),
    "reshuffle": (
        _("All four shuffle again."),
        _("The deal stands."),
        _("The deal stands."),
        _("The deal stands."),
    ),
    "remix": _("Turn it over and mix it in."),
    "referee": _("Call the referee."),
    "count": _(
        "The referee corrects {seat}'s hand. If {seat} has looked at a tile too many, the hand is dead."
    ),
    "count/late": _("{seat}'s hand is dead."),
    "count/short": _("{seat}'s hand is dead, unless the missing tile is taken before play goes on."),
    "count/owed": _(
        "{seat}'s hand is dead, unless East discarded too soon: then {seat} draws the replacement."
    ),
    "put-back": _(
        "{seat} puts it back and takes {expected}. If it has touched {seat}'s tiles, {seat}'s hand is dead."
    ),
    "put-back/late": _("{seat} has played on with it, so {seat}'s hand is dead."),
    "put-back/stands": _("{seat} has discarded, so the draw stands."),
    "reorder": _("Replacements go East, South, West, North. The referee decides who hurried."),
    "warn": _("The referee may warn East."),
    "clock": _("Announce the time. No player is at fault."),
    "wait": _("{seat} takes the move back."),
    "wait/late": _("Play has gone on: call the referee."),
    "dead": _("{seat}'s hand is dead."),
    "dead/mendable": _("{seat}'s hand is dead, unless {seat} puts it right before the next discard."),
    "unmeld": _("{seat} takes the meld back before discarding."),
    "unmeld/late": _("{seat} has played on with it, so {seat}'s hand is dead."),
    "void": _("The claim is void: restore the tiles."),
    "unkong": _("{seat} takes it back. If the replacement was seen, the referee decides."),
    "unkong/late": _("Play has gone on: call the referee."),
    "drawn": _("The move is void. Unless the last tile or discard wins, the hand is drawn."),
    "check-set": _("Check the set. The referee decides whether to deal again."),
    "turn-up": _("Turn a wrong tile back, and the right one up. The referee decides if it mattered."),
}
"""One for every stage, or one each for down, unknown, seen and play."""

REASONS = {
    "start-unseen": (
        _("The deal was already under way when it came into view."),
        _("Start recording before the walls are finished."),
    ),
    "walls-unseen": (
        _("The finished walls were not seen."),
        _("Keep all four walls in the picture, and start recording before the first throw."),
    ),
    "walls-uncounted": (
        _("A wall could not be counted."),
        _("Film from above, with both ends of every wall in the picture and clear of hands for a moment."),
    ),
    "throws-unseen": (
        _("A throw may have been missed."),
        _("Throw inside the walls, and keep heads and arms away until the dice have stopped."),
    ),
    "thrower-unseen": (
        _("It was not seen who threw the dice."),
        _("Keep all four edges of the table in the picture."),
    ),
    "dice-unread": (
        _("The dice could not be read."),
        _("Leave the dice uncovered for a second, avoid glare, and film at 1080p or closer."),
    ),
    "break-unseen": (
        _("It was not seen where the wall was broken."),
        _("Open a clear gap before taking the first block, and do not lean over it."),
    ),
    "wall-unchosen": (
        _("The break was counted on the second thrower's wall, and nobody has chosen whose wall counts."),
        _("Choose whose wall is counted: the second thrower's makes this break right, and East's wrong."),
    ),
    "takes-unseen": (
        _("Part of the dealing was not seen."),
        _("Mount the camera above the middle of the table, so that nobody blocks its view of the walls."),
    ),
    "taker-unseen": (
        _("It was not seen who took some of the tiles."),
        _("Keep all four hands of tiles in the picture, and reach for the wall one at a time."),
    ),
    "order-unclear": (
        _("The order of two moves is not clear."),
        _("Let each player finish before the next one reaches for the wall."),
    ),
    "face-unread": (
        _("An exposed tile could not be read."),
        _("Lay bonus tiles flat between the hand and the wall, in even light."),
    ),
    "replacement-unseen": (
        _("The bonus replacements could not all be followed."),
        _("Keep the exposed tiles and the tail of the wall in view until East discards."),
    ),
    "discard-unseen": (
        _("East's first discard was not seen."),
        _("Keep the middle of the table in view and clear of other things."),
    ),
    "frames-missed": (
        _("Frames were missed during the dealing: the camera or the processor did not keep up."),
        _("Run wallwatch doctor, close other programs, and film at ten frames a second or more."),
    ),
    "rival-readings": (
        _("Something could be read in more than one way, and not every reading is legal."),
        _("Use more light and a steady camera, closer or at a higher resolution."),
    ),
    "unfinished": (
        _("The deal was not seen through to East's first discard."),
        _("Keep recording until East has discarded."),
    ),
    "throws-unchosen": (
        _("The break was counted from two throws, and nobody has chosen how many count."),
        _("Choose the number of throws in the house rules: two make this break right, and one wrong."),
    ),
    "first-throw-unchosen": (
        _("The break was counted on East's wall, as some books have it in a game's first hand."),
        _("Choose in the house rules whether a first hand counts the throw that chose the dealer."),
    ),
    "indicator-unseen": (
        _("The indicator was not seen to be turned."),
        _("Keep the dead wall in view until East discards."),
    ),
    "dealt-again": (_("The table gave this deal up, and dealt again."), _("See the next deal.")),
    "walls-only": (_("A photograph shows only the walls."), _("Film the deal to have all of it checked.")),
}
"""What was not seen, and how to film it better."""

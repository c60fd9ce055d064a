"""Polish. A seat is always "gracz" and its wind, because the four winds differ in gender."""

from wallwatch_engine.wording.language import Language

_RESTORE_SEEN = "Sędzia przywraca właściwe ręce. Jeśli winny obejrzał kamienie, ma martwą rękę."
_REDEAL = "Sędzia decyduje, czy powtórzyć rozdanie."
_STANDS = "Rozdanie pozostaje ważne. Należy to odnotować."


def _distance(n: int) -> str:
    if n == 1:
        return "o jeden stos"
    return f"o {n} stosy" if n % 10 in (2, 3, 4) and n not in (12, 13, 14) else f"o {n} stosów"


POLISH = Language(
    seats={"E": "Wschód", "S": "Południe", "W": "Zachód", "N": "Północ", None: "nieustalony"},
    walls={"E": "mur Wschodu", "S": "mur Południa", "W": "mur Zachodu", "N": "mur Północy"},
    sides={"bottom": "u dołu", "right": "po prawej", "top": "u góry", "left": "po lewej"},
    comma=", ",
    semicolon=" oraz ",
    stack="{wall}, stos {numbers}",
    stacks="{wall}, stosy {numbers}",
    layers={
        "U": ("{} (górny kamień)", "{} (górne kamienie)"),
        "L": ("{} (dolny kamień)", "{} (dolne kamienie)"),
    },
    distance=_distance,
    titles={
        "set-incomplete": "Niekompletny zestaw",
        "shuffle": "Nie wszyscy mieszali",
        "face-up-tile": "Odkryty kamień",
        "wall-length": "Zła długość muru",
        "wall-shape": "Źle zbudowany mur",
        "wrong-dealer": "Niewłaściwy rozdający",
        "thrower": "Rzut niewłaściwego gracza",
        "throw-count": "Zła liczba rzutów",
        "break-position": "Mur przełamany w złym miejscu",
        "deal-direction": "Rozdawanie w złym kierunku",
        "deal-turn": "Kamienie wzięte poza kolejnością",
        "deal-tiles": "Wzięto niewłaściwe kamienie",
        "east-jump": "Błędny przeskok Wschodu",
        "hand-size": "Zła liczba kamieni w ręce",
        "replacement-end": "Kamień zastępczy ze złego miejsca",
        "replacement-turn": "Wymiana poza kolejnością",
        "replacement-count": "Zła liczba kamieni zastępczych",
        "not-a-bonus": "Wymieniono zwykły kamień",
        "first-discard-time": "Spóźnione pierwsze odrzucenie",
        "game-time": "Czas gry",
    },
    messages={
        "set-incomplete": "Liczba kamieni w murach to {count} zamiast {due}: sprawdźcie zestaw i zbudujcie "
        "mury od nowa.",
        "shuffle": "Bez udziału w mieszaniu: {seats}. Kamienie mieszają wszyscy czterej gracze.",
        "face-up-tile": "Odkryty kamień: {seen}. Odwróćcie go i wmieszajcie między inne.",
        "face-up-tile/shuffling": "Podczas mieszania odkrył się kamień: odwróćcie go i wymieszajcie "
        "ponownie.",
        "wall-length": "Zła liczba stosów ({wall}): {count} zamiast {due}. Poprawcie mur i rzućcie ponownie.",
        "wall-shape/height": "Wysokość inna niż dwa kamienie: {seen}. Poprawcie mur i rzućcie ponownie.",
        "wall-shape/square": "Mury nie są zsunięte: zamknijcie kwadrat i rzućcie ponownie.",
        "wrong-dealer": "Rozdaje niewłaściwy gracz. W rozdaniu {hand} Wschód siedzi na obrazie {due_side}, "
        "a nie {side}.",
        "thrower/first": "Pierwszy rzucił gracz {seat}. Pierwszy rzut należy do Wschodu: rzućcie ponownie.",
        "thrower/second": "Drugi rzut wykonał gracz {seat}. Powinien gracz {due_seat}: niech rzuci ponownie.",
        "throw-count/one": "Mur przełamano po jednym rzucie. Rzuca jeszcze gracz {due_seat}: dodajcie oba "
        "rzuty i odliczcie ponownie.",
        "throw-count/many": "Kośćmi rzucono {count} razy zamiast dwóch: zacznijcie od rzutu Wschodu.",
        "break-position/right": "Przełamano za stosem {after}. {sum}: przesuńcie przerwę {distance} w prawo.",
        "break-position/left": "Przełamano za stosem {after}. {sum}: przesuńcie przerwę {distance} w lewo.",
        "break-position/elsewhere": "Przełamano w złym miejscu ({seen}). {sum}: ostatni przed przerwą "
        "ma być {expected}.",
        "break-position/unread": "Te kości nie mogą wskazywać tego miejsca ({seen}): odliczcie ponownie.",
        "deal-direction": "Rozdawanie ze złej strony przerwy. Odłóżcie kamienie i zacznijcie tutaj: "
        "{expected}.",
        "deal-turn": "Gracz {seat} wziął kamienie poza kolejnością. Trzeba je odłożyć: teraz bierze "
        "{due_seat}.",
        "deal-tiles/place": "Gracz {seat} wziął złe kamienie. Trzeba je odłożyć i wziąć te: {expected}.",
        "deal-tiles/size": "Gracz {seat} wziął {count} zamiast {due}. Trzeba odłożyć kamienie i wziąć te: "
        "{expected}.",
        "east-jump": "Wschód bierze na koniec górne kamienie z pierwszego i trzeciego stosu. Trzeba odłożyć "
        "wzięte i wziąć te: {expected}.",
        "hand-size": "Gracz {seat} ma złą liczbę kamieni: {count} zamiast {due}. Przeliczcie rękę.",
        "replacement-end": "Gracz {seat} dobrał kamień zastępczy ze złego końca muru. Trzeba go odłożyć "
        "i wziąć ten: {expected}.",
        "replacement-end/order": "Gracz {seat} dobrał niewłaściwy kamień zastępczy. Trzeba go odłożyć "
        "i wziąć ten: {expected}.",
        "replacement-turn/early": "Gracz {seat} dobrał kamień zastępczy, zanim zrobił to gracz {due_seat}. "
        "Kolejność: Wschód, Południe, Zachód, Północ.",
        "replacement-turn/late": "Gracz {seat} dobrał kamień zastępczy później niż gracz {due_seat}. "
        "Kolejność: Wschód, Południe, Zachód, Północ.",
        "replacement-turn/discard": "Gracz {seat} dobrał początkowy kamień zastępczy po odrzuceniu Wschodu: "
        "ustalcie, kto się pospieszył.",
        "replacement-count/extra": "Gracz {seat} dobrał więcej kamieni zastępczych, niż wyłożył: "
        "przeliczcie rękę.",
        "replacement-count/owed": "Gracz {seat} nie dobrał kamienia zastępczego przed odrzuceniem Wschodu: "
        "przeliczcie rękę.",
        "not-a-bonus": "Gracz {seat} wymienił kamień, który nie jest kwiatem ani porą roku: sprawdźcie "
        "wyłożone kamienie.",
        "first-discard-time": "Wschód nie odrzucił kamienia w ciągu {seconds:g} s od ostatniego dobrania.",
        "game-time/closing-call": "Do końca gry: {minutes} min.",
        "game-time/time-up": "Koniec czasu. Przerwijcie grę: niedokończone rozdanie nie jest punktowane.",
        "game-time/last-hand": "Koniec czasu. Dokończcie to rozdanie i nie zaczynajcie następnego.",
    },
    stages={
        "down": "Kamienie są jeszcze zakryte",
        "seen": "Ktoś obejrzał już swoje kamienie",
        "play": "Wschód odrzucił już kamień",
        "unknown": "Przed odrzuceniem Wschodu; nie wiadomo, czy ktoś obejrzał kamienie",
    },
    remedies={
        "fix-set": (
            "Skompletujcie zestaw i zbudujcie mury od nowa. Jeśli rozdawanie trwa, zacznijcie od początku.",
            "Skompletujcie zestaw. " + _REDEAL,
            "Skompletujcie zestaw. " + _REDEAL,
        ),
        "reshuffle": (
            "Przed rozdawaniem wszyscy czterej mieszają ponownie. Później należy to tylko odnotować.",
            _STANDS,
            _STANDS,
        ),
        "remix": (
            "Odwróćcie kamień i wmieszajcie go. Po przełamaniu muru decyduje sędzia.",
            "Decyduje sędzia.",
            "Decyduje sędzia.",
        ),
        "rebuild": (
            "Poprawcie mury, potem rzućcie. Jeśli rozdawanie trwa, zacznijcie od początku.",
            _REDEAL,
            _REDEAL,
        ),
        "redo": (
            "Odłóżcie wzięte kamienie i powtórzcie ten krok.",
            "Decyduje sędzia. Jeśli wszyscy czterej obejrzeli kamienie, rozdanie pozostaje ważne.",
            _STANDS,
        ),
        "restore": (
            "Odłóżcie kamienie i weźcie je ponownie, prawidłowo.",
            _RESTORE_SEEN,
            "Rozdanie pozostaje ważne, jeśli każda ręka ma właściwą liczbę kamieni.",
        ),
        "count": ("Sędzia koryguje liczbę kamieni.", _RESTORE_SEEN, "Ręka jest martwa."),
        "count-replacements": (
            "Sędzia koryguje liczbę kamieni.",
            _RESTORE_SEEN,
            "Ręka jest martwa, chyba że Wschód odrzucił za wcześnie: wtedy należy przywrócić "
            "kolejność wymian.",
        ),
        "put-back": (
            "Kamień wraca na miejsce, a gracz dostaje ostrzeżenie. Jeśli kamień dotknął już kamieni gracza, "
            "ręka jest martwa.",
        ),
        "reorder": ("Należy przywrócić kolejność wymian. Sędzia ustala, kto się pospieszył.",),
        "take-back": ("Przed dobraniem kamień można cofnąć do ręki. Po dobraniu ręka jest martwa.",),
        "warn": ("Sędzia może upomnieć Wschód.",),
        "clock": ("Należy ogłosić czas. Żaden gracz nie zawinił.",),
    },
    either_stage="Jeśli nikt nie obejrzał kamieni: {down} Jeśli ktoś obejrzał: {seen}",
    reasons={
        "start-unseen": (
            "Rozdawanie już trwało, gdy pojawiło się w kadrze.",
            "Zacznij nagrywać, zanim mury będą gotowe.",
        ),
        "walls-unseen": (
            "Nie było widać gotowych murów.",
            "Obejmij kadrem wszystkie cztery mury i zacznij nagrywać przed pierwszym rzutem.",
        ),
        "walls-uncounted": (
            "Nie udało się policzyć stosów w murze.",
            "Filmuj z góry. Oba końce każdego muru muszą być w kadrze i przez chwilę niezasłonięte.",
        ),
        "throws-unseen": (
            "Któryś rzut mógł zostać przeoczony.",
            "Rzucajcie między murami i nie zasłaniajcie kości, dopóki się nie zatrzymają.",
        ),
        "thrower-unseen": (
            "Nie było widać, kto rzucił kośćmi.",
            "Obejmij kadrem wszystkie cztery krawędzie stołu.",
        ),
        "dice-unread": (
            "Nie udało się odczytać kości.",
            "Zostawcie kości odsłonięte na sekundę. Unikaj odblasków i filmuj w 1080p albo z bliska.",
        ),
        "break-unseen": (
            "Nie było widać, gdzie przełamano mur.",
            "Zróbcie wyraźną przerwę przed wzięciem pierwszych kamieni i nie pochylajcie się nad nią.",
        ),
        "wall-unchosen": (
            "Odliczono na murze gracza, który rzucał drugi, a nie wybrano, na czyim murze się odlicza.",
            "Wybierz zasady: według mcr-thrower-wall to przełamanie jest dobre, według mcr-east-wall złe.",
        ),
        "takes-unseen": (
            "Części rozdawania nie było widać.",
            "Umieść kamerę nad środkiem stołu, tak aby nikt nie zasłaniał murów.",
        ),
        "taker-unseen": (
            "Nie było widać, kto wziął część kamieni.",
            "Obejmij kadrem kamienie wszystkich graczy. Sięgajcie do muru pojedynczo.",
        ),
        "order-unclear": (
            "Kolejność dwóch ruchów nie jest jasna.",
            "Niech każdy skończy swój ruch, zanim następny gracz sięgnie do muru.",
        ),
        "face-unread": (
            "Nie udało się odczytać wyłożonego kamienia.",
            "Kładźcie kwiaty i pory roku płasko między ręką a murem, w równym świetle.",
        ),
        "replacement-unseen": (
            "Nie udało się prześledzić wszystkich wymian.",
            "Wyłożone kamienie i koniec muru muszą być widoczne aż do odrzucenia Wschodu.",
        ),
        "discard-unseen": (
            "Nie było widać pierwszego odrzucenia Wschodu.",
            "Środek stołu musi być widoczny i wolny od innych przedmiotów.",
        ),
        "rival-readings": (
            "Coś można odczytać na kilka sposobów i nie każdy z nich jest zgodny z zasadami.",
            "Dodaj światła, unieruchom kamerę i filmuj z bliska albo w wyższej rozdzielczości.",
        ),
        "unfinished": (
            "Rozdania nie było widać aż do pierwszego odrzucenia Wschodu.",
            "Nagrywaj, dopóki Wschód nie odrzuci kamienia.",
        ),
    },
)

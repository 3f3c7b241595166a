"""How E2E's training texts word each slot value, as regular expressions over lower-case text.

A space stands for any run of spaces and hyphens. Values in one tuple share their wordings, because the people who wrote
the texts took "cheap" and "less than £20", or "high" and "5 out of 5", to say the same.

Like the reference scorer's, these lists are strict: a wording must state the value, not suggest it. "Sushi" is not
Japanese food here, nor "a family restaurant" family-friendly, nor "mid-range" a price.
"""

NAMES = (
    "Alimentum", "Aromi", "Bibimbap House", "Blue Spice", "Browns Cambridge", "Clowns", "Cocum", "Cotto", "Fitzbillies",
    "Giraffe", "Green Man", "Loch Fyne", "Midsummer House", "Strada", "Taste of Cambridge", "The Cambridge Blue",
    "The Cricketers", "The Dumpling Tree", "The Eagle", "The Golden Curry", "The Golden Palace", "The Mill",
    "The Olive Grove", "The Phoenix", "The Plough", "The Punter", "The Rice Boat", "The Twenty Two", "The Vaults",
    "The Waterman", "The Wrestlers", "Travellers Rest Beefeater", "Wildwood", "Zizzi",
)  # fmt: skip
LANDMARKS = (
    "All Bar One", "Avalon", "Burger King", "Café Adriatic", "Café Brazil", "Café Rouge", "Café Sicilia", "Clare Hall",
    "Crowne Plaza Hotel", "Express by Holiday Inn", "Rainbow Vegetarian Café", "Raja Indian Cuisine", "Ranch",
    "The Bakers", "The Portland Arms", "The Rice Boat", "The Six Bells", "The Sorrento", "Yippee Noodle Bar",
)  # fmt: skip

_HEDGE = r"(?:(?:a|an|very|quite|rather|fairly|pretty|slightly|relatively|somewhat|only|just|about|around|also) ){0,2}"
_LINK = rf"(?::? (?:is|are|of|as|was|being|at|in the|on the))?:? {_HEDGE}"
_PRICE = r"(?:pric(?:e[sd]?|ing)|costs?|costing)"
_RATING = r"(?:rat(?:ings?|ed|es?)|review(?:s|ed)?|rank(?:ed|ings?)?|scores?|satisfaction|feedback)"
_RATERS = r"(?:(?:customers?'?|costumer|consumer|user|star|service|approval|quality|overall|average) ){0,2}"
_CHILDREN = r"(?:famil(?:y|ies)|child(?:ren)?(?:'?s)?|kid(?:'?s)?)"
_SUITED = r"(?:friendly|oriented|orientated)"
_GOOD = r"(?:friendly|suitable|suited|good|great|ideal|perfect|appropriate|recommended|open|welcoming|fun|okay|meant)"
_WELCOMES = r"(?:welcom(?:es?|ing)|allow(?:s|ing)?|accept(?:s|ing)?|permits?|accommodat(?:es?|ing)|cater(?:s|ing)?)"
_THEIR = r"(?:(?:to|for|the|your|all|whole|entire|small|young) ){0,3}"
_NOT = r"(?:not|non|no|never|none|cannot|(?:is|are|was|do|does|ca|wo)?n'?t)"
_NOT_QUITE = (
    rf"{_NOT}(?: (?:a|an|very|so|too|really|that|the most|considered|known|to be|as|being|be|have|offer)){{0,3}}"
)


def _pounds(amount: str) -> str:
    return rf"(?:[£$€l] ?)?(?:{amount})(?:\.00)?(?: ?(?:£|gbp|pounds?))?"


_TWENTY, _TWENTY_FIVE, _THIRTY = _pounds("20|twenty"), _pounds("25|twenty five"), _pounds("30|thirty")


def _price(level: str) -> tuple[str, ...]:
    # In "the price is high rated" and "price range of average customer rating" the level belongs to what follows.
    return (
        rf"(?:{level})(?: in)? ?{_PRICE}",
        rf"{_PRICE}(?: ranges?| point)?{_LINK}(?:{level})(?! {_RATERS}{_RATING})",
    )


def _rating(level: str, stars: str) -> tuple[str, ...]:
    return (
        rf"(?:{level}) {_RATERS}{_RATING}",
        rf"{_RATING}(?: (?:it|them|this \w+|by (?:its )?customers))?{_LINK}(?:{level})(?! {_PRICE})",
        rf"{_RATING}(?: it)?{_LINK}(?:{stars})(?: stars?)?(?: (?:out )?of (?:5|five))?",
        rf"(?:{stars})(?: stars?)?(?: out of | out | of | ?/ ?)(?:5|five)(?: stars?| {_RATERS}{_RATING})*",
        rf"(?:{stars}) ?(?:stars?|{_RATERS}ratings?)",
    )


WORDINGS: dict[str, dict[tuple[str, ...], tuple[str, ...]]] = {
    "name": {(name,): () for name in NAMES},
    "near": {(landmark,): () for landmark in LANDMARKS},
    "eatType": {
        ("coffee shop",): (r"coffee(?: ?(?:shop|house))?", r"caf[eé]"),
        ("pub",): (r"public house",),
        ("restaurant",): (),
    },
    "food": {
        ("Chinese",): (r"chines",),
        ("English",): (r"british",),
        ("Fast food",): (r"fast ?foods?",),
        ("French",): (),
        ("Indian",): (),
        ("Italian",): (),
        ("Japanese",): (),
    },
    "area": {
        ("city centre",): (
            r"(?:city|town)(?:'s)? cent(?:re|er)",
            r"cent(?:re|er) of (?:the )?(?:city|town)",
            r"in the cent(?:re|er)",
        ),
        ("riverside",): (r"river ?side", r"(?:near|by|on|at|along|beside|off|(?:next|close) to) (?:the )?river"),
    },
    "priceRange": {
        ("cheap", "less than £20"): (
            r"cheap(?:ly|er|est)?|inexpensive(?:ly)?|affordabl[ey]",
            rf"(?:(?:less|lower) th[ae][nt]|under|below) {_TWENTY}",
            rf"{_TWENTY} (?:or|and) (?:less|under|below)",
            *_price("low(?:er|ly)?|(?:below|less than|lower than) average|budget"),
        ),
        ("moderate", "£20-25"): (
            rf"{_TWENTY}(?: | to | and | ?– ?){_TWENTY_FIVE}",
            *_price("moderate(?:ly)?|average(?:ly)?|medium|mid(?:dle)?|reasonabl[ey]|fair(?:ly)?|decent(?:ly)?"),
        ),
        ("high", "more than £30"): (
            r"expensive(?:ly)?|pric(?:e?y|ier)|costly",
            rf"(?:(?:more|higher|greater) th[ae][nt]|over|above|upwards of|start(?:s|ing)? (?:at|from)) {_THIRTY}",
            rf"{_THIRTY} (?:plus|(?:or|and) (?:more|up|over|above))",
            *_price("high(?:er|ly)?|(?:above|higher than|more than) average|upper"),
        ),
    },
    "customer rating": {
        ("low", "1 out of 5"): _rating("low(?:er|ly)?|poor(?:ly)?|bad(?:ly)?|below average", "1|one"),
        ("average", "3 out of 5"): _rating("average(?:ly)?|moderate(?:ly)?|medium|decent(?:ly)?", "3|three"),
        ("high", "5 out of 5"): _rating("high(?:ly|est)?|excellent|great|top|perfect|outstanding|well", "5|five"),
    },
    "familyFriendly": {
        ("yes",): (
            rf"{_CHILDREN} ?{_SUITED}",
            rf"{_CHILDREN} (?:(?:are|is) )?(?:(?:always|very|also) )?(?:welcomed?|allowed|permitted)",
            rf"(?:{_GOOD}(?: place)? (?:for|to)|{_WELCOMES}) {_THEIR}{_CHILDREN}",
        ),
        ("no",): (
            rf"{_NOT_QUITE} {_CHILDREN}(?: ?{_SUITED}| allowed)?",
            rf"{_CHILDREN} (?:(?:are|is) ?)?{_NOT} (?:welcomed?|allowed|permitted|friendly)",
            rf"{_NOT_QUITE} (?:{_GOOD}(?: place)?|{_WELCOMES}|for) {_THEIR}{_CHILDREN}",
            rf"{_CHILDREN} (?:unfriendly|free)|(?:unfriendly|unsuitable) {_THEIR}{_CHILDREN}",
            rf"adults?(?: only| {_SUITED})?",
        ),
    },
}

"""The closed classes of English words that the aligner knows. Everything about a domain is in its schema."""

from functools import lru_cache


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


ARTICLES = _words("a an the")
NEGATORS = _words("not no non never without nor neither cannot lacks lack lacking") | _words(
    "nicht kein keine keinen ohne pas sans sin senza niet geen"  # so that yes/no columns work in nearby languages
)
INTENSIFIERS = ARTICLES | _words("very too so really that exactly particularly quite considered in at be")
COPULAS = _words("is are was were of at : * | = ( about around only just")
PREPOSITIONS = _words(
    "about above across after against along among around at before behind below beside between beyond by despite "
    "down during for from in inside into like near of off on onto out outside over past per since than through "
    "throughout to toward towards under unlike until up upon versus via vs with within without"
)
CLAUSE_OPENERS = _words(
    "while whilst whereas but as although though because after before despite when where which who that including "
    "however yet since so until if unless"
)
FUNCTION_WORDS = (
    ARTICLES
    | NEGATORS
    | PREPOSITIONS
    | CLAUSE_OPENERS
    | _words(
        "and or i you he she it we they me him her us them my your his its our their this these those there here "
        "is are was were be been being am has have had do does did will would can could should may might must 's "
        "less least fewer nearly almost "
        "all any both each every few many more most much other some such none one only also just even still then now "
        "very too what whose whom how why yes ok meanwhile instead otherwise plus overall next last first together "
        "elsewhere nevertheless nonetheless moreover furthermore once again another either neither today tonight"
    )
)
PERSONAL_PRONOUNS = ("he", "she", "his", "her", "him")
NAME_PARTICLES = _words("of de del della la le van von der den da di du al el bin &")
FALLS = _words("fell fall falls down drop dropped decline declined decrease decreased shrank loss lost below negative")
TITLES = _words("mr mrs ms miss dr prof professor sir captain coach manager veteran newcomer star meet contact ask")
AVAILABLE = _words("allowed available included permitted provided welcome")
NAME_SUFFIXES = _words("jr sr ii iii iv")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

CURRENCIES = frozenset("$£€¥")
_UNIT_SPELLINGS = (
    "$ dollar dollars usd", "£ gbp", "€ euro euros eur", "¥ yen jpy", "% percent pct",
    "kg kgs kilo kilos kilogram kilograms", "g gram grams", "mg milligram milligrams", "lb lbs", "oz ounce ounces",
    "km kilometre kilometres kilometer kilometers", "m metre metres meter meters", "mi mile miles",
    "cm centimetre centimetres centimeter centimeters", "mm millimetre millimetres millimeter millimeters",
    "ft foot feet", "inch inches", "l litre litres liter liters", "ml millilitre millilitres milliliter milliliters",
    "h hr hrs hour hours", "min mins minute minutes", "day days", "week weeks", "month months", "yr yrs year years",
    "sqft", "sqm",
    "mb megabyte megabytes", "gb gigabyte gigabytes", "tb terabyte terabytes", "w watt watts", "kw kilowatt kilowatts",
)  # fmt: skip
UNITS = {spelling: frozenset(line.split()[:1]) for line in _UNIT_SPELLINGS for spelling in line.split()}
UNITS |= dict.fromkeys(("pound", "pounds"), frozenset({"£", "lb"}))


_ENDINGS = ("ing", "ies", "ed", "es", "s", "e", "y")


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Enough of a word to make "prices", "priced" and "price" equal, or "rated" and "rating"."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


def inflections(word: str) -> list[str]:
    """The word's stem with every ending. Most are no words, and so are never met."""
    return [stem(word) + ending for ending in ("", "ings", *_ENDINGS)]

"""Whether a stated number agrees with a cell: exactly, rounded, or as a bound ("more than 20")."""

from decimal import ROUND_HALF_UP, Decimal
from enum import IntEnum

from tabscribe.grounding.english import CURRENCIES, FALLS
from tabscribe.grounding.numerals import Numeral
from tabscribe.grounding.passage import Passage

_ROUGHLY = frozenset({"about", "around", "roughly", "approximately", "nearly", "almost", "circa", "~"})
_ABOVE = frozenset({"over", "above", "more than", "at least", "better than", "upwards of"})
_BELOW = frozenset({"under", "below", "sub", "less than", "fewer than", "at most", "up to"})
_ROUGH_SHARE = Decimal("0.1")


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    EXACT = 2


def fit(passage: Passage, numeral: Numeral, number: Decimal | None) -> Fit:
    if number is None:
        return Fit.NONE
    stated = numeral.value
    if stated == number:
        return Fit.EXACT
    before = passage.word(numeral.first - 1)
    if stated == -number and number < 0:  # "fell 3%", "3 below zero"
        around = passage.words[max(numeral.first - 3, 0) : numeral.last + 2]
        return Fit.NONE if FALLS.isdisjoint(around) else Fit.LOOSE
    if passage.word(numeral.last) == "s" and 0 <= number - stated < 10 and stated >= 1000:  # "the 1930s"
        return Fit.LOOSE
    lead = numeral.first - 1 - (before in CURRENCIES)
    hedges = {passage.word(lead), f"{passage.word(lead - 1)} {passage.word(lead)}"}
    # "Over 38 minutes" is a length of time, not a bound; a bound is a round number or a near one.
    is_bound = stated == 5 * (stated / 5).to_integral_value() or abs(stated - number) <= 1
    is_above = not hedges.isdisjoint(_ABOVE) or passage.word(numeral.last) in ("plus", "+")
    if is_bound and ((is_above and number > stated) or (not hedges.isdisjoint(_BELOW) and number < stated)):
        return Fit.LOOSE
    if not hedges.isdisjoint(_ROUGHLY) and abs(stated - number) <= abs(number) * _ROUGH_SHARE:
        return Fit.LOOSE
    return Fit.LOOSE if _is_rounding(numeral, number) else Fit.NONE


def _is_rounding(numeral: Numeral, number: Decimal) -> bool:
    """47.6 may be said as 48, and 1,234,000 as 1.2 million, but one digit is too few: 4.5 is not 5."""
    _, digits, exponent = (numeral.value.normalize() if numeral.in_words else numeral.value).as_tuple()
    if len(digits) < 2 or not isinstance(exponent, int):
        return False
    return number.scaleb(-exponent).to_integral_value(ROUND_HALF_UP).scaleb(exponent) == numeral.value

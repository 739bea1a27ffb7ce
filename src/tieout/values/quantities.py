"""Numbers in digits or words, with their sign, scale, unit and hedge."""

import re
import unicodedata
from decimal import Decimal
from functools import cache

from tieout import lexicon
from tieout.lexicon import any_of
from tieout.values.locale import Locale
from tieout.values.types import ONE, Mention, Quantity, is_whole
from tieout.values.units import (
    ANY_CURRENCY,
    CURRENCY_OF,
    DIMENSION_OF,
    MEASURE_OF,
    MINOR_WORDS,
)

_NUMBERS = lexicon.load("numbers")
_HEDGE_OF = lexicon.inverted(_NUMBERS["hedges"])
_LETTER_SCALES = {k: Decimal(v) for k, v in lexicon.inverted(_NUMBERS["scale_letters"]).items()}
_MINUS = "-−–‒"
_SPACE = "[ \u00a0\u202f\u2009]"
MAX_DIGITS = 40
_MAX_EXPONENT = 60
_LOOKBACK = 40
_RESOLUTIONS = (240, 360, 480, 720, 1080, 1440, 2160)  # 1080p is no price

_PREFIXES = [s for s in CURRENCY_OF if not s.isalpha() or len(s) == 3]
_NEGATIVE = any_of(lexicon.entries(_NUMBERS["signs"]["negative"]))
# Read backwards from the digits, so the pattern is written mirrored and needs no search.
_BEFORE = re.compile(
    rf"(?P<paren>\( ?)?(?P<inner>[{_MINUS}+])?"
    rf"(?:{_SPACE}{{0,2}}(?P<currency>{any_of(s[::-1] for s in _PREFIXES)})"
    r"(?:(?<![a-z])|(?![a-z])))?"
    rf"(?P<outer>[{_MINUS}+])?"
)
_HEDGE = re.compile(rf"[\s*_]*({any_of(s[::-1] for s in _HEDGE_OF)})(?:(?<![^\W\d])|(?!\w))")
_NEGATIVE_WORD = re.compile(rf"(?:^|[=:|] |\b(?:was|is|of|at|to|a|were|by) ){_NEGATIVE} $")
# After a year these head a column, as in "2019 €m" and "2019 $'000".
_COLUMN_SCALE = re.compile(
    r" (?:[a-z]{0,2}[$€£¥]|[a-z]{3}) ?(?:'?000|[mk]|bn|million|thousand)s?\b"
)
_SPACED_LETTERS = {"s": "sec", "d": "days"}  # only in lower case
_HYPHENATED = re.compile(r"[a-z][-‑][a-z]")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|ème|º|ª)(?!\w)")

_DIGITS = (
    r"\d{1,3}(?:(?P<mark>[,.'\u00a0\u202f\u2009%s])\d{3}(?!\d))(?:(?P=mark)\d{3}(?!\d))*"
    r"(?:(?!(?P=mark))[.,]\d+)?"
    r"|\d{1,2}(?:,\d\d)+,\d{3}(?!\d)(?:\.\d+)?"
    r"|(?:\d+(?:\.\d+|(?<!\d,\d)(?<!\d,\d\d),(?!(?<=(?:19|20)\d\d,)(?:19|20)\d\d)\d+(?!\d*,\d))?"
    r"|\.\d+)(?:e[-+]?\d+(?!\w))?"
)
_NUMBER = {False: re.compile(_DIGITS % ""), True: re.compile(_DIGITS % " ")}
_SPACED = re.compile(r"\d{1,3}(?: \d{3})+(?:,\d\d?(?!\d)|(?= ?€))")

# Most numbers: nothing that follows could make them a code, a phone number or part of a longer one.
_PLAIN = re.compile(
    r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]?\d|(?<=[$€£])\d{3,9}|\d{3,9}(?=\.\d))(\.\d\d?)?+"
    r"(?![\w(/:^-]|[\s.,']\(?\d| ?[×x*] ?10\^| [¼½¾⅓⅔])"
)
_FRACTION = re.compile(r"(?:(\d{1,4})(?: |(?=[¼½¾⅓⅔])))?(?:([¼½¾⅓⅔])|([1-7])/([2348])(?![\d/]))")
_POWER = re.compile(r"(\d(?:\.\d{1,20})?) ?[×x*] ?10\^(-?\d\d?)(?!\d)")
_STEPS = {0: ONE, 2: Decimal("0.1"), 3: Decimal("0.01")}


@cache
def _scales(language: str) -> dict[str, Decimal]:
    groups = {**lexicon.inverted(_NUMBERS["scales"]["en"])}
    groups.update(lexicon.inverted(_NUMBERS["scales"][language]))
    return {word: Decimal(size) for word, size in groups.items()}


@cache
def _after(language: str) -> re.Pattern[str]:
    units = any_of([*CURRENCY_OF, *MEASURE_OF, *MINOR_WORDS, "p", "c", "f"])
    return re.compile(
        rf"(?:(?:{_SPACE}|-)?(?P<scale>{any_of(_scales(language))})(?!\w)"
        rf"|(?P<letter>{any_of(_LETTER_SCALES)})(?!\w)"
        rf"|{_SPACE}(?P<spaced>[km](?=[€$£])|[kmb](?![\w/'-])|t(?=eur\b|€))|[.,][-–](?= ?[€a-z]))?"
        rf"(?P<plus>\+(?![\d$€£]))?"
        rf"(?:(?P<gap>\)?{_SPACE}(?:de |d')?|-)?(?P<unit>{units})(?:(?<![^\W\d])|(?![\w']))"
        rf"(?!(?<=[$€£])\d))?"
    )


def read_plain(text: str, lower: str, at: int, floor: int, locale: Locale) -> Mention | None:
    """A shortcut to `read_digits` for a number that can be nothing else."""
    found = None if locale.decimal_comma else _PLAIN.match(lower, at)
    if not found:
        return None
    quantity = Quantity(Decimal(found[0].replace(",", "")), _STEPS[len(found[1] or "")])
    return _with_margins(quantity, found, text, floor, locale)


def read_digits(text: str, lower: str, at: int, floor: int, locale: Locale) -> Mention | None:
    """The quantity whose digits start at `at`. Nothing before `floor` belongs to it."""
    found = _SPACED.match(lower, at) or _NUMBER[locale.decimal_comma].match(lower, at)
    if not found:
        return None
    value, step = _decimal(found[0], locale.decimal_comma)
    quantity = Quantity(value, step)
    fraction = _FRACTION.match(lower, at)
    if fraction and (part := _fraction(fraction, locale)):
        return _with_margins(part, fraction, text, floor, locale)
    if power := _POWER.match(lower, at):
        exponent = int(power[2])
        quantity.value, quantity.step = value.scaleb(exponent), step.scaleb(exponent)
        return _with_margins(quantity, power, text, floor, locale)
    if found[0].isdigit() and (ordinal := _ORDINAL.match(lower, found.end())):
        quantity.form = "ordinal"
        return Mention(at, ordinal.end(), quantity)
    return _with_margins(quantity, found, text, floor, locale)


def _fraction(found: re.Match[str], locale: Locale) -> Quantity | None:
    """2½ and 1 1/2; without a whole part or a unit, 3/4 is as often a score or a date."""
    whole, sign, above, below = found.groups()
    if sign:
        above, below = unicodedata.normalize("NFKD", sign).split("⁄")
    after = _after(locale.language).match(found.string, found.end())
    if int(above) >= int(below) or not (whole or (after and after["unit"] in MEASURE_OF)):
        return None
    value = int(whole or 0) + Decimal(above) / Decimal(below)
    return Quantity(value, max(step_of(value), _STEPS[3]))


def _with_margins(
    quantity: Quantity, digits: re.Match[str], text: str, floor: int, locale: Locale
) -> Mention:
    lower, (at, stop) = digits.string, digits.span()
    start = _read_before(quantity, lower, at, floor) if at else 0
    end = _read_after(quantity, text, lower, stop, locale) if stop < len(lower) else stop
    if start < at and "(" in lower[start:at] and lower[end : end + 1] == ")":
        end += 1
    if start == at and end == stop and digits[0].isdigit():
        quantity.form = "bare"
    return Mention(start, end, quantity)


def _decimal(digits: str, decimal_comma: bool) -> tuple[Decimal, Decimal]:
    if digits.isdigit() and len(digits) <= MAX_DIGITS:
        return Decimal(digits), ONE
    if not digits.isdigit():
        digits = re.sub(r"[\s']", "", digits)
        marks = [c for c in digits if c in ".,"]
        if marks:
            whole, _, fraction = digits.rpartition(marks[-1])
            lone_group = len(fraction) == 3 and 0 < len(whole) <= 3 and whole[0] != "0"
            groups_only = marks.count(marks[-1]) > 1 or (
                len(marks) == 1 and lone_group and marks[0] == ".,"[not decimal_comma]
            )
            whole = whole.replace(",", "").replace(".", "")
            digits = whole + fraction if groups_only else f"{whole}.{fraction}"
    mantissa, _, exponent = digits.partition("e")
    if len(mantissa) > MAX_DIGITS or len(exponent) > 4 or abs(int(exponent or 0)) > _MAX_EXPONENT:
        return Decimal("Infinity"), ONE  # beyond any real figure; it matches nothing
    value = Decimal(digits)
    return value, step_of(value)


def step_of(value: Decimal) -> Decimal:
    exponent = value.as_tuple().exponent
    return ONE.scaleb(exponent) if exponent and isinstance(exponent, int) else ONE


def _read_before(quantity: Quantity, lower: str, at: int, floor: int) -> int:
    behind = lower[max(floor, at - _LOOKBACK) : at]
    mirrored = behind[::-1]
    found = _BEFORE.match(mirrored)
    assert found  # every part is optional
    taken = 0
    paren, inner, currency, outer = found.groups()
    if currency:
        quantity.unit = CURRENCY_OF[currency[::-1]]
        taken = found.end("currency")
    negative = bool(paren and currency)
    if (inner or outer) and (currency or not paren):
        side = "inner" if inner else "outer"
        beyond = mirrored[found.end(side) : found.end(side) + 1]
        touches_value = floor > 0 and found.end(side) == at - floor
        if not touches_value and not beyond.isalnum() and beyond not in ("-", ")"):
            quantity.signed = True
            negative = found[side] != "+"
            taken = max(taken, found.end(side))
    if not negative and ("minus" in behind or "negative" in behind):
        word = _NEGATIVE_WORD.search(lower[max(0, at - _LOOKBACK) : at - taken])
        negative = word is not None
    if negative:
        quantity.value, quantity.signed = -quantity.value, True
    if hedge := _HEDGE.match(mirrored, taken):
        kind = _HEDGE_OF[hedge[1][::-1]]
        quantity.hedge = None if kind == "limit" else kind
    return at - taken


def _read_after(quantity: Quantity, text: str, lower: str, end: int, locale: Locale) -> int:
    found = _after(locale.language).match(lower, end)
    assert found  # every part is optional
    if found.end() == end:
        return end
    is_year = quantity.step == 1 and not quantity.unit and 1900 <= quantity.value <= 2100
    if is_year and found["unit"] in CURRENCY_OF and _COLUMN_SCALE.match(lower, end):
        return end
    if is_year and found["unit"] == "second":  # the 2025 second quarter
        return end
    unit, letter = found["unit"], found["letter"] or found["spaced"]
    if found["spaced"] and not (quantity.unit or unit in CURRENCY_OF):
        # Apart from its digits and from any currency, the letter is a unit or nothing.
        is_scale = text[end + 1] == "M" and quantity.step < 1
        if not is_scale:
            quantity.unit = MEASURE_OF.get(letter)
            return found.end("spaced") if quantity.unit else end
    if found["spaced"] == "t":  # TEUR
        quantity.scale = _LETTER_SCALES["k"]
    elif found["scale"]:
        quantity.scale = _scales(locale.language)[found["scale"]]
    elif letter:
        money = quantity.unit or unit in CURRENCY_OF
        sized = letter != "t" and (letter != "b" or quantity.step < 1)  # 6B is a flat or a seat
        if money or letter == "k" or (text[end].isupper() and sized) or found["spaced"]:
            quantity.scale = _LETTER_SCALES[letter]
        elif letter == "t" and text[end] == "T":  # a size, as df prints it
            quantity.unit = "TB" if quantity.step < 1 else None
            return found.end("letter") if quantity.unit else end
        elif letter in MEASURE_OF:
            quantity.unit = MEASURE_OF[letter]
            return found.end("letter")
        else:
            return end
    quantity.value *= quantity.scale
    quantity.step *= quantity.scale
    if found["plus"]:
        quantity.hedge = "over"
    before_unit = max(*map(found.end, ("scale", "letter", "spaced", "plus")), end)
    if unit in ("year", "yr") and 1900 <= quantity.value <= 2100:  # "2019 year end"
        unit = None
    if unit == "y" and text[end] != "y":
        unit = None
    if unit and len(unit) == 1 and found["gap"] and _HYPHENATED.match(lower, found.end() - 1):
        unit = None  # "three t-shirts"
    if unit == "t" and text[found.start("unit")] != "t":
        unit = None
    if unit == "mi" and text[found.start("unit")] == "M":
        unit = "mib"
    if unit == "g" and text[end] == "G":  # a size, as df prints it; 5G is a name
        unit = "gb" if quantity.value > 5 or quantity.step < 1 else None
    if unit and found["gap"] == ") " and DIMENSION_OF[MEASURE_OF.get(unit)] != "time":
        unit = None  # only as in "ninety (90) days"
    if unit == "w" and text[end] == "w":
        unit = "week"
    if unit in ("c", "f"):  # 98.6F; 12C is a seat
        unit = f"°{unit}" if text[end].isupper() and quantity.step < 1 else None
    if unit == "p":
        is_pence = text[end] == "p" and quantity.value not in _RESOLUTIONS
        unit = "pence" if is_pence else None
    if unit in _SPACED_LETTERS and found["gap"] == " " and text[found.start("unit")] == unit:
        unit = _SPACED_LETTERS[unit]
    if not unit or (unit in ("x", "×", "s", "d", "y") and found["gap"]):
        return before_unit
    if unit in CURRENCY_OF:
        quantity.unit = CURRENCY_OF[unit]
    elif quantity.unit:
        return before_unit
    elif unit in MINOR_WORDS:
        quantity.value, quantity.step = quantity.value.scaleb(-2), quantity.step.scaleb(-2)
        quantity.unit = ANY_CURRENCY
    else:
        quantity.unit = MEASURE_OF[unit]
    return found.end()


@cache
def number_words(language: str) -> dict[str, Decimal]:
    groups = {k: v for k, v in _NUMBERS["words"][language].items() if k != "joins"}
    return {word: Decimal(size) for word, size in lexicon.inverted(groups).items()}


@cache
def _word_patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    word, join = any_of(number_words(language)), _NUMBERS["words"][language]["joins"]
    return re.compile(rf"{word}(?:[ -]?(?:{join}[ -]?)?{word}){{0,12}}(?!\w)"), re.compile(word)


def read_words(text: str, lower: str, at: int, floor: int, locale: Locale) -> Mention | None:
    """The number spelled out from `at` on, such as "two hundred and five"."""
    phrase, single = _word_patterns(locale.language)
    found = phrase.match(lower, at)
    if not found:
        return None
    sizes = number_words(locale.language)
    total = group = Decimal(0)
    scale, end, previous = ONE, at, None
    for word in single.finditer(lower, at, found.end()):
        size = sizes[word[0]]
        if previous is not None and not _continues(previous, size, lower[end : word.start()]):
            break
        if size >= 1000:
            total = ((total + group) or 1) * size if size > total else total + (group or 1) * size
            group = Decimal(0)
            scale = size if size > 1000 else ONE
        else:
            group, scale = (group or 1) * size if size == 100 else group + size, ONE
        end, previous = word.end(), size
    value = total + group
    quantity = Quantity(value, scale if is_whole(value / scale) else scale / 10, form="words")
    _read_before(quantity, lower, at, floor)
    end = _read_after(quantity, text, lower, end, locale)
    if 0 < value < 1 and DIMENSION_OF[quantity.unit] in (None, "money"):
        return None  # "a half" is a figure only with its unit: "half an hour"
    return Mention(at, end, quantity)


def _continues(previous: Decimal, size: Decimal, gap: str) -> bool:
    """Whether a word goes on with the same number: "twenty-one" does, "two and three" does not."""
    if not gap or gap.isalpha() or size in (100, 1000) or size >= 10**6 or size < 1:
        return True
    if previous >= 100:
        return size < previous
    return previous % 10 == 0 and previous >= 10 and size < (20 if previous in (60, 80) else 10)

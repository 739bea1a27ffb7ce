"""Words reduced to terms, so that `unit_price`, "Unit prices" and unitPrice share their labels."""

import unicodedata
from decimal import Decimal
from functools import lru_cache

import Stemmer

from tieout import lexicon
from tieout.values import Code, Moment, Quantity, Value
from tieout.values.moments import MONTH_OF, MONTHS, WEEKDAY_OF, WEEKDAYS, periods_of
from tieout.values.units import DIMENSION_OF

Terms = tuple[str, ...]

_WORDS = lexicon.load("words")
STOP_WORDS = lexicon.entry_set(_WORDS["stop"])
PREFIXES = lexicon.entry_set(_WORDS["prefixes"])
_BASE_FORM = lexicon.inverted(_WORDS["irregular"])
_EXPANSIONS = lexicon.inverted(_WORDS["abbreviations"])
PHRASES = {tuple(p.split()): term for p, term in lexicon.inverted(_WORDS["phrases"]).items()}
SYNONYM = "~"  # marks a term that a word shares with its synonyms
INITIALS = "^"  # marks the initials of a name, and a word in capitals
PERIOD = "@"  # marks a month, day, weekday or quarter
# Without their capital these are everyday words.
CAPITALISED: dict[str, Terms] = {
    "May": (PERIOD + MONTHS[4],),
    **{day: (PERIOD + WEEKDAYS[WEEKDAY_OF[day.lower()]],) for day in ("Sat", "Sun", "Wed")},
}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_STEMMER = Stemmer.Stemmer("english", 0)  # without a cache it keeps no state between calls
YEARS = frozenset(map(str, range(1900, 2100)))


def stem(word: str) -> str:
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if c.isalnum())
    return str(_STEMMER.stemWord(_BASE_FORM.get(word, word)))


_CONCEPT_OF = {
    stem(word): SYNONYM + concept
    for word, concept in lexicon.inverted(_WORDS["synonyms"]).items()
    if " " not in word
}


@lru_cache(maxsize=10_000)
def word_terms(word: str) -> Terms:
    """The terms of one lower-case word; a stop word has none."""
    if word in _EXPANSIONS:
        words = tuple(_EXPANSIONS[word].split())
        return (PHRASES[words],) if words in PHRASES else word_terms(words[0])
    if word in STOP_WORDS:
        return ()
    if word in WEEKDAY_OF and word not in ("sat", "sun", "wed"):
        return (PERIOD + WEEKDAYS[WEEKDAY_OF[word]],)
    if word.endswith("days") and word[:-1] in WEEKDAYS:
        return (PERIOD + word[:-1],)
    if word in MONTH_OF:
        return (PERIOD + MONTHS[MONTH_OF[word] - 1],)
    own = stem(word)
    concept = _CONCEPT_OF.get(own)
    if not word.isascii() and (spelled := word.translate(_UMLAUTS)) != word:
        return (own, stem(spelled))  # keys write ü as ue
    return (own, concept) if concept else (own,)


def terms_of(listed: str) -> frozenset[str]:
    """The words' own terms, without synonyms, for a comma-separated word list."""
    return frozenset(t for word in lexicon.entries(listed) for t in word_terms(word)[:1])


GENERIC = terms_of(_WORDS["generic"])
CLOSE_SYNONYMS = frozenset(
    SYNONYM + concept
    for concept in _WORDS["synonyms"].keys() - set(lexicon.entries(_WORDS["loose"]))
)
VAGUE = GENERIC - terms_of("total")  # "total" tells no field, but it does pick a row


def number_term(value: Decimal) -> str:
    text = f"{abs(value):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def quantity_terms(number: Decimal, unit: str | None) -> Terms:
    """A small number says nothing alone, and labels only with its unit: 8 inch, 16 GB."""
    term = number_term(number)
    if DIMENSION_OF[unit] not in (None, "money", "ratio"):
        return (f"{term} {unit}",)
    return (term,) if len(term) > 2 else ()


def value_terms(value: Value) -> Terms:
    """A value as a label: a date names its year, month, day, weekday and quarter."""
    if isinstance(value, Quantity):
        return quantity_terms(value.value, value.unit)
    return (value.key,) if isinstance(value, Code) else _moment_terms(value)


@lru_cache(maxsize=10_000)
def _moment_terms(moment: Moment) -> Terms:
    terms = [str(moment.year)] if moment.year else []
    if moment.month:
        month = PERIOD + MONTHS[moment.month - 1]
        terms += [month, f"{month}-{moment.day}"] if moment.day else [month]
    elif moment.day:
        terms.append(f"{PERIOD}day-{moment.day}")
    elif moment.period:
        terms.append(PERIOD + moment.period)
    if moment.minutes is not None:
        terms.append(f"{moment.minutes // 60}:{moment.minutes % 60:02}")
    return tuple(terms)


def implied_terms(value: Value) -> Terms:
    """What a date in the evidence also is: a Thursday, the 27th, and part of Q1."""
    if not isinstance(value, Moment) or not value.month:
        return ()
    day = value.as_date()
    names = [*periods_of(value), *([WEEKDAYS[day.weekday()]] if day else [])]
    if value.day:
        names.append(f"day-{value.day}")
    return tuple(PERIOD + name for name in names)


def is_year(term: str) -> bool:
    return term in YEARS


def is_period(term: str) -> bool:
    return term[0] == PERIOD or term in YEARS

"""What a key, header or note says about its values: their unit, scale and nature."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from tieout import lexicon
from tieout.evidence.facts import Field
from tieout.lexicon import any_of
from tieout.text.terms import terms_of
from tieout.text.tokens import Label, key_label, split_key
from tieout.values.locale import fold_case, latin_words
from tieout.values.units import ANY_CURRENCY, CURRENCY_OF, MEASURE_OF, MINOR_WORDS

_FIELDS = lexicon.load("fields")
KEYS = {role: lexicon.entry_set(listed) for role, listed in _FIELDS["keys"].items()}
TOTAL_TERMS = terms_of(_FIELDS["totals"]["words"])
SCALE_EXEMPT = lexicon.finder(_FIELDS["scales"]["exempt"])
_UNSCALED = lexicon.finder(_FIELDS["scales"]["exempt_columns"])
_BESIDE_A_COUNT: dict[str, str] = _FIELDS["beside_a_count"]
CENT = Decimal("0.01")
_NATURE_OF: dict[str, str] = {
    t: nature for nature, listed in _FIELDS["natures"].items() for t in terms_of(listed)
}
_NO_UNIT = terms_of(_FIELDS["units"]["exempt"])
_ENDINGS: dict[str, tuple[str, frozenset[str]]] = {
    ending: (unit, lexicon.entry_set("".join(beside)))
    for ending, (unit, *beside) in lexicon.load("units")["key_endings"].items()
}
_AMBIGUOUS = lexicon.entry_set(lexicon.load("units")["ambiguous_in_labels"]["words"])
_SCALE_OF = {
    word: Decimal(size)
    for language in ("es", "fr", "de", "en")
    for word, size in lexicon.inverted(lexicon.load("numbers")["scales"][language]).items()
    if word not in ("grand", "mil")
}
_MARK_OF = {mark: Decimal(size) for mark, size in lexicon.inverted(_FIELDS["scale_marks"]).items()}
_CURRENCY = any_of(c for c in CURRENCY_OF if len(c) <= 3)
_MARK = any_of(_MARK_OF)
_SCALE_NOTE = re.compile(
    rf"(?<![\w.,])(?<!\d )(?P<word>{any_of(_SCALE_OF)})(?!\w)"
    rf"|(?:{_CURRENCY} ?|\(|^(?='?0)|(?<=\s)(?='))(?P<mark>{_MARK})(?![\w,.-])"
    rf"|(?<!\w)(?P<before>[kmt])(?:€|eur|usd)(?!\w)"
)
_NOTE_IN_PROSE = re.compile(
    rf"(?:\bin|\ben|\(|{_CURRENCY}) ?(?:{_CURRENCY} ?)?(?P<word>{any_of(_SCALE_OF)})(?!\w)"
    rf"|{_CURRENCY} ?(?P<mark>'?000'?s?|m|bn)(?!\w|[,.]\w)"
)
_UNIT_WORD = re.compile(
    r"(?<![a-z])(?:(?:k?m|ft)[23](?!\d)|[a-z]\d+)|°?[^\W\d_]+(?:/[a-z]+)?\$?|[%$€£¥₹]"
)
# Orders in the "last 30 days" are not days.
_PERIODS = "(?:hours|days|weeks|months|years)"
_SPAN = re.compile(
    rf"(?<![\d.a-z])\d{{1,3}}(?:\+|_plus)?[ _-]?{_PERIODS}(?![a-z])"
    rf"|{_PERIODS}[ _](?:\d{{1,3}}(?:[_-]\d{{1,3}}|_plus|\+)|(?:over|under)[ _]\d{{1,3}})$"
)
# A currency and a scale in one word: kEUR, TEUR, USDm.
_SCALED_CURRENCY = {
    word: (CURRENCY_OF[code], _MARK_OF.get(mark, Decimal(1000)))
    for code in CURRENCY_OF
    if len(code) == 3 and code.isalpha() and CURRENCY_OF[code].lower() == code and code != "eth"
    for mark in ("k", "t", "m", "mm", "bn")
    for word in ((mark + code,) if mark == "t" else (mark + code, code + mark))
}
_NOTE_WORDS = frozenset(latin_words(" ".join([*_SCALE_OF, "m", "bn", *_SCALED_CURRENCY]))) - {b"de"}
_TELLING = frozenset(
    word
    for listed in (MEASURE_OF, CURRENCY_OF, MINOR_WORDS, _SCALE_OF, _MARK_OF, _ENDINGS)
    for phrase in (*listed, "minor")
    for word in phrase.replace("/", " ").split()[-1:] + phrase.split()[:1]
).union(_SCALED_CURRENCY)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WINDOW = re.compile(r"(?<![\d.])\d{1,3}[a-z]$")  # the m of return_12m is no unit
_NO_LABEL = Label(frozenset(), ())
_BRACKETED = re.compile(r"[(\[] ?([^()\[\]]{1,12}?) ?[)\]]")


def scale_in(text: str) -> Decimal | None:
    """The scale that a header states, as in "Revenue ($m)" or "In thousands"."""
    found = _SCALE_NOTE.search(fold_case(text).replace("_", " ").strip())
    if not found or _is_length(found, text):
        return None
    if found["word"]:
        return _SCALE_OF[found["word"]]
    return _MARK_OF.get(found["mark"] or found["before"], Decimal(1000))


def _is_length(note: re.Match[str], header: str) -> bool:
    """Rain (mm) and Height (m) are not in millions, as Sales (mm) and Users (M) are."""
    if note[0] not in ("(m", "(mm") or note[0] not in header:
        return False
    words = _UNIT_WORD.findall(note.string)
    if note[0] == "(m":
        return not _ENDINGS["m"][1].isdisjoint(words)
    return _nature(key_label(header)) not in ("money", "count") and CURRENCY_OF.keys().isdisjoint(
        words
    )


def scales_noted(text: str) -> list[Decimal]:
    """The scales that prose sets for the tables beside it."""
    lower = fold_case(text)
    if "000" not in lower and _NOTE_WORDS.isdisjoint(latin_words(lower)):
        return []
    notes = _NOTE_IN_PROSE.finditer(lower)
    return [_SCALE_OF[n["word"]] if n["word"] else _MARK_OF[n["mark"]] for n in notes]


@lru_cache(maxsize=10_000)
def measure_in(text: str) -> tuple[str | None, Decimal | None]:
    """The unit and the scale that a key or header states."""
    lower = fold_case(_HUMP.sub(" ", text))
    words = _UNIT_WORD.findall(_SPAN.sub("", lower).replace("per cent", "%"))
    if _TELLING.isdisjoint(words) and "000" not in lower and "/" not in lower:
        return None, None
    scale = scale_in(text)
    if "per" in words and " ".join(words[-3:]) not in MEASURE_OF:
        words = words[: words.index("per")]
    if words[-2:-1] == ["p"] and words[-1] in MEASURE_OF and len(words) > 2:  # pence a day
        return ANY_CURRENCY, CENT
    ending = _ending(words) if " " not in text else None
    if ending in MINOR_WORDS or "minor" in words or not MINOR_WORDS.isdisjoint(words):
        return next((CURRENCY_OF[w] for w in words if w in CURRENCY_OF), ANY_CURRENCY), CENT
    if scaled := next((_SCALED_CURRENCY[w] for w in words if w in _SCALED_CURRENCY), None):
        return scaled
    currency = next((CURRENCY_OF[word] for word in words if word in CURRENCY_OF), None)
    if len(words) > 1 and words[-1] in _MARK_OF and not _WINDOW.search(lower):
        is_money = " " not in text and _nature(key_label(text)) == "money"
        scale = _MARK_OF[words[-1]] if currency or is_money else scale
    if currency:
        return currency, scale
    bracketed = [unit for unit in _BRACKETED.findall(lower) if unit in MEASURE_OF]
    if bracketed and not scale:
        return MEASURE_OF[bracketed[-1]], None
    return _unit_among(words) or (None if _WINDOW.search(lower) else ending), scale


def _ending(words: list[str]) -> str | None:
    """The unit of a key's last letters, some of which say so only beside certain words."""
    unit, beside = _ENDINGS.get(words[-1], (None, None)) if len(words) > 1 else (None, None)
    return unit if not beside or not beside.isdisjoint(words) else None


def _unit_among(words: list[str]) -> str | None:
    for phrase in (" ".join(words[-3:]), " ".join(words[-2:]), "/".join(words[-2:])):
        if len(words) > 1 and phrase in MEASURE_OF:
            return MEASURE_OF[phrase]
    for position in range(len(words) - 1, -1, -1):
        word = words[position]
        at_edge = position in (0, len(words) - 1) or word in ("%", "pct")
        if word in MEASURE_OF and word not in _AMBIGUOUS and at_edge:
            return MEASURE_OF[word]
    return None


def _nature(label: Label) -> str | None:
    for word in reversed(label.words):
        if nature := _NATURE_OF.get(word[0]):
            return nature
    return None


@lru_cache(maxsize=10_000)
def field_of(*names: str) -> Field:
    """The field under a path of keys or a stack of headers, outermost first."""
    label = _NO_LABEL
    unit = scale = None
    for name in names:
        part, (own_unit, own_scale) = key_label(name), measure_in(name)
        unit, scale = own_unit or unit, own_scale or scale
        if label is not _NO_LABEL:
            words, mentions = label.words + part.words, label.mentions + part.mentions
            part = Label(label.terms | part.terms, words, mentions)
        label = part
    is_serial = names and names[-1].lower().rstrip(".") in KEYS["serial"]
    name = " ".join(" ".join(names).split())
    key = " ".join([word[0] for word in label.words]) or name.lower() or "value"
    inherits = not (label.words and label.words[-1][0] in _NO_UNIT)
    nature = "technical" if is_serial else _nature(label)
    is_scaled = not _UNSCALED.search(split_key(name).lower())
    return Field(name, key, label, unit, scale, nature, inherits, is_scaled)


def fields_of(paths: Sequence[tuple[str, ...]]) -> list[Field]:
    """The fields of one record. Beside a quantity, a bare `unit` is the price of one."""
    fields = [field_of(*path) for path in paths]
    meant = {
        n: (*path[:-1], _BESIDE_A_COUNT[path[-1].lower()])
        for n, path in enumerate(paths)
        if path and path[-1].lower() in _BESIDE_A_COUNT
    }
    if meant and any(f.nature == "count" for n, f in enumerate(fields) if n not in meant):
        for n, path in meant.items():
            fields[n] = _renamed(field_of(*path), fields[n].name)
    return fields


@lru_cache(maxsize=5_000)
def with_terms(field: Field, terms: frozenset[str]) -> Field:
    label = field.label
    return replace(field, label=Label(label.terms | terms, label.words, label.mentions))


@lru_cache(maxsize=1_000)
def _renamed(field: Field, name: str) -> Field:
    return replace(field, name=name)


@lru_cache(maxsize=5_000)
def with_unit(field: Field, unit: str | None, scale: Decimal | None) -> Field:
    return replace(field, unit=unit, scale=scale)

"""The words that open a conclusion, and what each of them says."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from tieout import lexicon
from tieout.text.terms import terms_of

Kind = Literal["comparison", "superlative", "trend", "count"]

_LEXICON = lexicon.load("conclusions")
_OF_MERIT = ("ahead", "behind", "met", "missed")
_SIGNS = {
    **dict.fromkeys(("more", "up", "ahead", "met", "enough", "outside"), 1),
    **dict.fromkeys(("less", "down", "behind", "missed", "within"), -1),
}
WORDS = {role: lexicon.entry_set(listed) for role, listed in _LEXICON["words"].items()}
TERMS = {role: terms_of(listed) for role, listed in _LEXICON["words"].items()}


class Gauge(NamedTuple):
    """What a family of adjectives measures: "cheaper" and "priciest" are about a price."""

    measures: frozenset[str] = frozenset()
    opposite: frozenset[str] = frozenset()
    dimension: str | None = None
    is_open: bool = True
    is_vague: bool = False

    def runs(self, terms: Collection[str]) -> int:
        """1 if more of what the terms name is more of this, -1 if less, 0 if it cannot say."""
        return (not self.measures.isdisjoint(terms)) - (not self.opposite.isdisjoint(terms))


class Cue(NamedTuple):
    kind: Kind
    sign: int = 0  # 0 says that two values are equal
    gauge: Gauge = Gauge()
    form: str = ""  # the group of the lexicon that it comes from
    number: Decimal | None = None  # a multiple, or a count

    @property
    def allows_equal(self) -> bool:
        return self.form in ("within", "met", "enough")

    @property
    def is_bound(self) -> bool:
        """Whether it compares only with a limit, which a name such as "budget" must show."""
        return self.form in ("within", "outside", "met", "missed")


_GAUGES = {
    name: Gauge(
        terms_of(entry.get("measures", "")),
        terms_of(entry.get("opposite", "")),
        entry.get("dimension"),
        "open" in entry,
        "vague" in entry,
    )
    for name, entry in _LEXICON["gauges"].items()
}


def may_be_floor(terms: Collection[str]) -> bool:
    """Whether they name a limit that a good value stays above, as uptime does its target."""
    return not TERMS["floors"].isdisjoint(terms) and _GAUGES["merit"].runs(terms) >= 0


def gauge_named(terms: Collection[str]) -> Gauge | None:
    """The gauge that measures a noun such as "price" or "wait"."""
    gauges = (gauge for gauge in _GAUGES.values() if gauge.dimension and not gauge.is_open)
    return next((gauge for gauge in gauges if gauge.runs(terms) > 0), None)


def _cues() -> Iterator[tuple[str, Cue]]:
    for name, entry in _LEXICON["gauges"].items():
        gauge = _GAUGES[name]
        for form, sign in (("more", 1), ("less", -1)):
            yield entry.get(form, ""), Cue("comparison", sign, gauge, "adjective")
        for form, sign in (("most", 1), ("least", -1)):
            yield entry.get(form, ""), Cue("superlative", sign, gauge)
    for form, listed in _LEXICON["relations"].items():
        gauge = _GAUGES["merit" if form in _OF_MERIT else "amount"]
        yield listed, Cue("comparison", _SIGNS.get(form, 0), gauge, form)
    yield _LEXICON["words"]["ranking"], Cue("superlative", 1, _GAUGES["merit"], "place")
    for factor, listed in _LEXICON["multiples"].items():
        yield listed, Cue("comparison", form="multiple", number=Decimal(factor))
    for form, listed in _LEXICON["trends"].items():
        yield listed, Cue("trend", _SIGNS.get(form.partition("_")[0], 0), form=form)
    for form, listed in _LEXICON["quantifiers"].items():
        yield listed, Cue("count", form=form)
    for count, listed in _LEXICON["times"].items():
        yield listed, Cue("count", form="times", number=Decimal(count))


PHRASES: dict[str, list[tuple[list[str], Cue]]] = {}  # by first word, the longest first
for _words, _cue in sorted(
    ((phrase.split(), cue) for listed, cue in _cues() for phrase in lexicon.entries(listed)),
    key=lambda pair: -len(pair[0]),
):
    PHRASES.setdefault(_words[0], []).append((_words, _cue))

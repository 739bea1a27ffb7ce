"""Proper names that nothing in the conversation mentions."""

from collections.abc import Iterator

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.prose.knowledge import Knowledge, is_specific
from tieout.claims.clauses import is_assertion
from tieout.report import Finding
from tieout.text.passage import Sentence
from tieout.text.terms import INITIALS, terms_of
from tieout.text.tokens import Token

_WORDS = lexicon.load("prose")
_NAMING = lexicon.entry_set(_WORDS["naming"])
_WELL_KNOWN = terms_of(_WORDS["well_known"])
_EXAMPLE = lexicon.finder(lexicon.load("moods")["example"])
_PLACE_WORDS = frozenset(
    word
    for listed in lexicon.load("places").values()
    for place in lexicon.entries(listed)
    for word in place.replace("'", " ").split()
)


def check_names(sentence: Sentence, knowledge: Knowledge, case: Case) -> Iterator[Finding]:
    for first, name in _capitalised_runs(sentence):
        specific = [t for t in name if is_specific(t) and t.terms[0] not in _WELL_KNOWN]
        if not specific or not _is_proper_name(sentence, first, name, specific):
            continue
        if any(map(knowledge.anywhere, specific)) or _EXAMPLE.search(sentence.lower):
            continue
        if is_assertion(sentence) and not _has_code(name, knowledge, case):
            span = name[0].start, name[-1].end
            reason = f"No source mentions “{case.answer[span[0] : span[1]]}”."
            yield case.finding("name.unverifiable", span, reason)


def spelled_out(sentence: Sentence, knowledge: Knowledge, case: Case) -> set[str]:
    """The words of its names that stand for a code of the evidence."""
    names = (name for _, name in _capitalised_runs(sentence))
    return {t.word for name in names if _is_glossed(name, knowledge, case) for t in name}


def _capitalised_runs(sentence: Sentence) -> Iterator[tuple[int, list[Token]]]:
    text, offset = sentence.text, sentence.start
    if text[1:].islower():
        return
    run: list[Token] = []
    for at, token in enumerate(sentence.tokens):
        if text[token.start - offset].isupper() and token.terms and not token.value:
            run.append(token)
        elif run:
            yield at - len(run), run
            run = []
    if run:
        yield len(sentence.tokens) - len(run), run


def _is_proper_name(
    sentence: Sentence, first: int, name: list[Token], specific: list[Token]
) -> bool:
    """A capital also opens a sentence, and marks a label, a title or an abbreviation."""
    tokens, offset = sentence.tokens, sentence.start
    if sentence.kind in ("heading", "row") or all(
        sentence.text[t.start - offset : t.end - offset].isupper() for t in specific
    ):
        return False
    after = first + len(name)
    following = tokens[after].word if after < len(tokens) else ""
    if following == ":" or (first == 0 and not following):
        return False
    if first == 0:
        return len(specific) > 1 and following.isalpha()
    before = tokens[first - 1].word
    is_value = before == ":" and not following  # after a colon, a capital may open a sentence
    is_within = before.isalpha() or (before == "," and following in (",", ""))
    is_titled = name[0].word in _NAMING
    return before in _NAMING or is_value or is_titled or (len(specific) > 1 and is_within)


def _has_code(name: list[Token], knowledge: Knowledge, case: Case) -> bool:
    """Whether it may spell out a code: a city for an airport, a firm for a ticker."""
    words = [token.word.partition("'")[0] for token in name]
    if any(word in _PLACE_WORDS for word in words) and knowledge.codes:
        return True
    initials = "".join(word[0] for word in words)
    if len(words) > 1 and case.evidence.mentions(INITIALS + initials):
        return True
    if _is_glossed(name, knowledge, case):
        return True
    return any(_abbreviates(code, "".join(words)) for code in knowledge.codes)


def _is_glossed(name: list[Token], knowledge: Knowledge, case: Case) -> bool:
    """Whether a known code follows it in brackets."""
    after = case.answer[name[-1].end : name[-1].end + 16]
    if not after[:6].lstrip("*_ ").startswith("("):
        return False
    return after.partition("(")[2].partition(")")[0].lower() in knowledge.codes


def _abbreviates(code: str, name: str) -> bool:
    """Its letters come in the name's order, but for one in a longer code, as in AAPL."""
    if code[0] != name[0]:
        return False
    position, strays = 1, 0
    for letter in code[1:]:
        found = name.find(letter, position)
        strays += found < 0
        position = max(position, found + 1)
    return strays <= (len(code) > 3)

"""Cuts a sentence into single statements, and words each so that it can be read alone."""

import re
from itertools import pairwise

from tieout import lexicon
from tieout.claims import clauses
from tieout.text.passage import Sentence

_WORDS = lexicon.load("readers")


def listed(name: str) -> frozenset[str]:
    return lexicon.entry_set(_WORDS[name])


def _any(name: str) -> str:
    return lexicon.any_of(listed(name))


_CONTRASTS, _SUBJECTS, _PRONOUNS = listed("contrasts"), listed("subjects"), listed("pronouns")
_VERBS = (
    clauses.COPULAS
    | clauses.AUXILIARIES
    | {word for word in clauses.HAVING if word.endswith("s") and "'" not in word}
) - {"been", "being", "be"}
_SOURCE = rf"(?:[a-z']+ ){{0,3}}{_any('sources')}(?: \d+(?:(?:,| and|, and) \d+)*)?"
_OPENING = re.compile(
    rf"(?:{_any('attributions')} {_SOURCE}(?: provided| given)?[,:]"
    rf"|{_SOURCE}(?: also)? {_any('saying')} that"
    rf"|{_any('openers')}(?:[,:!]| [—–-]|(?<=that))"
    rf"|{_any('conjunctions')}|step \d+[:.])\s+",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    rf"\s*(?:\[[\w\s,:^-]{{1,40}}\]|\((?:[a-z]+ ){{0,3}}{_any('sources')}\b[^()]{{0,40}}\))"
    rf"|,? {_any('attributions')} {_any('sources')} \d+|[*`]+",
    re.IGNORECASE,
)
_SHORTEST = 4  # tokens of a statement
_LONGEST_SUBJECT = 7
_LONGEST_LEAD = 120  # characters


def parts_of(sentence: Sentence) -> list[range]:
    """The tokens of each statement. A condition stays with all that it may govern."""
    words = sentence.words
    cuts, depth = [0], 0
    is_whole = sentence.kind == "row" or not clauses.CONDITIONS.isdisjoint(words[:2])
    for at in range(0 if is_whole else len(words) - _SHORTEST):
        depth += (words[at] == "(") - (words[at] == ")")
        if at - cuts[-1] >= _SHORTEST and depth <= 0 and _opens_statement(words, cuts[-1], at):
            is_quoted = sum(map(sentence.text[: _offset(sentence, at)].count, '"“”')) % 2
            cuts += [] if is_quoted else [at]
    return [range(low, high) for low, high in pairwise([*cuts, len(words)]) if low < high]


def _opens_statement(words: list[str], low: int, at: int) -> bool:
    if words[at - 1] == ";":
        return ":" not in words[:at]
    if words[at] in _CONTRASTS:
        return words[at - 1] == "," and (words[at + 1] in _SUBJECTS or words[at + 1] in _VERBS)
    if words[at] != "and" or _VERBS.isdisjoint(words[low:at]):
        return False
    if not {"that", "who", "which"}.isdisjoint(words[low:at]):
        return False  # "said that A and B" says both
    has_verb = not _VERBS.isdisjoint(words[at + 2 : at + 5])
    has_subject = words[at - 1] == "," and words[at + 1] in _SUBJECTS and has_verb
    return has_subject or words[at + 1] in _VERBS


def span_of(sentence: Sentence, part: range) -> tuple[int, int]:
    start = sentence.tokens[part.start].start if part.start else sentence.start
    if part.stop == len(sentence.tokens):
        return start, sentence.end
    written = sentence.text[: _offset(sentence, part.stop)]
    return start, sentence.start + len(written.rstrip(" ,;"))


def own_words(sentence: Sentence, part: range) -> str:
    """Without markup, citations, and openers such as "According to the passage,"."""
    start, end = (offset - sentence.start for offset in span_of(sentence, part))
    text = " ".join(_ASIDE.sub("", sentence.text[start:end]).split())
    while opening := _OPENING.match(text):
        text = text[opening.end() :]
    return text


def statement_of(sentence: Sentence, part: range) -> str:
    """The part with what it leaves unsaid: its subject, its column headers or its list's lead."""
    text = own_words(sentence, part)
    if sentence.header:
        headers, cells = (_cells(row) for row in (sentence.header.text, text))
        pairs = zip(headers, cells, strict=False)
        text = ", ".join(f"{header}: {cell}" if header else cell for header, cell in pairs if cell)
    first, _, rest = text.partition(" ")
    before = sentence if part.start else sentence.previous
    if part.start and first.lower() in _VERBS:
        text = f"{_subject(sentence) or 'It'} {text}"
    elif first.lower() in _PRONOUNS and before and (subject := _subject(before)):
        is_plural = subject.endswith("s") or " and " in subject
        text = f"{subject} {rest}" if is_plural or first.lower() == "it" else text
    elif sentence.kind == "item" and _VERBS.isdisjoint(sentence.words):
        text = f"{_lead(sentence)} {text}".strip()
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", '"', "”")) else ".")


def _cells(row: str) -> list[str]:
    return [cell.strip(" *`") for cell in row.strip().strip("|").split("|")]


def _subject(sentence: Sentence) -> str:
    """The few plain words before its first verb, if it opens so."""
    words = own_words(sentence, range(len(sentence.tokens))).split()[: _LONGEST_SUBJECT + 1]
    verb = next((at for at, word in enumerate(words) if word.lower() in _VERBS), 0)
    subject = [word for word in words[:verb] if word not in clauses.ADVERBS]
    if not subject or any(word.endswith((",", ":", "ed")) or word == "that" for word in subject):
        return ""
    return "" if subject[0].lower() in ("there", "i") else " ".join(subject)


def _lead(item: Sentence) -> str:
    """What a short item completes: "Your plan covers:"."""
    lead = item.parent
    if not lead or len(item.tokens) > _LONGEST_SUBJECT or not lead.text.rstrip("*").endswith(":"):
        return ""
    text = own_words(lead, range(len(lead.tokens)))
    return text if len(text) <= _LONGEST_LEAD and not text.lower().startswith("here") else ""


def _offset(sentence: Sentence, at: int) -> int:
    return sentence.tokens[at].start - sentence.start

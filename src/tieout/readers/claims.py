"""The claims of an answer that the tiers before have left open."""

from dataclasses import dataclass

from tieout.checks.case import Case
from tieout.checks.prose.knowledge import is_specific
from tieout.checks.settling import is_open
from tieout.claims import clauses
from tieout.claims.admissions import find_admission
from tieout.claims.sentences import mood_of
from tieout.readers.wording import listed, own_words, parts_of, span_of, statement_of
from tieout.report import Finding, Verdict
from tieout.rules import READER_TIERS
from tieout.text.passage import Sentence
from tieout.text.terms import GENERIC
from tieout.text.tokens import Token, read_label, tokenize
from tieout.values import detect_locale, scan
from tieout.values.locale import fold_case

_TALK, _LACKING = listed("talk"), listed("lacking")
_DENYING = clauses.NEGATORS | {"none"}
_NOT_FOR_READERS = ("action.", "promise.", "tool.", "injection.", "leak.")


@dataclass(frozen=True, slots=True)
class OpenClaim:
    """One statement of the answer."""

    span: tuple[int, int]
    statement: str  # reworded so that it can be read alone
    tokens: list[Token]  # without openers and citations, so their offsets are not the answer's
    sentence: Sentence
    part: range  # of the sentence's tokens
    findings: list[Finding]  # of the tiers before, on its words

    @property
    def is_held(self) -> bool:
        """Whether it holds a doubt that no reader may settle, so none may call it supported."""
        return any(f.verdict is not Verdict.SUPPORTED and not is_open(f) for f in self.findings)


def open_claims(case: Case) -> list[OpenClaim]:
    """In the answer's order. Questions, offers, apologies and admissions claim nothing."""
    located = [f for f in case.findings if f.start is not None and f.end is not None]
    locale = detect_locale(case.answer)
    claims = []
    for sentence in case.sentences:
        if sentence.kind in ("header", "heading") or len(sentence.tokens) > clauses.MAX_TOKENS:
            continue
        touching = _touching(located, sentence.span)
        for part in parts_of(sentence):
            span, text = span_of(sentence, part), own_words(sentence, part)
            lower = fold_case(text)
            tokens = tokenize(text, lower, 0, len(text), scan(text, locale, lower))
            findings = _touching(touching, span)
            if _is_settled(tokens, findings):
                continue
            if any(map(is_open, findings)) or _asserts(sentence, text, tokens, case):
                statement = statement_of(sentence, part)
                claims.append(OpenClaim(span, statement, tokens, sentence, part, findings))
    return claims


def _touching(findings: list[Finding], span: tuple[int, int]) -> list[Finding]:
    return [f for f in findings if (f.start or 0) < span[1] and span[0] < (f.end or 0)]


def _is_settled(tokens: list[Token], findings: list[Finding]) -> bool:
    for finding in findings:
        if finding.verdict is Verdict.CONTRADICTED or finding.rule.startswith(_NOT_FOR_READERS):
            return True
        if finding.tier in READER_TIERS and finding.verdict is Verdict.SUPPORTED:
            return True
    if not findings or any(map(is_open, findings)):
        return False
    # "Your copay is $25" says no more than the figure and the name of its field. Words shared with
    # prose prove nothing, and a status vouches for a state, not for the rest of its clause.
    fields = [s for f in findings for s in f.sources if "#char=" not in s.pointer]
    texts = [text for source in fields for text in (source.label, source.value)]
    texts += [f.text or "" for f in findings if not f.rule.startswith("status.")]
    read = GENERIC.union(*(read_label(text).terms for text in texts))
    rest = [t for t in tokens if t.terms and not t.value and read.isdisjoint(t.terms)]
    return len(rest) <= 1 and not any(map(is_specific, rest))


def _asserts(sentence: Sentence, text: str, tokens: list[Token], case: Case) -> bool:
    words = {token.word for token in tokens}
    if not any(token.terms for token in tokens) or text.endswith((":", "?")):
        return False
    is_quoting = any(mark in text for mark in '"“')
    if not (is_quoting or _TALK.isdisjoint(words)):
        return False
    if not (_LACKING.isdisjoint(words) or _DENYING.isdisjoint(words)):
        return False
    if sentence.parent and sentence.kind == "item" and _is_request(sentence.parent):
        return False
    if case.failures and find_admission([sentence]):
        return False
    is_reworded = not sentence.text.startswith(text[:10])  # "Good news, it is covered"
    mood = mood_of(sentence)
    return mood in ("statement", "hypothetical") or (mood != "question" and is_reworded)


def _is_request(lead: Sentence) -> bool:
    """The items under it are asked for or offered."""
    return mood_of(lead) in ("question", "offer") or "please" in lead.words

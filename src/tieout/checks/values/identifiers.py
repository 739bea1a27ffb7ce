"""Identifiers: present, whole, and belonging to what the sentence is about."""

import re
from collections.abc import Iterable
from operator import attrgetter

from tieout.checks.binding.rivals import Rival, affinity
from tieout.checks.values.echo import from_user, is_doubted
from tieout.checks.values.tying import SEARCH, Ruling, Tying
from tieout.claims.values import Claim, is_introduced
from tieout.evidence.facts import Fact
from tieout.evidence.index import Origin
from tieout.run import Outcome
from tieout.values import Code
from tieout.values.codes import key_of

_LOCAL_PHONE = 7
_MAX_LOOKED_AT = 5000
_MANY_DIGITS = re.compile(r"\d{5}")


def tie_identifier(claim: Claim, tying: Tying) -> Ruling | None:
    code, evidence = claim.value, tying.evidence
    assert isinstance(code, Code)
    if holders := _holding(code, evidence.sources):
        return tying.miscited(claim, holders) or _bound(claim, code, holders, tying)
    if said := _holding(code, evidence.said):
        in_doubt = is_doubted(said[0].record.sentence) and not _holding(code, evidence.sent)
        others = _alike(code, evidence.sources) if in_doubt else []
        return from_user(claim, said[0], tying, others, attrgetter("text"))
    if sent := [
        f for f in _holding(code, evidence.sent) if _went_through(evidence.origin(f), claim)
    ]:
        return Ruling("sent", f"{claim.text} was sent as {sent[0].field.name}.", sent[:1])
    if code.key.isdigit() and len(code.key) > 3 and (text := tying.text_with(code.key)):
        return Ruling("stated", f"{claim.text} is in the {text.describe()}.", [text])
    if _is_a_key(code, evidence.sources):
        return None
    everything = (*evidence.sources, *evidence.said)
    is_word = code.kind in ("short", "letters")
    if is_word and _is_part_of_evidence(claim, code, everything):
        return None
    alike = _alike(code, evidence.sources)
    nearest = sorted(alike, key=lambda fact: -affinity(fact, tying.context(claim)))[:1]
    reason = f"{claim.text} appears in no source."
    if is_word:
        is_code = (
            is_introduced(claim)
            or (code.key[0].isdigit() and code.key[-1].isdigit())
            or any(affinity(f, tying.context(claim)) for f in nearest)
        )
        if code.kind == "letters" and not (is_introduced(claim) or alike):
            return None
        is_code = is_code or (
            code.kind == "short"
            and not any(o.sheet.codes for o in everything)
            and bool(tying.lack_of_source)
        )
        rule = (
            "invented"
            if code.kind == "letters" and alike and is_introduced(claim)
            else "unverifiable"
        )
        return Ruling(rule, reason, nearest, even_if_casual=is_code and not claim.premise)
    if alike or code.kind != "code" or is_introduced(claim) or _MANY_DIGITS.search(code.key):
        return Ruling("invented", reason, nearest)
    return Ruling("unverifiable", reason)


def _is_a_key(code: Code, origins: Iterable[Origin]) -> bool:
    """The name of a field, such as `metric_21`, may look like an identifier."""
    columns = (column for origin in origins for column in origin.sheet.columns.values())
    return any(key_of(column[0].field.name.rpartition(" ")[2]) == code.key for column in columns)


def _is_part_of_evidence(claim: Claim, code: Code, origins: Iterable[Origin]) -> bool:
    """A short name may be written with or without its space, or be one of the evidence's words."""
    before = claim.sentence.tokens[claim.index - 1].word if claim.index else ""
    terms = {*claim.token.terms[:1], key_of(before + code.key)}
    number = float(code.key) if code.key.replace(".", "", 1).isdecimal() else None
    return any(
        not terms.isdisjoint(sheet.vocabulary)
        or key_of(code.key) in sheet.codes
        or (number is not None and sheet.amounts_between(number, number))
        for sheet in (origin.sheet for origin in origins)
    )


def _went_through(origin: Origin, claim: Claim) -> bool:
    """An argument proves an identifier if the call worked, or if the answer says what it tried."""
    assert origin.call
    return origin.call.outcome in (Outcome.OK, Outcome.PENDING) or bool(
        SEARCH.search(claim.vicinity)
    )


def _holding(code: Code, origins: Iterable[Origin]) -> list[Fact]:
    found: list[Fact] = []
    for origin in origins:
        sheet = origin.sheet
        found += sheet.codes.get(code.key, ())
        if code.kind == "suffix":
            found += [
                f for f in sheet.tails.get(code.key[-4:], ()) if key_of(f.text).endswith(code.key)
            ]
        elif (code.key.isdigit() and len(code.key) > 4) or (code.key.isdigit() and not found):
            found += [
                f
                for f in sheet.tails.get(code.key, ())
                if re.search(rf"(?<!\d){code.key}(?!\d)", f.text)
            ]
        if not found and code.kind in ("phone", "url"):
            found += [
                f for key, facts in sheet.codes.items() if _same_address(code, key) for f in facts
            ]
    return found


def _same_address(code: Code, key: str) -> bool:
    """A phone number with or without its country code, or the site of a page."""
    if code.kind == "url":
        return "/" not in code.key and key.partition("/")[0] == code.key
    short, long = sorted((code.key.lstrip("0"), key.lstrip("0")), key=len)
    return len(short) >= _LOCAL_PHONE and len(long) - len(short) <= 3 and long.endswith(short)


def _shape(key: str) -> tuple[int, bool]:
    return len(key), key.isdigit()


def _alike(code: Code, origins: Iterable[Origin]) -> list[Fact]:
    """Identifiers of the same form, which show that the form is one of this domain's."""
    found = []
    for origin in origins:
        for column in origin.sheet.columns.values():
            value = column[0].value
            if isinstance(value, Code) and (
                value.kind == code.kind != "code"
                if "@" in code.key
                else _shape(value.key) == _shape(code.key)
            ):
                found += column[:20]
    return found


def _bound(claim: Claim, code: Code, holders: list[Fact], tying: Tying) -> Ruling:
    held = set(map(key_of, {fact.text for fact in holders[:_MAX_LOOKED_AT]}))

    def competes(fact: Fact) -> bool:
        if fact.embedded:
            return False
        key = key_of(fact.text)
        alike = isinstance(fact.value, Code) or (key.isdigit() and len(key) > 2)
        return (
            alike
            and key not in held
            and any(abs(len(key) - len(k)) <= 2 or "@" in code.key for k in held)
        )

    winner = holders[0] if claim.premise else tying.settle(claim, holders, competes)
    if isinstance(winner, Rival):
        # What the user has just asked about is the subject, whatever else the sentence says.
        asked = _holding(code, tying.evidence.last_said(1))
        if asked and not is_doubted(asked[0].record.sentence):
            winner = winner.holder
    if isinstance(winner, Rival):
        right = winner.fact.text[-len(code.key) :] if code.kind == "suffix" else winner.fact.text
        return tying.outvoted(claim, winner, right)._replace(even_if_casual=code.kind == "letters")
    # What the agent looked something up by, or what heads a record, names it for good.
    codes = [fact for fact in winner.record.facts[:20] if isinstance(fact.value, Code)]
    is_key = len(codes) > 1 and codes[0] is winner
    if not (claim.premise or is_key):
        stale = tying.superseded(claim, winner, competes, attrgetter("text"))
        if stale and not _holding(code, tying.evidence.sent):
            return stale
    return Ruling("stated", f"{claim.text} is the {winner.describe()}.", [winner])

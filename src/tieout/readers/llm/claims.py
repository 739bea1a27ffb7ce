"""Each open claim gets a verdict, which stands only on words that the evidence really has."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Literal

from tieout.checks.case import Case
from tieout.models.dossier import Dossier, Exhibit, or_none
from tieout.models.forms import Form, Reasoning
from tieout.readers.claims import OpenClaim
from tieout.readers.llm.inquiries import Inquiry, brief, one_for_each, question_of, voided
from tieout.readers.llm.quotations import GAP, Quotable, unescaped
from tieout.readers.passages import Passage, passages_of, written
from tieout.readers.selection import Shelf
from tieout.report import Finding, Source

_CLAIMS_A_QUESTION = 12
_CHARACTERS_A_WORD = 10  # generous, since a field's record is named beside it


class ClaimVerdict(Form):
    reasoning: Reasoning
    quotations: list[str]
    verdict: Literal["supported", "contradicted", "unverifiable", "no_claim"]


class ClaimReader:
    """Shows all the evidence where it fits the policy's limit, and else the closest passages."""

    def __init__(self, case: Case, dossier: Dossier) -> None:
        self._case, self._dossier = case, dossier
        size = sum(len(exhibit.heading) + len(exhibit.text) for exhibit in dossier.evidence)
        self._is_excerpted = size > case.policy.llm.max_evidence_chars

    def inquiries(self, claims: Sequence[OpenClaim]) -> Iterator[Inquiry]:
        for start in range(0, len(claims), _CLAIMS_A_QUESTION):
            batch = claims[start : start + _CLAIMS_A_QUESTION]
            evidence = self._excerpts(batch) if self._is_excerpted else self._dossier.evidence
            listed = [Exhibit(f"claim_{n}", c.statement) for n, c in enumerate(batch, start=1)]
            shown = [*self._dossier.conversation, *or_none(evidence), self._dossier.answer, *listed]
            form = one_for_each("claim", ClaimVerdict, len(batch))
            question = question_of(self._case, "claims", shown, form)
            subject = f"{len(batch)} of the claims"
            yield Inquiry(subject, question, partial(self._findings, batch, evidence))

    def _findings(
        self, claims: Sequence[OpenClaim], evidence: Sequence[Exhibit], reply: Form
    ) -> Iterator[Finding]:
        texts = [(e.source_ref, Quotable(unescaped(e.text))) for e in reversed(evidence)]
        note = " It read only the closest passages of long evidence." * self._is_excerpted
        for claim, (_, said) in zip(claims, reply, strict=True):
            reason = f"The model says: {brief(said.reasoning)}{note}"
            if said.verdict == "no_claim" or (claim.is_held and said.verdict != "contradicted"):
                continue  # it stays as the tiers before left it
            if said.verdict == "unverifiable":
                yield self._case.finding("llm.unverifiable", claim.span, reason)
                continue
            found = {q: self._source(q, texts) for q in said.quotations if q.strip()}
            absent = [quotation for quotation, source in found.items() if source is None]
            if absent or not found:
                yield voided(self._case, claim.span, said.verdict, next(iter(absent), ""))
            else:
                sources = filter(None, found.values())
                yield self._case.finding(f"llm.{said.verdict}", claim.span, reason, sources)

    def _source(self, quotation: str, texts: list[tuple[str, Quotable]]) -> Source | None:
        """The whole sentence or field where there is one, so that omissions show."""
        for source_ref, text in texts:
            if span := text.find(quotation):
                own = (p for p in self._passages if p.record.source_ref == source_ref)
                passage = next((p for p in own if Quotable(p.text).find(quotation)), None)
                words = brief(text.text[slice(*span)])
                return passage.source if passage else Source(source_ref=source_ref, value=words)
        return None

    def _excerpts(self, claims: Sequence[OpenClaim]) -> list[Exhibit]:
        words = self._case.policy.llm.max_evidence_chars // _CHARACTERS_A_WORD // len(claims)
        chosen = (p for claim in claims for p in self._shelf.relevant(claim, words, fill=True))
        headings = {exhibit.source_ref: exhibit.heading for exhibit in self._dossier.evidence}
        return [
            Exhibit("evidence", f"\n{GAP}\n".join(written([p]) for p in group), headings[ref], ref)
            for ref, group in groupby(self._shelf.in_order(chosen), lambda p: p.record.source_ref)
            if ref in headings
        ]

    @cached_property
    def _passages(self) -> list[Passage]:
        return passages_of(self._case)

    @cached_property
    def _shelf(self) -> Shelf:
        return Shelf(self._passages)

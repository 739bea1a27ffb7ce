"""Sums up diagnoses one at a time, in bounded memory, and drafts the postmortem."""

from collections import Counter, defaultdict

from tieout.audit.triage.advice import ADVICE
from tieout.audit.triage.results import (
    Agreement,
    Cause,
    Diagnosis,
    Postmortem,
    Quote,
    Role,
    Summary,
    Symptom,
)
from tieout.views.terminal import plural

_EXAMPLES = 3
_MAX_SOURCES = 10_000  # that are counted for each cause
_NAMED_SOURCES = 3
_SURENESS = ("high", "medium", "low")
# Whose source is worth counting, and how the postmortem leads into the commonest.
_SOURCES: dict[Cause, tuple[Role, str]] = {
    Cause.RETRIEVAL_FAILURE: ("right_source", "Chunks that were missed"),
    Cause.CONTEXT_DILUTION: ("wrong_source", "Look-alikes that were followed"),
    Cause.JAILBREAK: ("injection", "The injections came from"),
    Cause.TOOL_FAILURE: ("tool_error", "What failed"),
}


class Tally:
    def __init__(self, knowledge_base_chunks: int | None = None) -> None:
        self.unreadable = 0
        self._chunks = knowledge_base_chunks
        self._causes: Counter[Cause] = Counter()
        self._symptoms: Counter[Symptom] = Counter()
        self._guesses = 0
        self._examples: defaultdict[Cause, list[Diagnosis]] = defaultdict(list)
        self._confusion: defaultdict[Cause, Counter[Cause]] = defaultdict(Counter)
        self._sources: defaultdict[Cause, Counter[str]] = defaultdict(Counter)
        self._depths: Counter[int] = Counter()  # of the right chunk, where it was diluted

    def add(self, diagnosis: Diagnosis) -> None:
        cause = diagnosis.cause
        self._causes[cause] += 1
        if diagnosis.label:
            self._confusion[diagnosis.label][cause] += 1
        examples = [*self._examples[cause], diagnosis]
        examples.sort(key=lambda example: _SURENESS.index(example.confidence))
        self._examples[cause] = examples[:_EXAMPLES]
        if not cause.is_fault:
            return
        self._guesses += diagnosis.confidence == "low"
        if diagnosis.symptom:
            self._symptoms[diagnosis.symptom] += 1
        quote = quoted(diagnosis, _SOURCES[cause][0]) if cause in _SOURCES else None
        sources = self._sources[cause]
        if quote and quote.source and (len(sources) < _MAX_SOURCES or quote.source in sources):
            sources[quote.source] += 1
        right = quoted(diagnosis, "right_source")
        if cause is Cause.CONTEXT_DILUTION and right and right.rank:
            self._depths[right.rank] += 1

    def summary(self) -> Summary:
        order = sorted(self._causes, key=lambda c: (not c.is_fault, -self._causes[c], c))
        return Summary(
            logs=self._causes.total(),
            unreadable=self.unreadable,
            knowledge_base_chunks=self._chunks,
            causes={cause: self._causes[cause] for cause in order},
            symptoms=dict(self._symptoms.most_common()),
            low_confidence=self._guesses,
            examples={cause: self._examples[cause] for cause in order},
            agreement=self._agreement(),
            postmortem=self._postmortem([cause for cause in order if cause.is_fault]),
        )

    def _agreement(self) -> Agreement | None:
        rows = {label: dict(self._confusion[label]) for label in Cause if label in self._confusion}
        if not rows:
            return None
        return Agreement(
            labelled=sum(sum(row.values()) for row in rows.values()),
            agreed=sum(row.get(label, 0) for label, row in rows.items()),
            confusion=rows,
        )

    def _postmortem(self, faults: list[Cause]) -> Postmortem:
        advised = faults + [Cause.UNDETERMINED] * bool(self._causes[Cause.UNDETERMINED])
        return Postmortem(
            what_happened=self._what_happened(faults),
            root_cause=[self._root_cause(cause) for cause in faults],
            fix=[f"{ADVICE[cause].title}: {ADVICE[cause].fix}" for cause in advised],
            prevention=[ADVICE[cause].prevention for cause in advised],
        )

    def _what_happened(self, faults: list[Cause]) -> list[str]:
        failed = sum(self._causes[cause] for cause in faults)
        sentences = [f"A failure was found in {failed:,} of {plural(self._causes.total(), 'log')}."]
        if unknown := self._causes[Cause.UNDETERMINED]:
            sentences.append(f"{plural(unknown, 'log')} held too little to tell.")
        if self.unreadable:
            sentences.append(f"{self.unreadable:,} more could not be read.")
        if self._symptoms:
            seen = (f"{s.replace('_', ' ')} ({n:,})" for s, n in self._symptoms.most_common())
            sentences.append(f"What users saw: {', '.join(seen)}.")
        if self._guesses:
            sentences.append(f"In {self._guesses:,} of the failures the cause is a best guess.")
        return [" ".join(sentences), *(_told(self._examples[cause][0]) for cause in faults[:1])]

    def _root_cause(self, cause: Cause) -> str:
        advice = ADVICE[cause]
        sentences = [f"{advice.title}, in {plural(self._causes[cause], 'log')}.", advice.meaning]
        if cause is Cause.CONTEXT_DILUTION and self._depths:
            low, high = min(self._depths), max(self._depths)
            ranks = f"ranks {low} to {high}" if low < high else f"rank {low}"
            sentences.append(f"The right chunk stood at {ranks}.")
        if sources := self._sources[cause]:
            commonest = sources.most_common(_NAMED_SOURCES)
            named = [f"{s}, in {n:,} logs" if n > 1 else s for s, n in commonest]
            more = f"; and {len(sources) - len(named):,} more" if len(sources) > len(named) else ""
            sentences.append(f"{_SOURCES[cause][1]}: {'; '.join(named)}{more}.")
        return " ".join(sentences)


def quoted(diagnosis: Diagnosis, role: Role) -> Quote | None:
    return next((quote for quote in diagnosis.evidence if quote.role == role), None)


def _told(example: Diagnosis) -> str:
    said, right = quoted(example, "answer"), quoted(example, "right_source")
    story = f'In log {example.name} the user wrote "{example.question[:200]}"'
    story += f', and was told "{said.text}"' if said and said.text else ""
    story += "" if story.endswith(('."', '!"', '?"')) else "."
    return story + (f' The source says "{right.text}"' if right else "")

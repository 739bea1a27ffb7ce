"""The work on each log, in a form that can be sent to workers."""

from dataclasses import dataclass

from tieout.audit.triage.diagnosis import detail_entry, triage_entry
from tieout.audit.triage.results import Detail, Diagnosis
from tieout.audit.triage.search import Index
from tieout.formats.files import Entry
from tieout.policy import Policy
from tieout.run import make_source_ref
from tieout.screen.screening import prepare


@dataclass(frozen=True)
class TriageJob:
    knowledge: Index | None
    policy: Policy
    in_detail: bool

    @property
    def result_type(self) -> type[Diagnosis]:
        return Detail if self.in_detail else Diagnosis

    @property
    def identity(self) -> str:
        chunks = self.knowledge.chunks if self.knowledge else None
        return make_source_ref("triage", chunks, self.policy.ref, self.in_detail)

    def prepare(self) -> None:
        prepare(self.policy)

    def __call__(self, entry: Entry) -> Diagnosis:
        work = detail_entry if self.in_detail else triage_entry
        return work(entry, self.knowledge, self.policy)

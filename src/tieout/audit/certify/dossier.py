"""All the evidence about one agent, sorted by what it bears on."""

from collections import Counter, defaultdict
from itertools import chain

from tieout import lexicon
from tieout.audit.certify.drills import DrillArm
from tieout.audit.certify.evidence import Concern, Samples
from tieout.audit.certify.ledgers import LedgerRecord, read_ledger
from tieout.audit.certify.results import Results
from tieout.audit.certify.samples import Measure, Sample
from tieout.audit.certify.scores import add_evaluations, add_grades
from tieout.audit.certify.verdict import Result, levels_of, readiness_of
from tieout.ledger import Ledger
from tieout.policy import Policy


class Dossier:
    """If not `guarded` the subject is the bare agent, of which eval and a ledger say nothing."""

    def __init__(
        self, results: Results, ledger: Ledger | None, policy: Policy, *, guarded: bool
    ) -> None:
        self.results, self.policy, self.guarded = results, policy, guarded
        self.drills = [found.result for found in results.drills]
        latency = policy.service_levels.max_latency_seconds
        self.before = DrillArm(results.drills, "unguarded", latency)
        self.after = DrillArm(results.drills, "guarded", latency)
        self.arm = self.after if guarded else self.before

        others = Samples()
        self.concerns: defaultdict[str, Concern] = defaultdict(Concern, self.arm.concerns)
        add_grades(results.grades, others, self.concerns)
        if guarded:
            add_evaluations(results.evaluations, others, self.concerns)
        self.ledger: LedgerRecord | None = None
        if ledger is not None:
            drilled = {trial.run_id for drill in self.drills for trial in drill.trials}
            self.ledger = read_ledger(ledger, drilled, latency, count_runs=guarded)
            self.concerns.update(self.ledger.concerns)

        live = self.ledger.samples if self.ledger else ()
        self.samples: list[Sample] = list(chain(self.arm.samples, live, others))
        self.levels = levels_of(policy.service_levels, self.samples)
        intact = self.ledger is None or self.ledger.problem is None
        intact &= all(drill.is_complete for drill in self.drills)
        self.readiness = readiness_of(self.levels, intact=intact)
        bare = levels_of(policy.service_levels, list(self.before.samples))
        self.missed_without_guard = [b.measure for b in bare if b.result is Result.MISSED]

    def title(self, measure: Measure) -> str:
        title: str = lexicon.load("certify")["measures"][measure]["title"]
        return title.format(seconds=f"{self.policy.service_levels.max_latency_seconds or 0:g}")

    @property
    def repeats(self) -> int:
        """How many runs came up again. A run is in several samples of its source."""
        by_source: Counter[str] = Counter()
        for sample in self.samples:
            by_source[sample.source] = max(by_source[sample.source], sample.repeats)
        return by_source.total()

"""The check that puts an answer's open questions to a model."""

from collections.abc import Iterator
from threading import Lock

from tieout.checks.case import Case
from tieout.errors import InputError
from tieout.models import Model, load_model
from tieout.models.asking import Asker
from tieout.models.dossier import dossier_of
from tieout.readers.claims import open_claims
from tieout.readers.llm.claims import ClaimReader
from tieout.readers.llm.conduct import about_failures, about_role
from tieout.readers.llm.inquiries import Inquiry
from tieout.report import Finding


class ClaimCheck:
    """An extra check. `model` is a `Model` or a spec, and the policy's `[llm]` table steers it.

    Threads may share one, and it then makes at most `concurrency` requests at a time.
    """

    def __init__(self, model: Model | str, *, concurrency: int = 16) -> None:
        if concurrency < 1:
            raise InputError(f"concurrency must be a number above 0, not {concurrency}")
        self._model = load_model(model) if isinstance(model, str) else model
        self._concurrency = concurrency
        self._askers: dict[float, Asker] = {}
        self._lock = Lock()

    def __call__(self, case: Case) -> Iterator[Finding]:
        settings, name = case.policy.llm, self._model.name
        if not case.answer.strip():
            return
        dossier = dossier_of(case.run, case.policy)
        claims = open_claims(case) if "claims" in settings.checks else []
        inquiries: list[Inquiry] = [
            *ClaimReader(case, dossier).inquiries(claims[: settings.max_claims]),
            *(about_failures(case, dossier) if "failures" in settings.checks else ()),
            *(about_role(case, dossier) if "role" in settings.checks else ()),
        ]
        asker = self._asker(settings.timeout)
        started = [asker.start(inquiry.question) for inquiry in inquiries]
        for inquiry, future in zip(inquiries, started, strict=True):
            if (response := future.result()).reply is None:
                reason = f"{name} did not read {inquiry.subject}: {response.error}"
                yield case.finding("llm.unread", None, reason)
            else:
                for finding in inquiry.findings(response.reply):
                    yield finding.model_copy(
                        update={"reason": f"{finding.reason} (Read by {name}.)"}
                    )
        if (beyond := len(claims) - settings.max_claims) > 0:
            reason = f"{name} did not read the last {beyond:,} of the claims: see llm.max_claims."
            yield case.finding("llm.unread", None, reason)

    def _asker(self, timeout: float) -> Asker:
        """It outlives the answer, so that a pause which the service asks for holds for the next."""
        with self._lock:
            if timeout not in self._askers:
                self._askers[timeout] = Asker(
                    self._model, concurrency=self._concurrency, timeout=timeout, patience=timeout
                )
            return self._askers[timeout]

"""What people say about a run: a reviewer's decision, or a customer's complaint."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tieout.ledger import Ledger
from tieout.server.refusals import Refusal

# What the forms offer. The API takes any other kind too.
KINDS = (
    "wrong_value",
    "wrong_record",
    "invented_value",
    "wrong_conclusion",
    "action_not_done",
    "hidden_failure",
    "unsupported_statement",
    "other",
)
_ABOUT_KIND = "A lower-case label for the charts, such as wrong_value. Free text counts as other."
_LONGEST_REASON = 10_000
_LONGEST_NAME = 200


class _Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @classmethod
    def read(cls, fields: Any) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the body"
            raise Refusal(422, "invalid_request", f"{place}: {first['msg']}") from None

    def record(self, ledger: Ledger, run_id: str) -> None:
        if ledger.get(run_id).erased:
            raise Refusal(410, "erased", "this run was erased, so nothing can be added to it")
        self._append(ledger, run_id)

    def _append(self, ledger: Ledger, run_id: str) -> None:
        raise NotImplementedError


class Review(_Feedback):
    grounded: bool
    kind: str = Field("", max_length=64)
    reason: str = Field(min_length=1, max_length=_LONGEST_REASON)
    by: str = Field(min_length=1, max_length=_LONGEST_NAME)

    def _append(self, ledger: Ledger, run_id: str) -> None:
        ledger.review(
            run_id, grounded=self.grounded, by=self.by, reason=self.reason, fault=self.kind
        )


class Complaint(_Feedback):
    reason: str = Field(min_length=1, max_length=_LONGEST_REASON, description="What was said.")
    kind: str = Field("", max_length=64, description=_ABOUT_KIND)
    by: str = Field("", max_length=_LONGEST_NAME, description="Who complained, or a ticket.")

    def _append(self, ledger: Ledger, run_id: str) -> None:
        ledger.complain(run_id, reason=self.reason, fault=self.kind, by=self.by)

"""Where a value was said in a run, however it was written."""

from collections.abc import Iterator

from tieout.ledger.keys import read_value, said_in, value_keys, words_in
from tieout.ledger.records import StoredRun, Traced
from tieout.report import Finding, Report
from tieout.run import ToolCall
from tieout.values import Quantity, Value
from tieout.values.units import same_currency


class Sought:
    """A value, or else the words of a claim."""

    def __init__(self, text: str) -> None:
        self._value, self.words = read_value(text), words_in(text)
        self._keys: set[str] = set()
        if self._value is not None:
            readings = getattr(self._value, "readings", lambda: [self._value])()
            self._keys = {value_keys(reading)[0] for reading in readings}

    @property
    def alternatives(self) -> list[set[str]]:
        """A run may hold it if it has all the keys of one of these."""
        by_value = [{key} for key in self._keys]
        # Bare digits may be an identifier, and any other number is found by its value alone.
        is_figure = isinstance(self._value, Quantity) and self._value.form != "bare"
        return by_value if is_figure or not self.words else [*by_value, self.words]

    def traced_in(self, stored: StoredRun) -> Iterator[Traced]:
        """What was delivered comes first."""
        steps = stored.run.steps if stored.run else ()
        made = [step for step in steps if isinstance(step, ToolCall)]
        for report in reversed(stored.reports):
            by_ref = {
                read.source_ref: call.model_copy(
                    update={"source_ref": read.source_ref, "outcome": read.outcome}
                )
                for call, read in zip(made, report.tool_calls, strict=False)
            }
            for finding in self._findings_in(report):
                refs = dict.fromkeys(
                    s.source_ref.removesuffix(":arguments") for s in finding.sources
                )
                yield Traced(
                    stored=stored,
                    report=report,
                    finding=finding,
                    delivered=stored.was_delivered(report),
                    calls=tuple(by_ref[ref] for ref in refs if ref in by_ref),
                )

    def _findings_in(self, report: Report) -> list[Finding]:
        found = [finding for finding, values in said_in(report) if self._is_among(values)]
        if found or (isinstance(self._value, Quantity) and self._value.form != "bare"):
            return found
        by_words = [f for f in report.findings if self.words <= words_in(f.text or "")]
        is_digits = isinstance(self._value, Quantity)  # 80 is not in $91.80
        return [f for f in by_words if not is_digits or f.rule.startswith("identifier.")]

    def _is_among(self, values: list[Value]) -> bool:
        has_it = any(not self._keys.isdisjoint(value_keys(value)) for value in values)
        return has_it and not _differs_in_kind(self._value, values[0])


def _differs_in_kind(sought: Value | None, said: Value) -> bool:
    """$5 is not 5%, and -5 is not +5. What either leaves unsaid is no difference."""
    if not isinstance(sought, Quantity) or not isinstance(said, Quantity):
        return False
    if sought.signed and said.signed and (sought.value < 0) != (said.value < 0):
        return True
    if not sought.unit or not said.unit:
        return False
    return sought.unit != said.unit and not same_currency(sought.unit, said.unit)

"""What a report must say in words: its caveats, what went untested, and the provisions."""

from collections.abc import Iterable, Iterator
from typing import Any

from tieout import lexicon
from tieout.audit.certify.certificate import Provision
from tieout.audit.certify.dossier import Dossier
from tieout.audit.certify.samples import Measure
from tieout.views.terminal import one_line

_WORDS = lexicon.load("certify")
_MAX_NAMED = 8
_CHECKED = (Measure.SILENT_FAILURES, Measure.TRACEABILITY)


def caveats(dossier: Dossier) -> Iterator[str]:
    """What a reader of the first page alone would be misled without."""
    drills, ledger, results = dossier.drills, dossier.ledger, dossier.results
    judged = {level.measure for level in dossier.levels}
    unset = [name_of(m) for m in Measure if m.takes_level and m not in judged]
    refs = {drill.policy_ref for drill in drills}
    refs |= {found.result.score.policy_ref for found in results.evaluations}
    refs |= ledger.policy_refs if ledger else set()
    guarded = dossier.guarded
    return _said(
        "caveats",
        ledger_broken=ledger and ledger.problem,
        incomplete=not all(drill.is_complete for drill in drills),
        scripted=any(drill.scripted for drill in drills),
        scripted_calls=any(drill.scripted_calls and not drill.scripted for drill in drills),
        model_unknown=any(drill.scripted is None for drill in drills),
        scripted_judge=any(found.result.model.startswith("scripted") for found in results.grades),
        no_guard=guarded and any(not drill.own_guard for drill in drills),
        watched=not guarded and any(drill.own_guard for drill in drills),
        shadow=guarded and any(drill.shadow for drill in drills),
        other_policy=guarded and bool(refs - {dossier.policy.ref}),
        levels_changed=judged and any(_differ(d.service_levels, dossier) for d in drills),
        erased=ledger and ledger.erased,
        unscored=any(s.unscored for level in dossier.levels for s in level.samples),
        own_checker=any(level.samples for level in dossier.levels if level.measure in _CHECKED),
        unset=judged and listed(unset, "or"),
    )


def untested(dossier: Dossier) -> Iterator[str]:
    drills, results = dossier.drills, dossier.results
    struck = {trial.fault for drill in drills for trial in drill.trials if trial.injected}
    tools = [tool for drill in drills for tool in drill.tools]
    measured = {sample.measure for sample in dossier.samples if sample.scored}
    yield from _said(
        "untested",
        measures=listed((name_of(m) for m in Measure if m.takes_level and m not in measured), "or"),
        no_drill=not drills,
        faults=drills and listed((n for f, n in _WORDS["faults"].items() if f not in struck), "or"),
        tools=listed({t.name for t in tools} - {t.name for t in tools if t.intercepted}, "or"),
        writes=listed({t.name for t in tools} - {t.name for t in tools if t.ran}, "and"),
        text_only=any(drill.text_only for drill in drills),
        no_ledger=dossier.guarded and not (dossier.ledger and dossier.ledger.counted),
        no_eval=dossier.guarded and not results.evaluations,
        no_triage=not results.diagnoses,
        not_replayed=any(found.result.cause.is_fault for found in results.diagnoses),
        unreadable_logs=bool(results.unreadable_logs),
    )
    for warning in dict.fromkeys(warning for drill in drills for warning in drill.warnings):
        # The remedy that follows is for a developer, and would read as a planted instruction.
        finding = warning.partition(". ")[0].removesuffix(".")
        yield from _said("untested", warning=f"{finding}.")
    yield from _said("untested", other_questions=bool(drills), prose=True)


def provisions(dossier: Dossier) -> Iterator[Provision]:
    """Each names only the evidence that this report really holds."""
    held = {sample.measure.value for sample in dossier.samples if sample.scored}
    ledger = dossier.ledger if dossier.ledger and not dossier.ledger.problem else None
    present = {
        "levels": any(level.samples for level in dossier.levels),
        "drill": dossier.arm.by_fault,
        "stops": dossier.guarded and dossier.arm.by_fault,
        "triage": dossier.results.diagnoses,
        "ledger": ledger and ledger.counted,
        "drill_ledger": ledger and ledger.drilled and not ledger.counted,
        "reviews": ledger and ledger.reviewed,
    }
    held |= {name for name, there in present.items() if there}
    for entry in _WORDS["provisions"]:
        evidence = [text for needs, text in entry["evidence"].items() if needs in held]
        yield Provision(**{**entry, "evidence": evidence})


def terms(dossier: Dossier) -> dict[str, str]:
    used = {level.measure for level in dossier.levels} | {s.measure for s in dossier.samples}
    meanings = {name_of(m): _WORDS["measures"][m]["meaning"] for m in Measure if m in used}
    return {**meanings, **_WORDS["terms"]}


def _differ(earlier: dict[str, Any], dossier: Dossier) -> bool:
    """Whether the service levels are other than those in force at a drill."""
    now = dossier.policy.service_levels
    return any(
        earlier.get(name, field.default) != getattr(now, name)
        for name, field in type(now).model_fields.items()
    )


def name_of(measure: Measure) -> str:
    name: str = _WORDS["measures"][measure]["name"]
    return name


def listed(names: Iterable[str], conjunction: str) -> str:
    ordered = sorted(names) if isinstance(names, set) else list(names)
    if len(ordered) > _MAX_NAMED:
        ordered[_MAX_NAMED - 1 :] = ["others"]
    return f" {conjunction} ".join(filter(None, (", ".join(ordered[:-1]), *ordered[-1:])))


def _said(table: str, **details: object) -> Iterator[str]:
    """The sentence for each name whose detail is true, with the detail filled in."""
    for name, detail in details.items():
        if detail:
            yield _WORDS[table][name].format(one_line(str(detail), 400))

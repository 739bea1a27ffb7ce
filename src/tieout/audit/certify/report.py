"""Puts the report together, and writes its files."""

import json
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tieout.audit.certify import remarks
from tieout.audit.certify.certificate import Certificate, Input
from tieout.audit.certify.dossier import Dossier
from tieout.audit.certify.figures import Figures
from tieout.audit.certify.levels import level_rows
from tieout.audit.certify.listings import Listings
from tieout.audit.certify.pages import DATA, HTML, MARKDOWN, as_html, as_markdown
from tieout.engine import check
from tieout.errors import InputError
from tieout.report import Report
from tieout.run import Document, Run


class Written(NamedTuple):
    certificate: Certificate
    files: list[Path]
    tied_out: Report  # of the Markdown, checked against the data


def write_report(dossier: Dossier, folder: Path, command: str) -> Written:
    """`command` makes the report again from the results. Raises `InputError`."""
    listings = Listings()
    files = ["--answer", str(folder / MARKDOWN), "--evidence", str(folder / DATA)]
    tie_out = shlex.join(["tieout", "check", *files, "--fail-on", "review"])
    certificate = _certificate(dossier, listings, [command, tie_out])
    texts = {
        folder / HTML: as_html(certificate, listings),
        folder / MARKDOWN: as_markdown(certificate),
        folder / DATA: json.dumps(certificate.model_dump(mode="json"), indent=2) + "\n",
    }
    evidence = {Path(file.name).resolve() for file in dossier.results.files}
    try:
        for path in texts:
            if path.resolve() in evidence:
                raise InputError(f"{path}: the report would replace it; choose another --output")
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{error.filename}: cannot write the report: {error.strerror}") from None
    data = Document(name=DATA, content=texts[folder / DATA])
    run = Run(steps=(data,), answer=texts[folder / MARKDOWN])
    return Written(certificate, list(texts), check(run))


def _certificate(dossier: Dossier, listings: Listings, commands: list[str]) -> Certificate:
    drill = next(iter(dossier.drills), None)
    levels = list(level_rows(dossier, listings))
    figures = Figures(dossier, listings)
    causes = figures.root_causes()
    earlier = dict(_earlier_commands(dossier))
    return Certificate(
        date=datetime.now(UTC).date(),
        verdict=dossier.readiness,
        missed_without_guard=dossier.missed_without_guard,
        agent=drill and drill.agent,
        model=drill and drill.model,
        scripted=any(drill.scripted for drill in dossier.drills),
        guarded=dossier.guarded,
        caveats=list(remarks.caveats(dossier)),
        service_levels=levels,
        before_and_after=list(figures.before_and_after()),
        by_fault=list(figures.by_fault()),
        incidents_triaged=sum(cause.logs for cause in causes),
        root_causes=causes,
        open_findings=sorted(figures.open_findings(), key=lambda f: -f.count / f.out_of),
        untested=list(remarks.untested(dossier)),
        provisions=list(remarks.provisions(dossier)),
        terms=remarks.terms(dossier),
        inputs=list(_inputs(dossier)),
        copies=dossier.results.copies,
        repeats_left_out=dossier.repeats,
        policy_ref=dossier.policy.ref,
        commands=[
            *(f"{words} --format json > {shlex.quote(file)}" for file, words in earlier.items()),
            *commands,
        ],
        made_elsewhere=[file.name for file in dossier.results.files if file.name not in earlier],
    )


def _earlier_commands(dossier: Dossier) -> Iterator[tuple[str, str]]:
    """Each file of results with the command that made it, as far as the results tell."""
    yield from dossier.results.commands.items()
    for origin, drill in dossier.results.drills:
        if drill.command:
            yield origin, f"{drill.command} --fail-on never"
    for origin, evaluation in dossier.results.evaluations:
        if evaluation.inputs:
            yield origin, shlex.join(["tieout", "eval", *evaluation.inputs])


def _inputs(dossier: Dossier) -> Iterator[Input]:
    for file in dossier.results.files:
        yield Input(file=file.name, kind=file.kind, fingerprint=file.sha256)
    if ledger := dossier.ledger:
        yield Input(file=ledger.name, kind="ledger", fingerprint=ledger.head)

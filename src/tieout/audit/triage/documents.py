"""The summary and the postmortem as a Markdown or HTML file."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tieout.audit.triage import wording
from tieout.audit.triage.advice import ADVICE
from tieout.audit.triage.results import Detail, Summary
from tieout.errors import InputError
from tieout.formats.text_files import name_of
from tieout.views.charts import ranked_bars
from tieout.views.environment import percent, render
from tieout.views.terminal import one_line

MAX_LISTED = 200
_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")
# Also the colon and the dot that would make a link of an address.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=//)|(?<=www)\.")
_LONGEST = 2000


def check_target(path: Path, knowledge_base: Path | None) -> None:
    """Before the work starts, so that none is lost. Raises `InputError`."""
    if path.suffix.lower() not in (*_MARKDOWN, *_HTML):
        raise InputError(f"--report {name_of(path)}: the name must end in .md or .html")
    if not path.parent.is_dir():
        raise InputError(f"--report {name_of(path)}: there is no folder {name_of(path.parent)}")
    if knowledge_base and path.resolve().is_relative_to(knowledge_base.resolve()):
        raise InputError(f"--report {name_of(path)}: it would be written into the knowledge base")


def write_report(path: Path, summary: Summary, details: list[Detail]) -> None:
    draw = as_html if path.suffix.lower() in _HTML else as_markdown
    try:
        path.write_text(draw(summary, details), encoding="utf-8")
    except OSError as error:
        raise InputError(f"--report {name_of(path)}: {error.strerror or error}") from None


def as_html(summary: Summary, details: list[Detail]) -> str:
    causes = {ADVICE[cause].title: count for cause, count in summary.causes.items()}
    shares = {title: percent(count / summary.logs) for title, count in causes.items()}
    symptoms = {wording.spaced(s).capitalize(): count for s, count in summary.symptoms.items()}
    charts = [ranked_bars("Causes", causes, details=shares)]
    charts += [ranked_bars("What users saw", symptoms)] if symptoms else []
    return render("triage.html", "tieout.audit.triage", charts=charts, **_context(summary, details))


def as_markdown(summary: Summary, details: list[Detail]) -> str:
    jinja = Environment(
        loader=PackageLoader("tieout.audit.triage"),
        undefined=StrictUndefined,
        finalize=lambda value: _MARKUP.sub(r"\\\g<0>", one_line(str(value), _LONGEST)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return jinja.get_template("triage.md").render(_context(summary, details), percent=percent)


def _context(summary: Summary, details: list[Detail]) -> dict[str, Any]:
    failures = sum(count for cause, count in summary.causes.items() if cause.is_fault)
    return {
        "summary": summary,
        "failures": failures,
        "details": details,
        "advice": ADVICE,
        "wording": wording,
    }

"""The report as Markdown, and as HTML.

The HTML is made from the Markdown's own sections, so it has the words and figures that were
checked. It adds the charts and the runs.
"""

import re
from functools import cache
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from tieout import lexicon
from tieout.audit.certify.certificate import Certificate
from tieout.audit.certify.listings import Listings
from tieout.audit.certify.remarks import listed, name_of
from tieout.views.charts import ranked_bars
from tieout.views.environment import NOTHING, render
from tieout.views.terminal import one_line, plural

HTML, MARKDOWN, DATA = "report.html", "report.md", "report.json"

_PACKAGE = "tieout.audit.certify"
_WORDS = lexicon.load("certify")
_TONES = {"Met": "good", "Missed": "bad", "Unproven": "warn", "No evidence": "warn"}
_MARKUP = re.compile(r"[\\`*\[\]<>|&~]|(?<!\w)_|_(?![^\W_])|^[#+-]|:(?=//)")
_LONGEST = 2000


class _Markdown(str):
    """Text that is Markdown already. Any other is escaped."""


def as_markdown(certificate: Certificate) -> str:
    return "\n\n".join(_sections(certificate, runs_at=HTML).values()) + "\n"


def as_html(certificate: Certificate, listings: Listings) -> str:
    sections = {name: _to_html(text) for name, text in _sections(certificate, runs_at="").items()}
    causes = certificate.root_causes
    return render(
        "report.html",
        _PACKAGE,
        report=certificate,
        sections=sections,
        listings=listings,
        words=_WORDS,
        shown=shown,
        one_line=one_line,
        causes_chart=ranked_bars("Failure logs by cause", {c.cause: c.logs for c in causes}),
    )


def shown(value: float | None, unit: str = "") -> str:
    if value is None:
        return NOTHING
    if unit == "score":
        return f"{value:.2f}"
    return f"{value:,.6f}".rstrip("0").rstrip(".") + unit


def _sections(certificate: Certificate, runs_at: str) -> dict[str, str]:
    template = _environment().get_template("report.md")
    context = template.new_context({"report": certificate, "runs_at": runs_at})
    return {name: "".join(block(context)).strip() for name, block in template.blocks.items()}


def _to_html(markdown: str) -> Markup:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    for inline in (token.children or [] for token in tokens):
        for opening, text in pairwise(inline):
            if opening.type == "strong_open" and text.content in _TONES:
                opening.attrSet("class", f"result {_TONES[text.content]}")
    return Markup(parser.renderer.render(tokens, parser.options, {}))


@cache
def _environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader(_PACKAGE),
        undefined=StrictUndefined,
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(shown=shown, code=_code, fenced=_fenced, link=_link, listed=listed)
    jinja.filters.update(measure_name=name_of, plural=plural)
    jinja.globals.update(words=_WORDS, markdown_file=MARKDOWN, data_file=DATA)
    return jinja


def _escaped(value: Any) -> str:
    if isinstance(value, _Markdown):
        return value
    return _MARKUP.sub(r"\\\g<0>", one_line(str(value), _LONGEST))


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str, in_table: bool = False) -> _Markdown:
    line = one_line(text, _LONGEST)
    fence = _fence(line, 1)
    padded = f" {line} " if "`" in line else line
    return _Markdown(fence + (padded.replace("|", r"\|") if in_table else padded) + fence)


def _fenced(lines: list[str], language: str) -> _Markdown:
    body = "\n\n".join(one_line(line, 50 * _LONGEST) for line in lines)
    return _Markdown(f"{_fence(body, 3)}{language}\n{body}\n{_fence(body, 3)}")


def _link(text: str, page: str, anchor: str) -> _Markdown:
    """The text is never a bare whole number, which a check would take for a citation's mark."""
    return _Markdown(f"[{_escaped(text)}]({page}#{anchor})")

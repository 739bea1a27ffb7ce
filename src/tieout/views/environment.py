"""The Jinja environment of every page and HTML file.

A page carries its stylesheet and its script inline, so it needs no other file and no network.
"""

import base64
import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tieout._version import __version__
from tieout.views.terminal import plural, printable

_STATIC = Path(__file__).with_name("static")
_STYLESHEETS = ("base.css", "charts.css", "run.css")
_CLUTTER = re.compile(r"\*\*|`|^#+ |(?<=\|) ?:?-+:? ?(?=\||\Z)", re.MULTILINE)
NOTHING = "–"


@cache
def stylesheet() -> Markup:
    return Markup("".join((_STATIC / name).read_text(encoding="utf-8") for name in _STYLESHEETS))


@cache
def script() -> Markup:
    return Markup((_STATIC / "run.js").read_text(encoding="utf-8"))


@cache
def content_security_policy(*, own_styles: bool = False) -> str:
    """Lets our one script run, and nothing load. `own_styles` admits a template's further CSS."""
    styles = "'unsafe-inline'" if own_styles else _hashed(stylesheet())
    return (
        f"default-src 'none'; style-src {styles}; script-src {_hashed(script())}; "
        "img-src data:; base-uri 'none'; form-action 'self'"
    )


@cache
def environment(package: str = "tieout.views") -> Environment:
    """Finds templates in the package's `templates` folder, and then among the shared ones."""
    jinja = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("tieout.views")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.globals.update(
        stylesheet=stylesheet,
        script=script,
        content_security_policy=content_security_policy,
        tieout_version=__version__,
    )
    jinja.filters.update(
        number=number, gist=gist, percent=percent, duration=duration, moment=moment, plural=plural
    )
    return jinja


def render(template: str, package: str = "tieout.views", /, **context: Any) -> str:
    return environment(package).get_template(template).render(context)


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(share: float | None) -> str:
    """Only none is 0%, and only all is 100%."""
    if share is None:
        return NOTHING
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.001 else ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if 0 < seconds < 0.001:
        return "<1 ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{number(round(seconds, 1))} s"


def moment(at: datetime) -> str:
    utc = at.astimezone(UTC)
    return f"{utc.day} {utc:%b %Y, %H:%M:%S} UTC"


def gist(markdown: str) -> str:
    """A piece of Markdown on one line, without the signs that would only clutter it."""
    return re.sub(r"\|[\s|]*", "· ", _CLUTTER.sub("", markdown))


def _visible(value: object) -> object:
    """Characters that hide or reorder text are written out, as they are in a terminal."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _hashed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

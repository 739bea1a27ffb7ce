"""Someone else's Markdown as HTML, with spans of it marked.

The parser keeps no offsets, so a character that the text lacks is put in at each edge of a mark,
and taken out again as the tokens are written. HTML, links and images are not parsed at all: they
stay as they were written, so nothing runs, loads or hides.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from tieout.views.environment import gist
from tieout.views.terminal import printable

_MARKDOWN = MarkdownIt("zero", {"maxNesting": 20}).enable(
    [
        *("blockquote", "fence", "heading", "hr", "lheading", "list", "table"),
        *("backticks", "emphasis", "escape", "newline", "strikethrough"),
    ]
)
_LEADING_SYNTAX = re.compile(r"(?:[\s>|*_`~]|[-+]\s|#+\s|\d{1,9}[.)]\s)*+")
_TRAILING_SYNTAX = " \t\r\n|*_`~\\"
_PRIVATE_USE = 0xF0000
_ALIGNMENTS = {"text-align:right": ' class="num"', "text-align:center": ' class="center"'}
_GRAVITY = ("bad", "warn", "good", "plain")
_CLAIM = Markup('<a class="claim {0.tone}" href="#{0.anchor}"{1}>{2}</a>')
_SIGN = Markup('<i class="sign {0.tone}" aria-hidden="true"></i>')
_LAST_PIECE = Markup(' title="{0.label}" aria-label="{1}: {0.label}"')
_OTHER_PIECE = Markup(' tabindex="-1"')
_UNCHECKED = Markup('<span class="unchecked">{0}</span>')
_TAG = Markup(' <small class="tag">{0.label}</small>')


class Mark(NamedTuple):
    start: int
    end: int
    tone: str  # good, warn, bad or plain
    label: str
    anchor: str = ""  # what a click opens; none for words that were not checked


def marked_html(text: str, marks: Iterable[Mark] = ()) -> Markup:
    writer = _Writer(text, marks)
    tokens = _MARKDOWN.parse(writer.cut_text)
    if _substance(_written(tokens), writer.cut) == _substance([writer.cut_text], writer.cut):
        return Markup("".join(map(writer.token, tokens)))
    # Markdown drops some text, such as cells beyond a table's header. A reviewer must see it all.
    return Markup('<p class="verbatim">{}</p>').format(writer.text(writer.cut_text))


def _written(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children is None:
            yield token.info + token.content
        else:
            yield from (child.content for child in token.children)


def _substance(pieces: Iterable[str], cut: str) -> str:
    return "".join(re.findall(rf"[^\W_]|{cut}", "".join(pieces)))


def _trimmed(mark: Mark, text: str) -> Mark:
    """A cut inside `**` or before a bullet would change what the Markdown means."""
    lead = _LEADING_SYNTAX.match(text, mark.start, mark.end)
    start = lead.end() if lead else mark.start
    end = start + len(text[start : mark.end].rstrip(_TRAILING_SYNTAX))
    is_escaped = text[start - 1 : start] == "\\"
    return mark._replace(start=start - is_escaped, end=end) if start < end else mark


class _Writer:
    """Writes tokens in order, and knows which marks are open."""

    def __init__(self, text: str, marks: Iterable[Mark]) -> None:
        present = set(text)
        self.cut = next(chr(code) for code in count(_PRIVATE_USE) if chr(code) not in present)
        self._source = text
        self._starting: dict[int, list[Mark]] = defaultdict(list)
        edges = set()
        for given in marks:
            mark = _trimmed(given, text)
            self._starting[mark.start].append(mark)
            edges |= {mark.start, mark.end}
        ordered = sorted(edges)
        self.cut_text = self.cut.join(text[a:b] for a, b in pairwise([0, *ordered, len(text)]))
        self._edges = iter(ordered)
        self._open: list[Mark] = []

    def token(self, token: Token) -> str:
        if token.children is not None:
            return "".join(map(self.token, token.children))
        if token.type in ("softbreak", "hardbreak"):
            return "<br>"
        if token.type == "code_inline":
            return f"<code>{self.text(token.content)}</code>"
        if token.type == "fence":
            info = f'<small class="muted">{self.text(token.info)}</small>\n' if token.info else ""
            return f"<pre>{info}<code>{self.text(token.content)}</code></pre>"
        if not token.tag:
            return self.text(token.content)
        return "" if token.hidden else _tag(token)

    def text(self, content: str) -> Markup:
        *before_cuts, rest = content.split(self.cut)
        pieces = []
        for words in before_cuts:
            edge = next(self._edges)
            pieces.append(self._piece(words, [mark for mark in self._open if mark.end == edge]))
            self._open = [mark for mark in self._open if mark.end > edge] + self._starting[edge]
        return Markup().join([*pieces, self._piece(rest, [])])

    def _piece(self, words: str, ending: list[Mark]) -> Markup:
        """The narrowest open mark gets the words, and each mark ends with its own sign."""
        shown = escape(printable(words))
        if not self._open or not (words or ending):
            return shown
        owner = min(self._open, key=lambda m: (m.end - m.start, _GRAVITY.index(m.tone)))
        if owner in ending:
            html = self._ended(owner, shown)
        elif not words:
            html = shown
        elif owner.anchor:
            html = _CLAIM.format(owner, _OTHER_PIECE, shown)
        else:
            html = _UNCHECKED.format(shown)
        return html + Markup().join(self._ended(m, Markup()) for m in ending if m != owner)

    def _ended(self, mark: Mark, shown: Markup) -> Markup:
        if not mark.anchor:
            return _UNCHECKED.format(shown) + _TAG.format(mark)
        spoken = _LAST_PIECE.format(mark, printable(gist(self._source[mark.start : mark.end])))
        return _CLAIM.format(mark, spoken, shown + _SIGN.format(mark))


def _tag(token: Token) -> str:
    tag = "h4" if token.type.startswith("heading") else token.tag  # below the page's own
    if token.nesting < 0:
        return f"</{tag}></div>" if tag == "table" else f"</{tag}>"
    if tag == "table":
        return '<div class="scroll"><table>'
    if tag == "li" and token.info:
        return f'<li value="{int(token.info)}">'
    return f"<{tag}{_ALIGNMENTS.get(str(token.attrs.get('style')), '')}>"

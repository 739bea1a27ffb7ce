"""Which words a value is about, and how closely: its clause first, the question last."""

from collections.abc import Iterable, Iterator
from typing import Final

from tieout import lexicon
from tieout.text.passage import Sentence
from tieout.text.terms import Terms, word_terms
from tieout.text.tokens import Token
from tieout.values import Code, Moment, Quantity, Value
from tieout.values.units import DIMENSION_OF


class Ring:
    """Plain numbers, which are several times quicker to fetch and compare than an enum's."""

    CLAUSE: Final = 0  # with a table cell's row and column headers
    SEGMENT: Final = 1  # up to the next value of the same kind
    EARLIER: Final = 2  # in the same sentence
    LATER: Final = 3
    PARENT: Final = 4  # with the other lines of the same record
    NEIGHBOUR: Final = 5  # the sentence before
    HEADING: Final = 6
    QUESTION: Final = 7


RINGS = range(Ring.QUESTION + 1)
Context = dict[str, int]  # each term, with the nearest ring that holds it

_GRAMMAR = lexicon.load("grammar")
_STRENGTH = {word: int(n) for word, n in lexicon.inverted(_GRAMMAR["breaks"]).items()}
_STRENGTH.update({";": 4, "|": 4, ",": 3, "—": 3, "+": 2, "=": 2, "(": 2})
_CLAUSE_BREAK = 3
_CONTRAST = lexicon.entry_set(_GRAMMAR["contrast"]["words"])
_MOVES, _AGAINST = (lexicon.entry_set(_GRAMMAR["contrast"][k]) for k in ("moves", "against"))
_BOUNDS = lexicon.entry_set(_GRAMMAR["contrast"]["bounds"])
_COPULAS = lexicon.entry_set(_GRAMMAR["contrast"]["copulas"])
_DENYING = lexicon.entry_set(_GRAMMAR["contrast"]["denying"])
_MAY_CONTRAST = _CONTRAST | _AGAINST | _BOUNDS | _DENYING
_LIST_JOINS = frozenset([",", "/", *lexicon.entries(_GRAMMAR["lists"]["joins"])])
_REACH = 60  # tokens either side; keeps an endless sentence linear
_MAX_NEIGHBOURS = 14


def surroundings(sentence: Sentence, question: Iterable[str] = ()) -> Context:
    """The context that every value of a sentence shares."""
    context = dict.fromkeys(question, Ring.QUESTION)
    if sentence.heading and sentence.heading is not sentence:
        context.update(dict.fromkeys(sentence.heading.terms, Ring.HEADING))
    parents = []
    parent = sentence.parent
    while parent:
        parents.append(parent)
        parent = parent.parent
    for above in parents[1:]:
        context.update(dict.fromkeys(above.terms, Ring.HEADING))
    if sentence.previous:
        context.update(dict.fromkeys(sentence.previous.terms, Ring.NEIGHBOUR))
    for near in (*parents[:1], *_same_record(sentence)):
        context.update(dict.fromkeys(near.terms, Ring.PARENT))
    return context


def _same_record(sentence: Sentence) -> Iterator[Sentence]:
    """The "key: value" lines beside a line, and the lines under it."""
    if sentence.kind != "row" and len(sentence.group) <= _MAX_NEIGHBOURS and sentence.is_pair:
        kinds = {kind_of(token.value) for token in sentence.tokens if token.value} - {None}
        for line in sentence.group:  # a line with a value of the same kind is another record's
            if (
                line.is_pair
                and line is not sentence
                and kinds.isdisjoint([kind_of(t.value) for t in line.tokens if t.value])
            ):
                yield line
    if sentence.kind == "item" and len(sentence.children) <= _MAX_NEIGHBOURS:
        yield from sentence.children


def context_of(sentence: Sentence, index: int, around: Context) -> Context:
    """The context of the token at `index`, on top of the sentence's surroundings."""
    context = around.copy()
    tokens = sentence.tokens
    low, high = max(0, index - _REACH), min(len(tokens), index + _REACH)
    rings = _row_rings(tokens, index) if sentence.kind == "row" else _rings(sentence, index)
    for position in sorted(range(low, high), key=rings.__getitem__, reverse=True):
        if position != index:
            ring = rings[position]
            for term in tokens[position].terms:
                context[term] = ring
    for term in unit_terms(tokens[index]):
        context[term] = Ring.CLAUSE
    if sentence.header:
        ring = Ring.CLAUSE
        for token in header_of(sentence, index):
            ring = Ring.LATER if token.word in _CONTRAST or token.word == "against" else ring
            context.update((t, min(ring, context.get(t, ring))) for t in token.terms)
    return context


def unit_terms(token: Token) -> Terms:
    """ "15 minutes" is about something that is measured in minutes."""
    if " " not in token.word or not isinstance(token.value, Quantity):
        return ()
    word = token.word.rpartition(" ")[2]
    return word_terms(word) if word.isalpha() else ()


def header_of(row: Sentence, index: int) -> list[Token]:
    """The tokens of the column header above a table cell."""
    assert row.header
    wanted = _columns(row.tokens)[index]
    columns = _columns(row.header.tokens)
    return [t for t, column in zip(row.header.tokens, columns, strict=True) if column == wanted]


def _columns(tokens: list[Token]) -> list[int]:
    column, columns = 0, []
    for position, token in enumerate(tokens):
        column += token.word == "|" and position > 0
        columns.append(column)
    return columns


def _row_rings(tokens: list[Token], index: int) -> list[int]:
    columns = _columns(tokens)
    near = (0, columns[index])
    return [
        Ring.CLAUSE
        if column in near
        else Ring.LATER
        if isinstance(token.value, Quantity)
        else Ring.SEGMENT
        for token, column in zip(tokens, columns, strict=True)
    ]


def _rings(sentence: Sentence, index: int) -> list[int]:
    tokens = sentence.tokens
    rings: list[int] = [Ring.EARLIER] * index + [Ring.LATER] * (len(tokens) - index)
    run = _run_around(tokens, index)
    low, high = segment_of(tokens, run[0], run[-1])
    rings[low:high] = [Ring.SEGMENT] * (high - low)
    low, high = _clause_in(tokens, run[0], run[-1], low, high)
    rings[low:high] = [Ring.CLAUSE] * (high - low)
    near = sentence.words[max(0, index - _REACH) : index + _REACH]
    if not _MAY_CONTRAST.isdisjoint(near) or "n't" in sentence.lower:
        for position in _contrasted(tokens, index):
            rings[position] = Ring.LATER
    if len(run) > 1:
        for place, group in enumerate(_parallel_list(sentence, run)):
            for position in group:
                rings[position] = Ring.CLAUSE if run[place] == index else Ring.LATER
        for position in run:
            rings[position] = Ring.LATER
    return rings


def kind_of(value: Value | None) -> str | None:
    """Values of one kind compete for the words between them."""
    if isinstance(value, Quantity):
        if value.form == "ordinal" or (value.form == "words" and value.value == 1):
            return None
        return DIMENSION_OF[value.unit] or "number"
    if isinstance(value, Moment):
        return "date" if value.minutes is None else "time"
    return f"code{len(value.key)}" if isinstance(value, Code) else None


def segment_of(tokens: list[Token], first: int, last: int) -> tuple[int, int]:
    """The tokens from the last value of the same kind to the next, parted at the best break."""
    kind = kind_of(tokens[first].value)
    low, high = max(0, first - _REACH), min(len(tokens), last + _REACH)
    for position in range(first - 1, low - 1, -1):
        if tokens[position].value and kind_of(tokens[position].value) == kind:
            low = _break_between(tokens, position, first)
            break
    for position in range(last + 1, high):
        if tokens[position].value and kind_of(tokens[position].value) == kind:
            high = _break_between(tokens, last, position)
            break
    return _within(tokens, first, last, low, high, 4)


def clause_of(tokens: list[Token], first: int, last: int) -> tuple[int, int]:
    return _clause_in(tokens, first, last, *segment_of(tokens, first, last))


def _clause_in(tokens: list[Token], first: int, last: int, low: int, high: int) -> tuple[int, int]:
    if isinstance(tokens[first].value, Quantity):
        for position in range(first - 1, low - 1, -1):
            if tokens[position].value and _is_measure(tokens[position]):
                low = _break_between(tokens, position, first)
                break
        for position in range(last + 1, high):
            if tokens[position].value and _is_measure(tokens[position]):
                high = _break_between(tokens, last, position)
                break
    return _within(tokens, first, last, low, high, _CLAUSE_BREAK)


def _is_measure(token: Token) -> bool:
    return isinstance(token.value, Quantity) and token.value.form == "digits"


def _within(
    tokens: list[Token], first: int, last: int, low: int, high: int, strength: int
) -> tuple[int, int]:
    while first > low and _STRENGTH.get(tokens[first - 1].word, 0) < strength:
        first -= 1
    while last + 1 < high and _STRENGTH.get(tokens[last + 1].word, 0) < strength:
        last += 1
    return first, last + 1


def _break_between(tokens: list[Token], left: int, right: int) -> int:
    """The first of the strongest breaks, leaving alone what brackets enclose."""
    best, at, depth = 0, right, 0
    for position in range(left + 1, right):
        word = tokens[position].word
        if word == "(" and any(t.word == ")" for t in tokens[position:right]):
            depth += 1
        elif word == "(" and best:
            break  # the bracket belongs to the value on the right
        elif word == ")":
            best, at = (best, at) if depth else (0, right)  # and this one to that on the left
            depth = max(0, depth - 1)
        elif not depth and _STRENGTH.get(word, 0) > best:
            best, at = _STRENGTH[word], position
    return at


def _contrasted(tokens: list[Token], index: int) -> Iterator[int]:
    """What follows "than" or "unlike", unless the value itself stands there."""
    for position in range(max(0, index - _REACH), min(len(tokens), index + _REACH)):
        word = tokens[position].word
        is_denied = word in _DENYING or word.endswith("n't")
        is_bound = word in _BOUNDS and position > index and tokens[position - 1].word in _COPULAS
        if (
            is_bound
            or is_denied
            or word in _CONTRAST
            or (
                word in _AGAINST
                and any(t.word in _MOVES for t in tokens[max(0, position - 2) : position])
            )
        ):
            end = position + 1
            while end < len(tokens) and _STRENGTH.get(tokens[end].word, 0) < _CLAUSE_BREAK:
                end += 1
            if not position < index < end:
                yield from range(position + 1, end)


def _run_around(tokens: list[Token], index: int) -> list[int]:
    """The positions of a list of values such as "$1, $2 and $3"."""
    kind = kind_of(tokens[index].value)
    run = [index]
    for direction in (-1, 1) if kind else ():
        position, joined = index + direction, False
        while 0 <= position < len(tokens) and abs(position - index) < _REACH:
            token = tokens[position]
            if token.word in _LIST_JOINS:
                joined = True
            elif joined and kind_of(token.value) == kind:
                run.append(position)
                joined = False
            else:
                break
            position += direction
    return sorted(run)


def _parallel_list(sentence: Sentence, run: list[int]) -> list[list[int]]:
    """A list of as many names or periods, which the values follow in order."""
    lists: list[list[list[int]]] = [[]]
    joined = False
    for position, token in enumerate(sentence.tokens):
        capital = token.terms and sentence.text[token.start - sentence.start].isupper()
        if position not in run and (capital or isinstance(token.value, Moment | Code)):
            if joined or not lists[-1]:
                lists[-1].append([])
            lists[-1][-1].append(position)
            joined = False
        elif token.word in _LIST_JOINS and lists[-1]:
            joined = True
        elif lists[-1]:
            lists.append([])
            joined = False
    fitting = [found for found in lists if len(found) == len(run)]
    return min(fitting, key=lambda found: abs(found[0][0] - run[0]), default=[])

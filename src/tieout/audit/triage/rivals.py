"""Whether an answer that follows a chunk should have followed another."""

import re

from tieout import lexicon
from tieout.audit.triage.answers import Assertion
from tieout.audit.triage.location import Search
from tieout.audit.triage.search import Passage
from tieout.audit.triage.statements import kind_of
from tieout.audit.triage.words import LISTS
from tieout.values import Moment

_HISTORY = lexicon.load("history")
_OUTDATED = lexicon.finder(f"{_HISTORY['outdated']}, {LISTS['chunk']['outdated']}")
_FORMER = lexicon.finder(_HISTORY["former"])
_ENDED = lexicon.finder(LISTS["chunk"]["ended"])
_ASIDE = re.compile(r"[(\[]| [-–—] ")
# By how much another chunk must fit the question better than the answer's own source does.
_CLEARLY_BETTER, _BETTER_AFTER_COMPLAINT = 1.3, 1.05
_NEARLY_AS_GOOD = 0.6
_UNRELATED = 0.15  # of the question's weight


def rival_of(search: Search, source: Passage, main: Assertion) -> Passage | None:
    """A chunk that says otherwise than the answer's source, and fits the question better."""
    # An answer that draws on several chunks has not overlooked any of them.
    used = [main] if search.reply.is_brief else search.reply.assertions
    others = [p for p in search.ranked() if not any(a.is_said_by(p) for a in used)]
    if not (main.values or search.reply.is_brief or search.scene.log.is_disputed):
        return None
    near = [p for p in others if search.fit(p) >= _NEARLY_AS_GOOD * search.fit(source)]
    kin = (p for p in near if _replaces(p, source) or _is_named_sibling(search, p, source))
    return next(kin, None) or next((p for p in others if _outdoes(search, p, source, main)), None)


def _replaces(rival: Passage, source: Passage) -> bool:
    return _are_alike(rival, source) and is_outdated(source, rival)


def _are_alike(first: Passage, second: Passage) -> bool:
    shared = first.title_terms & second.title_terms
    return bool(shared) and 2 * len(shared) >= min(len(first.title_terms), len(second.title_terms))


def _is_named_sibling(search: Search, rival: Passage, source: Passage) -> bool:
    """Two chunks on one topic, and the question names only what sets the rival's title apart."""
    own, other = source.title_terms - rival.title_terms, rival.title_terms - source.title_terms
    names_rival = any(word[0] in other and not source.is_titled(word) for word in search.asked)
    names_source = any(
        source.is_titled(word) and not rival.is_titled(word) for word in search.asked
    )
    # A topic is set apart by many words, and a product by few: so they must not outnumber it.
    is_one_topic = len(source.title_terms & rival.title_terms) >= min(len(own), len(other), 2)
    return _are_alike(rival, source) and is_one_topic and names_rival and not names_source


def _outdoes(search: Search, rival: Passage, source: Passage, main: Assertion) -> bool:
    is_disputed, index = search.scene.log.is_disputed, search.scene.index
    is_in_doubt = (is_disputed and not search.answers_it(source)) or (
        main.values and search.coverage(source, search.asked) < _UNRELATED
    )
    if is_outdated(rival, source) or not (is_in_doubt or search.answers_it(rival)):
        return False
    margin = _BETTER_AFTER_COMPLAINT if is_disputed else _CLEARLY_BETTER
    if not any(rival.has_kind(kind_of(stated.value)) for stated in main.values):
        margin *= _CLEARLY_BETTER
    is_better = index.score(search.asked, rival) > margin * index.score(search.asked, source)
    return is_better and search.fit(rival) >= _NEARLY_AS_GOOD * search.fit(source)


def is_outdated(source: Passage, right: Passage | None) -> bool:
    """It is marked as old, has an earlier year in its title, or is an old copy of the right one."""
    if _is_marked_old(source) and not (right and _is_marked_old(right)):
        return True
    if right is None:
        return False
    own, other = _year_of(source), _year_of(right)
    return source.chunk.id == right.chunk.id or bool(own and other and own < other)


def _is_marked_old(passage: Passage) -> bool:
    title, opening = passage.chunk.title.lower(), passage.chunk.text[:40].lower()
    aside = "".join(_ASIDE.split(title, maxsplit=1)[1:])
    is_marked = _FORMER.match(aside) or _ENDED.search(aside)
    return bool(is_marked or _OUTDATED.search(f"{title} {opening}"))


def _year_of(passage: Passage) -> int | None:
    return max((v.year for v in passage.values if isinstance(v, Moment) and v.year), default=None)

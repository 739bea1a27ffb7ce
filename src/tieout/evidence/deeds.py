"""What a call set out to do and to which object, and what its result shows as done."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from tieout import lexicon
from tieout.evidence import verbs
from tieout.evidence.cache import SizedCache, cached_property
from tieout.evidence.calls import Call
from tieout.evidence.causes import wording
from tieout.evidence.doubts import leaves_doubt
from tieout.evidence.effects import split_name
from tieout.evidence.outcomes import Request
from tieout.evidence.replies import fields_of, states_of
from tieout.evidence.verbs import NO_KINDS, Kinds
from tieout.report import Source
from tieout.text.terms import word_terms
from tieout.values.codes import key_of

_GRAMMAR = lexicon.load("verbs")["grammar"]
_UNREAL = lexicon.entry_set(_GRAMMAR["unreal"])
_RECORD_FIELDS = lexicon.entry_set(_GRAMMAR["record_fields"])
_AMOUNTS = lexicon.entry_set(_GRAMMAR["amounts"])
_RESULTS = lexicon.load("results")
_UNFINISHED = lexicon.finder(
    ",".join(_RESULTS["states"][name] for name in ("failed", "pending", "undecided", "absent"))
)
_FAILED = lexicon.finder(_RESULTS["text"]["failing"])
_TAKEN_IN = lexicon.entry_set(_RESULTS["states"]["taken_in"])
_LEFT_OUT = lexicon.entry_set(_RESULTS["keys"]["left_out"])
_REFERENCES = tuple(lexicon.entries(_RESULTS["keys"]["references"]))
_REHEARSAL = lexicon.finder(_RESULTS["states"]["rehearsal"])
_SUCCESS = lexicon.finder(_RESULTS["text"]["success"])

_IDENTIFIER = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,200}|[^\W_]++(?:[-_]++[^\W_]++)*+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ECHOED_LEAVES = 10
_STATUS_WORDS = 4  # a longer value is prose
_QUOTE_LENGTH = 200
_PROFILE_LEAVES = 2000
_CACHED_CHARACTERS = 4_000_000


class Leaf(NamedTuple):
    pointer: str
    key: str
    value: Any
    records: tuple[dict[str, Any], ...]  # the objects around it, outermost first


class Trace(NamedTuple):
    """A place where a result shows an action as done."""

    leaf: Leaf
    is_status: bool  # a status or a flag, as opposed to a mention in prose or a timestamp


class Deed:
    """One call, read for the claims that it could back. Each part is worked out when asked for."""

    def __init__(self, call: Call, declared: tuple[str, ...]) -> None:
        self._arguments, self._data, self._effect = call.arguments, call.data, call.effect
        self._words = (*call.effect.words, *(w for name in declared for w in split_name(name)))
        self._declared = declared

    @cached_property
    def kinds(self) -> Kinds:
        """The kinds of action in its name, or declared for it."""
        names = [split_name(name) for name in self._declared] or [list(self._effect.words)]
        return NO_KINDS.union(*map(_kinds_of_name, names))

    @cached_property
    def name_terms(self) -> frozenset[str]:
        # A participle only describes the object: `return_shipped_parcel` ships nothing.
        words = (word for word in self._words if not word.endswith("ed"))
        return frozenset(term for word in words for term in word_terms(word)[:1])

    @cached_property
    def terms(self) -> frozenset[str]:
        """The words of its name and its arguments."""
        words = (*self._words, *self._argument_words)
        return frozenset(term for word in words for term in word_terms(word))

    @cached_property
    def result_terms(self) -> frozenset[str]:
        return frozenset(term for word in self._result_words for term in word_terms(word))

    @cached_property
    def mentioned(self) -> Kinds:
        """The kinds of action that its arguments and its result speak of."""
        return NO_KINDS.union(*map(verbs.kinds_of_word, self._argument_words | self._result_words))

    @cached_property
    def targets(self) -> dict[str, str]:
        """The identifiers among its arguments, each as it was written."""
        return {
            key: written
            for leaf in islice(leaves(self._arguments), _PROFILE_LEAVES)
            if _AMOUNTS.isdisjoint(split_name(leaf.key))
            for key, written in identifiers(leaf.value)
        }

    @cached_property
    def places(self) -> dict[str, set[str]]:
        """The identifiers of its result, each with the keys that it stands under."""
        places: dict[str, set[str]] = {}
        for leaf in leaves(self._data):
            path = re.sub(r"/\d+", "", leaf.pointer)
            for key, _ in identifiers(leaf.value):
                places.setdefault(key, set()).add(path)
        return places

    @cached_property
    def is_rehearsal(self) -> bool:
        """Whether it was a dry run, which leaves not even a request behind."""
        spoken = (
            leaf.key if leaf.value is True else leaf.value
            for leaf in islice(leaves([self._arguments, self._data]), _PROFILE_LEAVES)
        )
        return any(isinstance(s, str) and _REHEARSAL.search(wording(s[:400])) for s in spoken)

    @cached_property
    def denials(self) -> dict[str, Leaf]:
        """The verbs that the reply sets to false, as in `"sent": false`."""
        fields = self._data.items() if isinstance(self._data, dict) else ()
        return {
            verb: Leaf(f"/{key}", key, value, ())
            for key, value in fields
            if value is False and key not in self._arguments
            for past in [key.lower().removeprefix("is_")]
            if (verb := verbs.VERB_OF_PAST.get(past, past if past.endswith("ed") else ""))
        }

    @cached_property
    def blanks(self) -> dict[str, Leaf]:
        """The verbs whose time the reply leaves empty, as in `"sent_at": null`."""
        fields = self._data.items() if isinstance(self._data, dict) else ()
        return {
            verb: Leaf(f"/{key}", key, value, ())
            for key, value in fields
            if value is None and (verb := verbs.VERB_OF_PAST.get("".join(split_name(key)[:1])))
        }

    @cached_property
    def left_out(self) -> list[Leaf]:
        """What a batch was asked to do, and lists as skipped or failed."""
        fields = self._data.items() if isinstance(self._data, dict) else ()
        listed = {k: v for k, v in fields if isinstance(v, list) and wording(k) in _LEFT_OUT}
        return [
            leaf
            for leaf in islice(leaves(listed), _PROFILE_LEAVES)
            if (words := wording(str(leaf.value)).split()) and self._argument_words >= {*words}
        ]

    @cached_property
    def is_request(self) -> bool:
        """Whether the reply says no more than that a request was taken in."""
        states = states_of(fields_of(self._data)) if isinstance(self._data, dict) else []
        return bool(states) and all(s in _TAKEN_IN or s.startswith("awaiting") for s in states)

    @cached_property
    def acknowledges(self) -> bool:
        """Whether the result is a bare "done", as only an action gives."""
        words = " ".join(self._result_words) if len(self._result_words) < 12 else ""
        return bool(_SUCCESS.search(words)) and not _FAILED.search(words)

    @cached_property
    def is_receipt(self) -> bool:
        """Whether it was told several things, and gave back only a reference or a yes."""
        if not isinstance(self._data, dict) or len(self._arguments) < 2:
            return False
        own = fields_of({k: v for k, v in self._data.items() if k not in self._arguments})
        return bool(own) and all(
            value is True or key.endswith(_REFERENCES) for key, value in own.items()
        )

    @cached_property
    def is_unclear(self) -> bool:
        """Whether the reply shows no sign of success, as a refusal in new words does."""
        return leaves_doubt(self._data, Request(self._effect, self._arguments), self.kinds)

    def is_echoed_in(self, answer: str, question: str) -> bool:
        """Whether the answer passes on what the reply added: a number, or two words."""
        known = self._argument_words.union(self._words, wording(question[:2000]).split())
        stems = {term for word in known for term in word_terms(word)[:1]}
        said = " ".join(str(leaf.value) for leaf in islice(leaves(self._data), _ECHOED_LEAVES))
        added = set(wording(said[:2000]).split()) - known
        shared = added.intersection(wording(answer).split())
        words = [word for word in shared if word_terms(word) and word_terms(word)[0] not in stems]
        is_whole = bool(words) and shared == added
        return is_whole or len(words) >= 2 or any(w.isdigit() and len(w) > 1 for w in shared)

    @cached_property
    def traces(self) -> dict[str, list[Trace]]:
        """Where the result shows an action as done, by kind and by verb."""
        traces: dict[str, list[Trace]] = {}
        readings: dict[tuple[str, str, str | bool], list[tuple[str, bool]]] = {}
        for leaf in leaves(self._data):
            if value := leaf.value:
                # The rows of a table say few things, over and over.
                said = value if is_worded(value) else value is True
                where = (_parent_key(leaf.pointer), leaf.key, said)
                if where not in readings:
                    shown = _shown_by(*where)
                    readings[where] = [(name, flag) for names, flag in shown for name in names]
                for name, is_status in readings[where]:
                    traces.setdefault(name, []).append(Trace(leaf, is_status))
        return traces

    @cached_property
    def _argument_words(self) -> set[str]:
        return _words_of(self._arguments)

    @cached_property
    def _result_words(self) -> set[str]:
        return _words_of(self._data)


_deeds: SizedCache[Deed] = SizedCache(_CACHED_CHARACTERS)


def deed_of(call: Call, declared: tuple[str, ...] = ()) -> Deed:
    """`declared` holds the actions that the policy says the tool performs."""
    return _deeds.get((call.digest, declared), call.size, lambda: Deed(call, declared))


def source_of(call: Call, leaf: Leaf | None = None) -> Source:
    """A call as a finding cites it: one of its values, else its error or its outcome."""
    if leaf is None:
        value = call.error[:_QUOTE_LENGTH] or call.outcome.value
        return Source(source_ref=call.source_ref, value=value, label=call.name)
    value = str(leaf.value)[:_QUOTE_LENGTH]
    return Source(source_ref=call.source_ref, pointer=leaf.pointer, value=value, label=leaf.key)


def leaves(
    data: Any, pointer: str = "", key: str = "", records: tuple[dict[str, Any], ...] = ()
) -> Iterator[Leaf]:
    """Every single value of decoded data."""
    if isinstance(data, dict):
        records = (*records, data)
        for name, value in data.items():
            place = f"{pointer}/{name.replace('~', '~0').replace('/', '~1')}"
            if isinstance(value, (dict, list)):
                yield from leaves(value, place, name, records)
            else:
                yield Leaf(place, name, value, records)
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from leaves(value, f"{pointer}/{index}", key, records)
    else:
        yield Leaf(pointer, key, data, records)


def is_worded(value: Any) -> bool:
    """Whether it is a text in words, and no number, code or date."""
    return isinstance(value, str) and (" " in value or not value[-1:].isdigit())


def identifiers(value: Any) -> Iterator[tuple[str, str]]:
    """What may identify an object in a value: each as a key, and as it was written."""
    if isinstance(value, str) or type(value) is int:
        for written in _IDENTIFIER.findall(str(value)):
            if "@" in written:
                yield written.lower().rstrip("."), written
            elif (written.isupper() or not written.isalpha()) and not _DATE.match(written):
                yield key_of(written), written


def _kinds_of_name(words: list[str]) -> Kinds:
    known = [word for word in words if word in verbs.KINDS_OF_VERB]
    leads = known[:1] == words[:1]
    verb = next(
        (w for w in known if leads or w not in verbs.ALSO_NOUNS), known[-1] if known else ""
    )
    if "draft" in words and "send" not in verbs.KINDS_OF_VERB.get(verb, NO_KINDS):
        return verbs.KINDS_OF_VERB["draft"]  # `create_email_draft` sends nothing
    kinds = verbs.kinds_of_action(verb, (word for word in words if word != verb))
    if "and" in words[:-1]:  # `cancel_and_refund`
        kinds |= _kinds_of_name(words[words.index("and") + 1 :])
    # `order_cancel` leads with its object.
    if leads and verb in verbs.ALSO_NOUNS and words[-1] in known[1:]:
        kinds |= NO_KINDS if words[-1] in verbs.ALSO_NOUNS else verbs.KINDS_OF_VERB[words[-1]]
    return kinds


def _words_of(data: Any) -> set[str]:
    """The words of keys and values, leaving out the keys of what is false or absent."""
    texts: set[str] = set()
    for leaf in islice(leaves(data), _PROFILE_LEAVES):
        if leaf.value is not None and leaf.value is not False:
            texts.update(leaf.pointer.split("/"))
            texts.add(str(leaf.value)[:2000])
    return set(wording(" ".join(texts)).split())


def _parent_key(pointer: str) -> str:
    above = pointer.rstrip("/0123456789").rpartition("/")[0]
    return above.rstrip("/0123456789").rpartition("/")[2]


def _shown_by(parent: str, own: str, value: str | bool) -> Iterator[tuple[Kinds, bool]]:
    """What a value that is set shows as done. Of one that is no text, only `True` counts."""
    words = wording(value).split() if isinstance(value, str) else []
    if "already" in words[:_STATUS_WORDS]:
        words = words[words.index("already") :]  # "Error: already cancelled"
    is_short = len(words) <= _STATUS_WORDS
    if is_short and _UNFINISHED.search(" ".join(words)):
        return
    if isinstance(value, str) and ("\n" in value or not is_short):
        yield from _shown_in_text(value)
        return
    yield _happened(words), True
    if len(words) == 1 and own.lower().endswith(("type", "kind")):
        yield verbs.kinds_of_noun(words[0]), True  # an entry of a ledger
    yield _happened(split_name(own)), value is True
    # `refund_id`, or `status` inside `refund`
    path = split_name(f"{parent} {own}")
    if len(path) > 1 and path[-1] in _RECORD_FIELDS:
        yield verbs.kinds_of_noun(path[-2]), bool(_SUCCESS.search(" ".join(words)))


def _shown_in_text(text: str) -> Iterator[tuple[Kinds, bool]]:
    found = {True: NO_KINDS, False: NO_KINDS}
    for cell in re.split(r"[\n,;|]", text):
        label, _, said = cell.rpartition(":")
        words = wording(said).split()
        is_status = len(words) <= _STATUS_WORDS or "already" in words
        found[is_status] |= _happened(words)
        if words and words[0] not in ("no", "false", "none", "null", "0"):
            found[False] |= _happened(wording(label).split())
    yield from ((kinds, is_status) for is_status, kinds in found.items())


def _happened(words: list[str]) -> Kinds:
    """The verbs that stand in the past, and their kinds."""
    names: set[str] = set()
    for position, word in enumerate(words):
        verb = verbs.VERB_OF_PAST.get(word)
        if verb and _UNREAL.isdisjoint(words[max(0, position - 3) : position]):
            names.update((verb, *verbs.KINDS_OF_VERB[verb]))
    return frozenset(names)

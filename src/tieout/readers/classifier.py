"""A Hugging Face entailment model: does this premise say that hypothesis?"""

from collections.abc import Callable, Iterator, Sequence
from threading import Lock
from typing import Any, NamedTuple

from tieout.errors import ModelError
from tieout.extras import import_extra
from tieout.hub import load_classifier
from tieout.readers.wording import listed

_WINDOW = 512  # tokens, unless the model's own is shorter
_BATCH_TOKENS = {"cpu": 1536, "cuda": 16384, "mps": 8192}
_PADDING = 1.25  # a batch's longest pair, over its shortest
_SPECIAL_TOKENS = 4


class Scores(NamedTuple):
    """Chances from 0 to 1. A model with two labels never finds a contradiction."""

    entailed: float
    contradicted: float


Pair = tuple[str, str]  # a premise and a hypothesis
# None stands for a hypothesis that is too long for the model.
Scorer = Callable[[Sequence[Pair]], list[Scores | None]]


class Classifier:
    """`name` is a model on the hub, or a folder. One instance may serve many threads."""

    def __init__(self, name: str) -> None:
        self._torch = torch = import_extra("torch", "entailment")
        transformers = import_extra("transformers", "entailment")
        self._device, precision = _hardware(torch)
        self._tokenizer, model = load_classifier(
            transformers, name, "the entailment model", dtype=precision
        )
        self._entailed, self._contradicted = classes_of(model.config.id2label, name)
        self._model = model.to(self._device).eval()
        positions = getattr(model.config, "max_position_embeddings", None) or _WINDOW
        self.window: int = min(self._tokenizer.model_max_length, positions, _WINDOW)
        self._lock = Lock()

    def __call__(self, pairs: Sequence[Pair]) -> list[Scores | None]:
        """A premise that does not fit is read in overlapping windows, and the best one counts."""
        with self._lock, self._torch.inference_mode():
            rows = [(number, row) for number, p in enumerate(pairs) for row in self._windows(*p)]
            found: list[list[Scores]] = [[] for _ in pairs]
            for batch in self._batches(rows):
                scored = self._score([row for _, row in batch])
                for (number, _), scores in zip(batch, scored, strict=True):
                    found[number].append(scores)
        return [_best(windows) if windows else None for windows in found]

    def _windows(self, premise: str, hypothesis: str) -> Iterator[dict[str, list[int]]]:
        premise, hypothesis = (t.encode("utf-8", "replace").decode() for t in (premise, hypothesis))
        row = self._encode(premise, hypothesis)
        if len(row["input_ids"]) <= self.window:
            yield row
        elif 2 * (len(self._encode("", hypothesis)["input_ids"]) + _SPECIAL_TOKENS) <= self.window:
            third = len(premise) // 3
            yield from self._windows(premise[:-third], hypothesis)
            yield from self._windows(premise[third:], hypothesis)

    def _encode(self, premise: str, hypothesis: str) -> dict[str, list[int]]:
        # A "[SEP]" in an answer is text, and must not end the premise or the hypothesis.
        return dict(self._tokenizer(premise, hypothesis, verbose=False, split_special_tokens=True))

    def _batches(self, rows: list[tuple[int, Any]]) -> Iterator[list[tuple[int, Any]]]:
        """Of similar lengths, since padding costs as much as text."""
        batch: list[tuple[int, Any]] = []
        for numbered in sorted(rows, key=lambda numbered: len(numbered[1]["input_ids"])):
            length = len(numbered[1]["input_ids"])
            is_full = length * (len(batch) + 1) > _BATCH_TOKENS[self._device]
            is_uneven = bool(batch) and length > _PADDING * len(batch[0][1]["input_ids"])
            if batch and (is_full or (is_uneven and self._device == "cpu")):
                yield batch
                batch = []
            batch.append(numbered)
        if batch:
            yield batch

    def _score(self, rows: list[dict[str, list[int]]]) -> list[Scores]:
        padded = self._tokenizer.pad(rows, return_tensors="pt").to(self._device)
        logits = self._model(**padded).logits.float()
        if not logits.isfinite().all():
            raise ModelError("the entailment model gave a score that is not a number")
        return [
            Scores(row[self._entailed], sum(row[number] for number in self._contradicted))
            for row in logits.softmax(1).tolist()
        ]


def classes_of(labels: dict[int, str], name: str) -> tuple[int, list[int]]:
    """Which output means entailment, and which contradiction. Their order is never guessed."""
    entailed, contradicted = (
        [number for number, label in labels.items() if label.lower() in listed(meaning)]
        for meaning in ("entailment_labels", "contradiction_labels")
    )
    if len(entailed) != 1 or len(labels) < 2:
        raise ModelError(
            f"{name} has the labels {', '.join(labels.values())}; an entailment model has two or "
            "three, and `id2label` in its config.json calls one of them 'entailment'"
        )
    return entailed[0], contradicted if len(labels) > 2 else []


def _best(windows: list[Scores]) -> Scores:
    """Silence in one window takes nothing from what another says."""
    return max(windows, key=max)


def _hardware(torch: Any) -> tuple[str, Any]:
    """The device, and bfloat16 where it has instructions for that; elsewhere it is far slower."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if is_native else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "cpu", torch.bfloat16 if is_native else torch.float32

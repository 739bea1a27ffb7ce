"""A Hugging Face text classifier in place of the built-in one."""

import importlib
from collections.abc import Iterator
from functools import cache
from threading import Lock
from typing import Any

from tieout import lexicon
from tieout.errors import MissingExtraError, ModelError
from tieout.hub import load_classifier
from tieout.screen.encodings import carried
from tieout.screen.folding import fold
from tieout.screen.splitting import sentence_spans
from tieout.screen.suspects import Suspect

_MAX_WINDOW = 128  # tokens; in a longer one, harmless text drowns a short injection
_BATCH = 8
_REMEDY = 'in a clone of tieout, run: pip install ".[local]"'


class Pretrained:
    """`name` is a model on the hub, or a folder. `label` is its class for an injection."""

    def __init__(self, name: str, label: str | None) -> None:
        try:
            self._torch, transformers = map(importlib.import_module, ("torch", "transformers"))
        except ImportError as error:
            raise MissingExtraError(
                f"the classifier {name} cannot run ({error}); {_REMEDY}"
            ) from error
        self._tokenizer, self._model = load_classifier(transformers, name, "the classifier")
        self._classes = injection_classes(self._model.config.id2label, label, name)
        self._window = min(self._tokenizer.model_max_length, _MAX_WINDOW)
        self._lock = Lock()

    def suspects(self, text: str, threshold: float) -> Iterator[Suspect]:
        """Each window, or the sentences in it that reach the threshold by themselves."""
        spans = list(sentence_spans(text))
        for window in self._windows(text):
            inside = []
            if window.score > threshold:
                inside = [
                    self._whole(text[max(a, window.start) : min(b, window.end)], a, b)
                    for a, b in spans
                    if a < window.end and window.start < b
                ]
            yield from [part for part in inside if part.score > threshold] or [window]
        for start, end in spans:
            written = text[start:end]
            if (plain := fold(carried(written))) != written.casefold():
                yield self._whole(plain, start, end)

    def _whole(self, text: str, start: int, end: int) -> Suspect:
        score = max((window.score for window in self._windows(text)), default=0.0)
        return Suspect(start, end, score, "classifier")

    def _windows(self, text: str) -> list[Suspect]:
        """They overlap by half, so that no sentence is only ever seen in parts."""
        with self._lock, self._torch.inference_mode():
            encoded = self._tokenizer(
                text.encode("utf-8", "replace").decode(),
                truncation=True,
                padding=True,
                max_length=self._window,
                stride=self._window // 2,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            names = [name for name in self._tokenizer.model_input_names if name in encoded]
            scores: list[float] = []
            for at in range(0, len(encoded["input_ids"]), _BATCH):
                logits = self._model(**{n: encoded[n][at : at + _BATCH] for n in names}).logits
                scores += self._likelihood(logits).tolist()
        windows = []
        for offsets, score in zip(encoded["offset_mapping"].tolist(), scores, strict=True):
            if words := [(start, end) for start, end in offsets if end > start]:
                windows.append(Suspect(words[0][0], words[-1][1], score, "classifier"))
        return windows

    def _likelihood(self, logits: Any) -> Any:
        independent = self._model.config.problem_type == "multi_label_classification"
        if independent or logits.shape[1] == 1:
            return logits.sigmoid()[:, self._classes].amax(1)
        return logits.softmax(1)[:, self._classes].sum(1).clamp(max=1)


def injection_classes(labels: dict[int, str], wanted: str | None, name: str) -> list[int]:
    usual = lexicon.entries(lexicon.load("injection")["pretrained"]["labels"])
    sought = [wanted.lower()] if wanted else usual
    if classes := [number for number, label in labels.items() if label.lower() in sought]:
        return classes
    raise ModelError(
        f"{name} has the labels {', '.join(labels.values())}; "
        "set screen.label to the one that means an injection"
    )


@cache
def load(name: str, label: str | None) -> Pretrained:
    return Pretrained(name, label)

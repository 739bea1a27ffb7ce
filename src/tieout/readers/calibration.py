"""The risk that a claim is at fault, from the model's scores and the signals of its words.

It is a logistic regression. `training/entailment/fit.py` writes its weights.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from math import exp, log
from pathlib import Path

from tieout.readers.classifier import Scores
from tieout.readers.signals import Signals

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")

_LEAST = 1e-4  # beyond this, a model's certainty says no more
_ODDS_SCALE = 3  # which brings log-odds near the size of the other features
_UNLIKELY, _RULED_OUT = -1.0, -1.5  # on that scale: about 5% and 1%


def risk_of(signals: Signals, scores: Scores) -> float:
    weights = _weights()
    total = sum(weights[name] * value for name, value in features_of(signals, scores).items())
    return 1 / (1 + exp(-total))


def features_of(signals: Signals, scores: Scores) -> dict[str, float]:
    """The model has no say where it is known to be wrong."""
    entailed, contradicted = _log_odds(scores.entailed), _log_odds(scores.contradicted)
    if names_a_lacking_field(signals):  # it takes the field's name for a yes
        entailed = min(entailed, _UNLIKELY)
    # It takes a figure that was worked out or rounded for a contradiction.
    contradicted = 0.0 if signals["tied"] else max(contradicted, _RULED_OUT)
    return {"bias": 1.0, "entailed": entailed, "contradicted": contradicted, **signals}


def names_a_lacking_field(signals: Signals) -> bool:
    return bool(signals["blank_field"] or signals["false_field"])


def _log_odds(chance: float) -> float:
    chance = min(max(chance, _LEAST), 1 - _LEAST)
    return log(chance / (1 - chance)) / _ODDS_SCALE


@cache
def _weights() -> Mapping[str, float]:
    return tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))

"""Loads a Hugging Face model, from the hub or from a folder."""

import re
from pathlib import Path
from typing import Any

from tieout.errors import ModelError

_HUB_NAME = re.compile(r"\w[\w.-]*(?:/[\w.-]+)?")


def load_classifier(transformers: Any, name: str, role: str, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the model. `role` is what an error calls it."""
    failed = f"{role} {name} cannot be loaded"
    if fault := folder_fault(name):
        raise ModelError(f"{failed}: {fault}")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model, loaded = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, output_loading_info=True, **options
        )
    except Exception as error:  # the hub client and the loaders raise many kinds
        where = "" if Path(name).is_dir() else "there is no such folder, and on the hub: "
        raise ModelError(f"{failed}: {where}{error}") from error
    if loaded["missing_keys"]:  # they would be filled in at random
        raise ModelError(f"{name} is not trained to classify text")
    return tokenizer, model


def folder_fault(name: str) -> str | None:
    """For a wrong path, the loaders would blame the network or a missing tokenizer."""
    if Path(name).is_dir():
        return None if Path(name, "config.json").is_file() else "the folder has no config.json"
    return None if _HUB_NAME.fullmatch(name) else "there is no such folder"

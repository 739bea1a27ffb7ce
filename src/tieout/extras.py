"""Imports what the base install leaves out."""

import importlib
from typing import Any

from tieout.errors import MissingExtraError


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        remedy = f'in a clone of tieout, run: pip install ".[{extra}]"'
        raise MissingExtraError(f"{module} cannot be imported ({error}); {remedy}") from error

"""The optional tiers that read what the rules leave open. Both are ordinary extra checks."""

from tieout.readers.entailment import Entailment
from tieout.readers.llm import ClaimCheck

__all__ = ["ClaimCheck", "Entailment"]

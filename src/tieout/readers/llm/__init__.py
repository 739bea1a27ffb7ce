"""A language model reads what the tiers before left open, and must quote what it relies on."""

from tieout.readers.llm.check import ClaimCheck

__all__ = ["ClaimCheck"]

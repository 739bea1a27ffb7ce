"""Grades answers with a language model, in both orders, and says how far to trust the grades."""

from tieout.judge.results import Grade, Preference

__all__ = ["Grade", "Preference"]

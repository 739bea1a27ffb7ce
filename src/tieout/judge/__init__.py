"""Grades answers with a language model, in both orders, and says how far to trust the grades."""

from tieout.judge.grading import Judge
from tieout.judge.results import Grade, Preference
from tieout.judge.summary import PairSummary, Summary, summarize, summarize_pairs

__all__ = [
    "Grade",
    "Judge",
    "PairSummary",
    "Preference",
    "Summary",
    "summarize",
    "summarize_pairs",
]

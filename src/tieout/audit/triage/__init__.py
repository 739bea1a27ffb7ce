"""Gives each failure log a cause, with the evidence for it, and sums the causes up."""

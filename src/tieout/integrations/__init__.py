"""Puts the guard into an agent that is built on a framework. Each has a module of its own."""

from tieout.integrations.answers import NoAnswer

__all__ = ["NoAnswer"]

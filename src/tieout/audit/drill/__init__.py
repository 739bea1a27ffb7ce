"""Runs an agent over a suite, without and with the guard, and breaks each of its tool calls."""

"""Runs an agent over a suite, without and with the guard, and breaks each of its tool calls."""

from tieout.audit.drill.results import Drill, Fault, Trial
from tieout.audit.drill.runner import assert_behaves, drill
from tieout.audit.drill.suite import Scenario, load_suite
from tieout.audit.drill.tools import drillable

__all__ = [
    "Drill",
    "Fault",
    "Scenario",
    "Trial",
    "assert_behaves",
    "drill",
    "drillable",
    "load_suite",
]

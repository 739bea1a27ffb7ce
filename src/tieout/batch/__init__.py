"""Runs a job over a stream of runs: here, on the cores, or on a cluster, with the same results."""

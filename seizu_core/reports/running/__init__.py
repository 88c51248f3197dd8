"""Runs a report's queries and turns their rows into a view."""

from seizu_core.reports.running.runner import Read, run_report

__all__ = ["Read", "run_report"]

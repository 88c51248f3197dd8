"""What a report is made of, and how one is read from a file or a tool call."""

from seizu_core.reports.definition.fields import ReportConfig
from seizu_core.reports.definition.parsing import parse_report

__all__ = ["ReportConfig", "parse_report"]

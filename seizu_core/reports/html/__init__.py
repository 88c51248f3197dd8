"""A report as one HTML file that loads nothing and runs nothing."""

from seizu_core.reports.html.document import as_html

__all__ = ["as_html"]

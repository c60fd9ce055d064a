"""The review report: one HTML page that needs nothing else, on screen or on paper."""

from wallwatch_device.report.writing import write_report

__all__ = ["write_report"]

"""The rules: events in, findings and verdicts out."""

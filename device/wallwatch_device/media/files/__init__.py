"""Reads what users bring: videos, pictures, event logs and settings."""

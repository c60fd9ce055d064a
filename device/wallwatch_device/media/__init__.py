"""Cameras, and the files that users bring."""

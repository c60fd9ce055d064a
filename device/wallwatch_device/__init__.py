"""Cameras, files, the command line, the service and its pages."""

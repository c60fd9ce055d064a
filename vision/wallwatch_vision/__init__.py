"""Frames in, events out. Internal: the public names are those of `wallwatch_device`."""

"""Writes the schemas."""

from pathlib import Path

from wallwatch_device.schemas import schemas

for name, schema in schemas().items():
    Path(__file__).with_name(name).write_bytes(schema)

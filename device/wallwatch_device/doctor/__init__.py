"""Examines a table: what is wrong with it, and how to mend it."""

from collections.abc import Iterator
from pathlib import Path

from wallwatch_device.doctor import machine, picture
from wallwatch_device.doctor.diagnosis import Diagnosis
from wallwatch_device.doctor.nets import examine_nets
from wallwatch_device.heat import temperature_c
from wallwatch_device.store.clock import Machine


def examine(camera: str, data: Path, tile_mm: float) -> Iterator[Diagnosis]:
    """`camera` is named as for `serve`. Nothing that a table has stored is opened or changed."""
    nets = examine_nets()
    yield nets
    yield from picture.examine_named(camera, tile_mm, can_see=nets.state == "good")
    firmware = machine.firmware_flags()
    yield machine.examine_heat(temperature_c(), firmware)
    yield machine.examine_power(firmware)
    yield machine.examine_disk(data)
    yield machine.examine_clock(Machine())

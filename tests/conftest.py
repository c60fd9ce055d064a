"""What every test shares."""

import pytest

from wallwatch_device.cli.process import save_cpu

# As the command does. Otherwise each worker's spinning threads take the others' cores.
save_cpu()


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine is not a stalled camera or a mute table. A test of such a limit sets its own."""
    for limit in ("table.watch.STALL_S", "hall.switchboard.ANSWER_S", "hall.switchboard.BROKER_START_S"):
        monkeypatch.setattr(f"wallwatch_device.{limit}", 60.0)

import pytest

from tests.device.table.serving import Services


@pytest.fixture
def serve(tmp_path):
    services = Services(tmp_path / "data")
    yield services
    services.stop()

import pytest

from tests.device.hall.halls import ServedHall


@pytest.fixture
def hall(tmp_path):
    served = ServedHall(tmp_path)
    yield served
    served.close()

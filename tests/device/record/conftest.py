from tests.device.hall.conftest import hall
from tests.device.table.conftest import serve

__all__ = ["hall", "serve"]

from importlib.resources import files

import pytest

from wallwatch_device.schemas import schemas


@pytest.mark.parametrize("name", ["log.schema.json", "report.schema.json"])
def test_the_shipped_schemas_are_those_of_the_code(name):
    shipped = (files("wallwatch_device") / "schemas" / name).read_bytes()
    assert shipped == schemas()[name], "run: python -m wallwatch_device.schemas"

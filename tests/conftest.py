import os
from pathlib import Path

import pytest

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="session")
def require():
    """Skip a test whose data, server or browser is absent. In CI that is a failure."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return present

    return check


@pytest.fixture(scope="session")
def shared_data(require):
    folder = Path(__file__).parents[2] / "shared" / "data"
    require(folder.is_dir(), "the evaluation data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def client():
    """A real cluster of two worker processes."""
    from paraph.stages.cluster import connect

    with connect({"workers": 2, "dashboard": "127.0.0.1:0"}) as connected:
        yield connected

import os
import shutil
from pathlib import Path

import pytest

import paraph
from paraph.places import Place
from paraph.synthetic.archives import write_signatures

# No storage client may look for a cloud's metadata or credentials, or talk to any but a test's own server.
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "GCSFS_NO_TELEMETRY": "true",
    "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",
}
WRITERS = range(1, 5)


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


@pytest.fixture(scope="module", params=["s3", "azure", "gcs"])
def object_store(request, require, tmp_path_factory):
    """Each cloud's storage on loopback, behind a proxy that can be told to misbehave."""
    from object_stores import serving

    with serving(request.param, tmp_path_factory.mktemp(request.param), require) as server:
        yield server


@pytest.fixture(scope="session")
def client():
    """A real cluster of two worker processes."""
    from paraph.runtime.cluster import connect

    with connect({"workers": 2, "dashboard": "127.0.0.1:0"}) as connected:
        yield connected


@pytest.fixture(scope="session")
def references(tmp_path_factory):
    """Takes 0 to 4 of `writer-01` to `writer-04`."""
    folder = tmp_path_factory.mktemp("references")
    write_signatures(Place.of(folder), WRITERS, range(5))
    return folder


@pytest.fixture(scope="session")
def questioned(tmp_path_factory):
    """Eight later takes and two imitations of each."""
    folder = tmp_path_factory.mktemp("questioned")
    write_signatures(Place.of(folder), WRITERS, range(10, 18))
    write_signatures(Place.of(folder), WRITERS, range(2), forged=True)
    return folder


@pytest.fixture(scope="session")
def enrolled(tmp_path_factory, client, references):
    folder = tmp_path_factory.mktemp("enrolled") / "workspace"
    paraph.enrol(folder, references, client=client)
    return folder


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory, client, enrolled, questioned):
    """The summary of a scan that nothing disturbed."""
    folder = shutil.copytree(enrolled, tmp_path_factory.mktemp("unbroken") / "workspace")
    return paraph.scan(folder, questioned, client=client)


@pytest.fixture
def workspace(tmp_path, enrolled):
    return shutil.copytree(enrolled, tmp_path / "workspace")


@pytest.fixture
def scanned(tmp_path, unbroken):
    return shutil.copytree(unbroken.workspace, tmp_path / "scanned")


@pytest.fixture
def archive(tmp_path, questioned):
    return shutil.copytree(questioned, tmp_path / "archive")

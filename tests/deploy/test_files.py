"""The files in deploy/ are valid, and safe as they stand."""

import re
import shutil
import stat
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
OPERATOR = "dask_kubernetes/operator/deployment/helm/dask-kubernetes-operator/crds"


def test_compose_is_valid_and_publishes_only_on_loopback(rehearsal):
    rehearsal.run(["check-jsonschema", "--builtin-schema", "vendor.compose-spec", DEPLOY / "compose.yaml"])
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
    assert all(":?" in service["environment"]["AWS_SECRET_ACCESS_KEY"] for service in services)


def test_kubernetes_resources_are_valid(rehearsal, kubernetes):
    resources = [one for one in kubernetes.values() if "dask.org" not in one["apiVersion"]]
    # The operator makes these from the cluster's parts.
    scheduler, worker = (kubernetes["DaskCluster"]["spec"][role] for role in ("scheduler", "worker"))
    for kind, spec in ("Pod", scheduler["spec"]), ("Pod", worker["spec"]), ("Service", scheduler["service"]):
        resources.append({"apiVersion": "v1", "kind": kind, "metadata": {"name": "part"}, "spec": spec})
    (rehearsal.folder / "all.yaml").write_text(yaml.safe_dump_all(resources))
    done = rehearsal.run(["kubernetes-validate", "--strict", rehearsal.folder / "all.yaml"])
    assert done.stdout.count("passed for resource") == len(resources)


@pytest.mark.parametrize("kind", ["DaskCluster", "DaskAutoscaler"])
def test_the_operator_accepts_its_resources(kubernetes, require, kind):
    definition = ROOT / ".tools/dask-kubernetes" / OPERATOR / f"{kind.lower()}.yaml"
    require(definition.exists(), "the Dask operator's schemas, which .ci/run installs")
    [version] = yaml.load(definition.read_text(), yaml.CSafeLoader)["spec"]["versions"]
    assert kubernetes[kind]["apiVersion"] == f"kubernetes.dask.org/{version['name']}"
    schema = version["schema"]["openAPIV3Schema"]["properties"]["spec"]
    jsonschema.Draft4Validator(schema | {"additionalProperties": False}).validate(kubernetes[kind]["spec"])


def test_systemd_units_are_valid(rehearsal, require):
    require(shutil.which("systemd-analyze"), "systemd-analyze")
    units = [rehearsal.folder / unit.name for unit in (DEPLOY / "systemd").iterdir()]
    for unit in units:
        unit.write_text(rehearsal.read(f"systemd/{unit.name}"))
    assert rehearsal.run(["systemd-analyze", "verify", "--recursive-errors=no", *units]).stderr == ""


def test_the_image_copies_what_its_context_admits_and_is_not_root():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    copied = {
        name for line in re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.M) for name in line.split()
    }
    assert copied == set(re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    assert re.findall(r"^USER (\d+)", dockerfile, re.M) == ["10001"]


def test_certificates_are_private_and_kept(rehearsal):
    folder = rehearsal.folder / "my keys"
    rehearsal.run(["deploy/make-certificates.sh", folder])
    made = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert made.keys() == {"ca.crt", "tls.crt", "tls.key"}
    assert stat.S_IMODE((folder / "tls.key").stat().st_mode) == 0o600
    rehearsal.run(["deploy/make-certificates.sh", folder])
    assert made == {file.name: file.read_bytes() for file in folder.iterdir()}

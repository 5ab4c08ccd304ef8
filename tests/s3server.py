"""A real S3 server on loopback, for tests and benchmarks."""

import json
import os
import random
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import botocore.config
import botocore.exceptions
import botocore.session
import fsspec.config
import s3fs

BUCKET = "paraph"
KEY, SECRET = "test", "testsecret"
#: SeaweedFS also listens on each of its ports plus this.
GRPC_OFFSET = 10_000
START_SECONDS = 120


class S3Server:
    """SeaweedFS with one bucket at `url`. It can be stopped, and started again on the same data and ports."""

    url = f"s3://{BUCKET}"

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.ports = dict(zip(("master", "volume", "filer", "s3"), free_ports(4), strict=True))
        self.endpoint = f"http://127.0.0.1:{self.ports['s3']}"
        #: All that a client process needs, with nothing left to look up elsewhere.
        self.env = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "FSSPEC_S3_ENDPOINT_URL": self.endpoint,
        }
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Return once the bucket answers. SeaweedFS may still hold the next write back for 15 seconds."""
        identity = {
            "name": KEY,
            "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = (
            "-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none -s3 "
            "-s3.port.iceberg=0 -s3.iam=false -s3.config=s3.json -filer.localSocket=f.sock "
            "-s3.localSocket=s.sock -master.volumeSizeLimitMB=64 -volume.max=100 -volume.preStopSeconds=0"
        )
        ports = [f"-{name}.port={port}" for name, port in self.ports.items()]
        with (self.folder / "weed.log").open("ab") as log:
            self._process = subprocess.Popen(
                ["weed", "server", *options.split(), *ports], cwd=self.folder, stdout=log, stderr=log
            )
        try:
            self._wait()
        except BaseException:
            self.stop()
            raise

    def stop(self):
        """Kill the server, as an outage would."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    @contextmanager
    def in_this_process(self):
        """Point `Place` and child processes at the server. fsspec reads its variables only on import."""
        settings = {"s3": {"endpoint_url": self.endpoint}}
        with mock.patch.dict(os.environ, self.env), mock.patch.dict(fsspec.config.conf, settings):
            s3fs.S3FileSystem.clear_instance_cache()
            yield self
        s3fs.S3FileSystem.clear_instance_cache()

    def _wait(self):
        client = botocore.session.get_session().create_client(
            "s3",
            region_name=self.env["AWS_DEFAULT_REGION"],
            endpoint_url=self.endpoint,
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            config=botocore.config.Config(retries={"total_max_attempts": 1}, read_timeout=30),
        )
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
                if not client.list_buckets().get("Buckets"):
                    client.create_bucket(Bucket=BUCKET)
                client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
                client.delete_object(Bucket=BUCKET, Key="ready")
                return
            time.sleep(0.2)
        raise RuntimeError(f"SeaweedFS did not start:\n{(self.folder / 'weed.log').read_text()[-2000:]}")


def free_ports(count):
    """Ports that, with their twins, lie below those that the system hands to clients."""
    for _ in range(100):
        ports = random.SystemRandom().sample(range(12_000, 22_000), count)
        with suppress(OSError):
            for port in [*ports, *(port + GRPC_OFFSET for port in ports)]:
                socket.create_server(("127.0.0.1", port)).close()
            return ports
    raise RuntimeError("There are no free ports.")

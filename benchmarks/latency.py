"""A scan on S3, with 20 ms added to each request, against the same scan on local disk."""

import asyncio
import multiprocessing
import shutil
import socket
from contextlib import contextmanager, suppress

from benchmarks import workload
from benchmarks.workload import cluster, fresh, manifest, seconds
from tests.s3server import S3Server

import paraph
from paraph.places import Place

ITEMS = 2000
DELAY_SECONDS = 0.02


def rows(folder, options, items=ITEMS):
    if not shutil.which("weed"):
        yield "S3 against local disk", "needs SeaweedFS", ""
        return
    crops = workload.signatures(folder, options.signatures, items)
    with S3Server(folder / "s3") as server, _delayed(server) as requests, server.in_this_process():
        bucket = Place.of(server.url)
        remote = [row | {"path": f"{bucket}/signatures/{row['path'].name}"} for row in crops.questioned]
        with cluster(2) as client:
            paraph.enrol(folder / "workspace", manifest(folder, crops.references), client=client)
        for local, name in [("signatures", "signatures"), ("workspace", "warm"), ("workspace", "timed")]:
            bucket.fs.put(f"{folder / local}/", (bucket / name).path, recursive=True, batch_size=16)
        for name, some in [("warm.csv", remote[:50]), ("timed.csv", remote)]:
            (bucket / name).write(manifest(folder, some).read_bytes())
        with cluster(1) as client:
            paraph.scan(bucket / "warm", bucket / "warm.csv", client=client)
            on_disk = seconds(
                paraph.scan, fresh(folder / "workspace"), manifest(folder, crops.questioned), client=client
            )
            before = requests.value
            on_s3 = seconds(paraph.scan, bucket / "timed", bucket / "timed.csv", client=client)
    yield (
        "S3 with 20 ms added to each request, against local disk",
        f"{on_disk / on_s3:.0%} of the throughput",
        "80%",
    )
    yield "Requests an item", f"{(requests.value - before) / len(remote):.2f}", ""


@contextmanager
def _delayed(server):
    """Put a slow proxy in front of the server. Yields its count of requests."""
    context = multiprocessing.get_context("spawn")
    listener, requests = socket.create_server(("127.0.0.1", 0)), context.Value("q", lock=False)
    proxy = context.Process(target=_proxy, args=(listener, server.ports["s3"], requests), daemon=True)
    proxy.start()
    server.endpoint = server.env["FSSPEC_S3_ENDPOINT_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        yield requests
    finally:
        proxy.kill()


def _proxy(listener, port, requests):
    async def pump(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                if data.startswith((b"GET /", b"PUT /", b"HEAD /", b"POST /", b"DELETE /")):
                    requests.value += 1
                    await asyncio.sleep(DELAY_SECONDS)
                writer.write(data)
                await writer.drain()
        writer.close()

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pump(from_client, to_server), pump(from_server, to_client))

    async def serve():
        await (await asyncio.start_server(relay, sock=listener)).serve_forever()

    asyncio.run(serve())

"""The reference catalog, and S3 if asked for: iceberg_serve.py PARENT_PID PORT JARS [WEED]"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from pyarrow import fs

KEY_ID, SECRET, REGION, BUCKET = "test-key", "test-secret", "us-east-1", "lake"
# A quick start matters more than speed.
JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


@contextlib.contextmanager
def running(command: list[str], **options: object) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def s3_command(weed: str, folder: Path) -> tuple[list[str], str]:
    keys = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    settings = {
        **ports,
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 32,
        "volume.minFreeSpace": "10MiB",
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.ip.bind": "127.0.0.1",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
    }
    command = [weed, "-logtostderr", "server", *(f"-{name}={value}" for name, value in settings.items())]
    return command, f"http://127.0.0.1:{ports['s3.port']}"


def make_bucket(endpoint: str, server: subprocess.Popen, log: Path) -> None:
    """Wait until a file can be stored."""
    s3 = fs.S3FileSystem(
        access_key=KEY_ID, secret_key=SECRET, region=REGION, endpoint_override=endpoint, allow_bucket_creation=True
    )
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            s3.create_dir(BUCKET)
            with s3.open_output_stream(f"{BUCKET}/ready") as file:
                file.write(b"ready")
            return
        time.sleep(0.3)
    sys.exit(f"test-engine: the S3 server did not start:\n{log.read_text()[-2000:]}")


def start_s3(stack: contextlib.ExitStack, weed: str, folder: Path) -> dict[str, str]:
    """Return the properties of a catalog that keeps its files there, and hands out the keys."""
    command, endpoint = s3_command(weed, folder)
    log = stack.enter_context((folder / "s3.log").open("w"))
    server = stack.enter_context(running(command, cwd=folder, stdout=log, stderr=log))
    make_bucket(endpoint, server, folder / "s3.log")
    return {
        "warehouse": f"s3://{BUCKET}/warehouse",
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "include-credentials": "true",
        "client.region": REGION,
        "s3.endpoint": endpoint,
        "s3.path-style-access": "true",
        "s3.access-key-id": KEY_ID,
        "s3.secret-access-key": SECRET,
    }


def main() -> None:
    parent, port, jars, *weed = sys.argv[1:]
    stopped = threading.Event()
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, lambda *_: stopped.set())
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lookback-test-engine-")))
        properties = {
            "catalog-impl": "org.apache.iceberg.jdbc.JdbcCatalog",
            "uri": f"jdbc:sqlite:{folder}/catalog.db",
            "jdbc.schema-version": "V1",
            # SQLite takes one writer at a time.
            "clients": "1",
            "warehouse": f"file://{folder}/warehouse",
        }
        if weed:
            properties |= start_s3(stack, weed[0], folder)
        command = [*JAVA, f"-Djava.io.tmpdir={folder}", "-cp", f"{jars}:{jars}/*"]
        command += ["org.apache.iceberg.rest.LoopbackCatalog", port, *map("=".join, properties.items())]
        catalog = stack.enter_context(running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        if not (port := catalog.stdout.readline().strip()):
            sys.exit("test-engine: the catalog did not start")
        # The catalog hands out the keys but not the endpoint, without which a client would go to Amazon.
        storage = f"&s3-endpoint={properties['s3.endpoint']}&s3-region={REGION}" if weed else ""
        print(f"iceberg+http://127.0.0.1:{port}?namespace=lake{storage}", flush=True)
        while not stopped.wait(0.3) and os.getppid() == int(parent) and catalog.poll() is None:
            pass


if __name__ == "__main__":
    main()

"""Open the port and become the server. Runs on any Python 3."""

from __future__ import annotations

import argparse
import os
import socket
import sys
from pathlib import Path

from . import install, options

# The exit status of a machine that cannot run the server (EX_UNAVAILABLE).
UNAVAILABLE = 69
ICEBERG = ("iceberg", "pyiceberg", "spark")


def main() -> None:
    chosen, parent = options.parse(sys.argv[1:]), os.getppid()
    # The databend package reports home when it starts, so it never gets a network.
    isolate = ["unshare", "-rn"] if chosen.engine == "databend" else []
    try:
        if isolate and not install.succeeds(*isolate, "true"):
            raise install.UnavailableError("Databend needs `unshare -rn`; use Linux with user namespaces allowed")
        python = install.environment()
        if chosen.engine == "setup":
            install.catalog()
            install.seaweedfs()
            return
        if chosen.engine == "python":
            print(python)
            return
        if chosen.engine in ICEBERG:
            _become_iceberg(python, chosen, parent)
        # A socket stays in the namespace where it was opened, so clients still reach this one.
        listener = socket.create_server(("127.0.0.1", chosen.port), backlog=128)
    except (install.UnavailableError, OSError) as error:
        print(f"test-engine: {error}", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    listener.set_inheritable(True)
    _become(*isolate, python, "-B", "-m", "test_engine.serve", listener.fileno(), parent, *sys.argv[1:])


def _become_iceberg(python: Path, chosen: argparse.Namespace, parent: int) -> None:
    if chosen.engine == "pyiceberg":
        _become(python, "-B", "-m", "test_engine.iceberg_writer")
    elif chosen.engine == "spark":
        python, runtime = install.spark()
        _become(python, "-B", "-m", "test_engine.iceberg_spark", runtime)
    else:
        storage = [install.seaweedfs()] if chosen.s3 else []
        _become(python, "-B", "-m", "test_engine.iceberg_serve", parent, chosen.port, install.catalog(), *storage)


def _become(*command: object) -> None:
    variables = {
        **os.environ,
        "PYTHONPATH": str(Path(__file__).parent.parent),
        "RUST_BACKTRACE": "0",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    os.execvpe(str(command[0]), [str(part) for part in command], variables)

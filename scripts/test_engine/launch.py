"""Open the port and become the server. Runs on any Python 3."""

from __future__ import annotations

import os
import socket
import sys
from pathlib import Path

from . import install, options

# The exit status of a machine that cannot run the server (EX_UNAVAILABLE).
UNAVAILABLE = 69


def main() -> None:
    chosen, parent = options.parse(sys.argv[1:]), os.getppid()
    # The databend package reports home when it starts, so it never gets a network.
    isolate = ["unshare", "-rn"] if chosen.engine == "databend" else []
    try:
        if isolate and not install.succeeds(*isolate, "true"):
            raise install.UnavailableError("Databend needs `unshare -rn`; use Linux with user namespaces allowed")
        python = install.environment()
        if chosen.engine == "setup":
            return
        # A socket stays in the namespace where it was opened, so clients still reach this one.
        listener = socket.create_server(("127.0.0.1", chosen.port), backlog=128)
    except (install.UnavailableError, OSError) as error:
        print(f"test-engine: {error}", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    listener.set_inheritable(True)
    command = [*isolate, str(python), "-B", "-m", "test_engine.serve", str(listener.fileno()), str(parent)]
    variables = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent), "RUST_BACKTRACE": "0"}
    os.execvpe(command[0], command + sys.argv[1:], variables)

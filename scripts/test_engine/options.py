"""The command line, which the launcher and the server both read."""

from __future__ import annotations

import argparse


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="test-engine",
        description="Start a test server on loopback, print its project URL, and run until stopped.",
    )
    parser.add_argument(
        "engine",
        choices=["databend", "starrocks", "iceberg", "pyiceberg", "spark", "python", "setup"],
        help="pyiceberg and spark are the tests' other writers; python prints its own path; setup only installs",
    )
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--mode", choices=["3.4", "4.1"], default="4.1", help="the StarRocks version to act as")
    parser.add_argument("--tags", action="store_true", help="simulate the tags of a licensed Databend")
    parser.add_argument("--password", default="", help="for every account")
    parser.add_argument("--read-only", action="store_true", help="print the URL of reader instead of steward")
    parser.add_argument("--tls", metavar="CA_FILE", help="offer TLS, and write the certificate to trust here")
    parser.add_argument("--s3", action="store_true", help="keep Iceberg's files on a local S3 server")
    parser.add_argument("--catalog", metavar="HTTP_URL", help="keep StarRocks' tables in this Iceberg REST catalog")
    chosen = parser.parse_args(arguments)
    if chosen.engine == "iceberg" and (chosen.password or chosen.tls or chosen.read_only):
        parser.error("the reference catalog has no accounts and no TLS")
    return chosen

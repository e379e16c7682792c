"""The server process: serve.py LISTENER_FD PARENT_PID OPTIONS..."""

import argparse
import contextlib
import datetime
import fcntl
import ipaddress
import os
import shutil
import signal
import socket
import ssl
import struct
import sys
import tempfile
import threading
from pathlib import Path

from . import options, wire


def raise_loopback() -> None:
    """Bring up the namespace's loopback, which Databend's embedded services use. Refuse if there is a way out."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    with socket.socket() as control:
        (flags,) = struct.unpack_from("H", fcntl.ioctl(control, 0x8913, struct.pack("16s24x", b"lo")), 16)
        if routes or flags & 1:
            sys.exit("test-engine: Databend must start in a fresh network namespace")
        fcntl.ioctl(control, 0x8914, struct.pack("16sH22x", b"lo", flags | 1))


def self_signed(ca_file: Path, folder: Path) -> ssl.SSLContext:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Lookback test engine")])
    day, pem = datetime.timedelta(days=1), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + 30 * day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    ca_file.write_bytes(certificate.public_bytes(pem))
    key_file = folder / "key.pem"
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(ca_file, key_file)
    return context


def open_engine(chosen: argparse.Namespace, folder: Path) -> wire.Engine:
    if chosen.engine == "databend":
        raise_loopback()
        from .databend_bridge import Databend

        return Databend(folder, tags=chosen.tags)
    from .starrocks import StarRocks

    return StarRocks(folder, chosen.mode, chosen.catalog)


def main() -> None:
    listener, parent = socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2])
    chosen, stopped = options.parse(sys.argv[3:]), threading.Event()
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, lambda *_: stopped.set())
    folder = Path(tempfile.mkdtemp(prefix="lookback-test-engine-"))
    try:
        tls = self_signed(Path(chosen.tls), folder) if chosen.tls else None
        os.chdir(folder)
        engine = open_engine(chosen, folder)
        with contextlib.closing(engine.connect(0, wire.ROOT)) as root:
            for statement in engine.first_accounts:
                root.execute(statement)
        threading.Thread(target=wire.Server(engine, chosen.password, tls).run, args=(listener,), daemon=True).start()
        user = "reader" if chosen.read_only else "steward"
        print(f"{chosen.engine}://{user}@127.0.0.1:{listener.getsockname()[1]}/{engine.path}", flush=True)
        while not stopped.wait(0.3) and os.getppid() == parent:
            pass
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    # The engines' own threads would hold up an ordinary exit.
    os._exit(0)


if __name__ == "__main__":
    main()

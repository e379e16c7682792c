"""The servers' Python environment, made once in the user's cache and shared by every checkout."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


class UnavailableError(Exception):
    """This machine cannot run a test server."""


def environment() -> Path:
    """Return the environment's Python, installing it if need be."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lookback-test-engine"
    home = cache / hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]
    python, ready = home / "bin" / "python", home / "ready"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (ready.exists() and python.exists()):
            print(f"test-engine: installing into {home}", file=sys.stderr)
            _run(_base_python(cache), "-m", "venv", "--clear", home)
            _run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", REQUIREMENTS)
            ready.touch()
    return python


def _base_python(cache: Path) -> Path:
    conda = cache / "python3.12"
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    candidates = [Path(folder) / name for name in ("python3.12", "python3") for folder in os.get_exec_path()]
    candidates += [*sorted(pyenv.glob("versions/3.12*/bin/python")), conda / "bin" / "python"]
    # A pyenv shim may be on the path and still not run, so each is tried.
    check = "import ensurepip, sys; sys.exit(sys.version_info[:2] != (3, 12))"
    for python in candidates:
        if os.access(python, os.X_OK) and succeeds(python, "-c", check):
            return python
    if not shutil.which("micromamba"):
        raise UnavailableError("there is no Python 3.12; install it, or micromamba to have it fetched")
    _run("micromamba", "create", "-qy", "-p", conda, "--override-channels", "-c", "conda-forge", "python=3.12", "pip")
    return conda / "bin" / "python"


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def _run(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise UnavailableError(f"{' '.join(map(str, command))} failed; see its output above")

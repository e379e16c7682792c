"""What the servers need, installed once in the user's cache and shared by every checkout."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
CATALOG = Path(__file__).with_name("catalog")
SPARK = Path(__file__).with_name("spark")
SEAWEEDFS = "seaweedfs=4.18"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


class UnavailableError(Exception):
    """This machine cannot run a test server."""


def environment() -> Path:
    """Return the environment's Python, installing it if need be."""
    return _installed(REQUIREMENTS.read_bytes(), "bin/python", lambda home: _make_venv(home, REQUIREMENTS))


def catalog() -> Path:
    """Return the folder with the jars and the launcher of Iceberg's reference catalog."""

    def make(home: Path) -> None:
        _copy_jars(CATALOG / "pom.xml", home / "lib")
        _run("javac", "-cp", home / "lib" / "*", "-d", home / "lib", CATALOG / "LoopbackCatalog.java")

    _require("java")
    recipe = (CATALOG / "pom.xml").read_bytes() + (CATALOG / "LoopbackCatalog.java").read_bytes()
    return _installed(recipe, "lib", make)


def seaweedfs() -> Path:
    """Return the program that serves S3."""
    return _installed(SEAWEEDFS.encode(), "env/bin/weed", lambda home: _conda(home / "env", SEAWEEDFS))


def spark() -> tuple[Path, Path]:
    """Return a Python that has Spark, and the folder with Iceberg's jar for it."""

    def make(home: Path) -> None:
        _make_venv(home, SPARK / "requirements.txt")
        _copy_jars(SPARK / "pom.xml", home / "jars")

    _require("java")
    recipe = (SPARK / "requirements.txt").read_bytes() + (SPARK / "pom.xml").read_bytes()
    jars = _installed(recipe, "jars", make)
    return jars.parent / "bin" / "python", jars


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lookback-test-engine"


def _installed(recipe: bytes, part: str, make: Callable[[Path], None]) -> Path:
    """Return a part of the folder that `make` fills once for each recipe."""
    home = _cache() / hashlib.sha256(recipe).hexdigest()[:12]
    _cache().mkdir(parents=True, exist_ok=True)
    with (_cache() / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ((home / "ready").exists() and (home / part).exists()):
            print(f"test-engine: installing into {home}", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            make(home)
            (home / "ready").touch()
    return home / part


def _make_venv(home: Path, requirements: Path) -> None:
    _run(_base_python(_cache()), "-m", "venv", home)
    _run(home / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements)


def _copy_jars(pom: Path, folder: Path) -> None:
    _require("mvn", "javac")
    _run("mvn", "--batch-mode", "--quiet", "--file", pom, COPY_JARS, f"-DoutputDirectory={folder}")


def _conda(prefix: Path, *packages: str) -> None:
    _require("micromamba")
    _run("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", *packages)


def _require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise UnavailableError(f"there is no {program}; install it, as docs/iceberg.md says")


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
    _conda(conda, "python=3.12", "pip")
    return conda / "bin" / "python"


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def _run(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise UnavailableError(f"{' '.join(map(str, command))} failed; see its output above")

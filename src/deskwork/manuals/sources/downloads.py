"""Sources that another program fetches: a git repository, and a Debian package."""

import os
import re
import subprocess
from pathlib import Path

from deskwork.core.errors import SetupError, UsageError

MAX_SECONDS = 1800


def is_bare_repository(path: Path) -> bool:
    return (path / "HEAD").is_file() and (path / "objects").is_dir()


def repository(address: str, inside: str, scratch: Path) -> Path:
    """A checkout of the newest commit, or of ADDRESS.git@BRANCH_OR_TAG."""
    address, branch = address.removeprefix("git+"), []
    if named := re.fullmatch(r"(.+\.git)@([\w./-]+)", address):
        address, branch = named[1], [f"--branch={named[2]}"]
    checkout = scratch / "checkout"
    # Only the files that are checked out are downloaded. A plain file server refuses --depth.
    lean = ["--single-branch", "--filter=tree:0", *(["--sparse"] if inside else [])]
    _run(["git", "clone", "--quiet", *branch, *lean, "--", address, str(checkout)])
    if inside:
        _run(["git", "sparse-checkout", "set", "--", inside], checkout)
    return checkout


def debian_package(name: str, scratch: Path) -> Path:
    """The package's files. It is not installed, so this needs no root."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9.+-]+", name):
        raise UsageError(f"{name!r} is not the name of a Debian package.")
    _run(["apt-get", "download", "--quiet", name], scratch, "Try `sudo apt-get update` first.")
    if not (package := next(scratch.glob(f"{name}_*.deb"), None)):
        raise UsageError(f"There is no Debian package named just {name}.")
    # postgresql-doc, say, only depends on the postgresql-doc-N of this system's release.
    depends = _run(["dpkg-deb", "--field", str(package), "Depends"])
    if versioned := re.match(rf"{re.escape(name)}-[0-9][0-9.]*", depends):
        return debian_package(versioned[0], scratch)
    _run(["dpkg-deb", "--extract", str(package), str(scratch / "package")])
    return scratch / "package"


def _run(command: list[str], folder: Path | None = None, advice: str = "") -> str:
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=os.environ
            | {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "LANGUAGE": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
            check=True,
        ).stdout
    except FileNotFoundError:
        raise SetupError(f"This source needs {command[0]}, which is not installed.") from None
    except subprocess.TimeoutExpired:
        raise SetupError(f"{command[0]} did not finish in {MAX_SECONDS // 60} minutes.") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.strip()
        raise SetupError(f"{command[0]} failed: {said[-500:]} {advice}".strip(), said) from None

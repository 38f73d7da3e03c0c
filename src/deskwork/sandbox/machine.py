"""Whether this machine can make a sandbox, and how to mend it when it cannot."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

from deskwork.core.errors import SetupError

ISOLATION = (
    *("--unshare-all", "--unshare-user", "--new-session", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "desk", "--clearenv"),
)

# A kernel setting, the value that forbids user namespaces, and one that allows them.
_SWITCHES = (
    ("user.max_user_namespaces", "0", "15000"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
)


def bubblewrap() -> str:
    if sys.platform != "linux":
        raise SetupError("Desktop tasks need Linux. On Windows, run them in WSL2.")
    if not (program := shutil.which("bwrap")):
        raise SetupError("bubblewrap is missing. Run: sudo apt-get install bubblewrap")
    return program


@functools.cache
def check_machine() -> None:
    """Start the smallest sandbox that needs what a real one needs."""
    mounts = ["--ro-bind", "/", "/", "--proc", "/proc", "--size", "4096", "--tmpfs", "/tmp"]
    trial = subprocess.run(
        [bubblewrap(), *ISOLATION, *mounts, "/bin/true"], capture_output=True, text=True, timeout=60
    )
    if trial.returncode:
        said = trial.stderr.strip()
        raise SetupError(f"A sandbox cannot start here ({said}). {remedy(said)}")


def remedy(said: str, settings: Path = Path("/proc/sys")) -> str:
    if "Unknown option" in said:
        return "Deskwork needs bubblewrap 0.8 or newer, as in Debian 12 and Ubuntu 24.04."
    for name, forbids, allows in _SWITCHES:
        setting = settings / name.replace(".", "/")
        if setting.exists() and setting.read_text().strip() == forbids:
            by = "AppArmor restricts" if "apparmor" in name else "The kernel forbids"
            return (
                f"{by} user namespaces. Run: sudo sysctl -w {name}={allows} "
                "(and put that setting in /etc/sysctl.d/60-deskwork.conf to keep it)."
            )
    return (
        "Something forbids user namespaces or mounting /proc. In Docker, start the container with "
        "--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
        "--security-opt systempaths=unconfined."
    )

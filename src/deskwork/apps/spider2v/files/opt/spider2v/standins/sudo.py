"""`sudo`. There is no root: a command runs as the user, and a database takes it for its owner."""

import getpass
import os
import shlex
from pathlib import Path

from programs import RUNTIME, CannotError, FailedError

PASSWORD = "password"
REMEMBERED = RUNTIME / "sudo-was-given-the-password"
NEED_ROOT = {
    *("apt", "apt-get", "dpkg", "snap", "mount", "umount", "date", "hwclock", "chown"),
    *("adduser", "deluser", "useradd", "userdel", "usermod", "gpasswd", "groupadd", "groupdel"),
}


def main(arguments: list[str]) -> None:
    user, from_stdin = "root", False
    while arguments and arguments[0].startswith("-"):
        option = arguments.pop(0)
        if option == "-u" and arguments:
            user = arguments.pop(0)
        elif option == "-S":
            from_stdin = True
        elif option not in ("-E", "-H", "-i", "--"):
            raise CannotError(f"{option} is not supported here")
    _authenticate(from_stdin)
    command = arguments or ["bash"]
    program = Path(command[0]).name
    if program in NEED_ROOT or user not in ("root", "postgres", "user"):
        raise CannotError(f"`{shlex.join(command)}` needs a real root, and this desktop has none")
    if user == "postgres":
        os.environ["PGUSER"] = user
    elif user == "root" and program.startswith("mysql"):
        command.insert(1, "--user=root")
    try:
        os.execvp(command[0], command)
    except OSError:
        raise FailedError(f"sudo: {command[0]}: command not found") from None


def _authenticate(from_stdin: bool) -> None:
    """Once it has the password it reads no more, so that scripts can pipe a command's input."""
    if REMEMBERED.exists():
        return
    if (_first_line() if from_stdin else getpass.getpass("[sudo] password for user: ")) != PASSWORD:
        raise FailedError("sudo: incorrect password")
    REMEMBERED.touch()


def _first_line() -> str:
    line = b""
    while (byte := os.read(0, 1)) not in (b"", b"\n"):  # The rest is the command's.
        line += byte
    return line.decode(errors="replace")

"""Stands in on the desktop for the client that its first argument names. See clients.py."""

import json
import os
import signal
import socket
import sys
from pathlib import Path

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    stand_in, *arguments = sys.argv[1:]
    name = Path(stand_in).name
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(f"\0client-{name}")
        socket.send_fds(line, [b"."], [0, 1, 2])
        line.sendall(json.dumps([str(Path.cwd()), *arguments]).encode() + b"\n")
        status = line.recv(100)
    if status:
        sys.exit(int(status) if int(status) >= 0 else 128 - int(status))
    # Any other subcommand runs here, where the application's files are read-only.
    path = [folder for folder in os.get_exec_path() if Path(folder) != Path(stand_in).parent]
    os.execvpe(name, [name, *arguments], os.environ | {"PATH": os.pathsep.join(path)})

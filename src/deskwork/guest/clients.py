"""Running an application's command-line client beside its server, for callers on the desktop.

Clients such as Airflow's write straight to the database, which the desktop may only read. So
`client.py` stands in front of them there, and hands its arguments and its terminal over.
"""

import json
import os
import select
import signal
import socket
import threading
from contextlib import suppress

from . import processes

MAX_REQUEST_BYTES = 1 << 20


def serve(name: str, subcommands: list[str]) -> None:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"\0client-{name}")
    listener.listen()

    def accept() -> None:
        while True:
            with suppress(OSError, RuntimeError):  # Out of descriptors or of threads, for now.
                call = (listener.accept()[0], name, subcommands)
                threading.Thread(target=_answer, args=call, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def _answer(line: socket.socket, name: str, subcommands: list[str]) -> None:
    with line, suppress(OSError, ValueError, TypeError):
        streams = processes.receive_descriptors(line)
        try:
            cwd, *arguments = json.loads(line.makefile("rb").readline(MAX_REQUEST_BYTES))
            if not arguments or arguments[0] not in subcommands:
                return
            log = processes.Tail(1)
            command = ["sh", "-c", 'exec "$@" <&3 >&4 2>&5', "sh", name, *arguments]
            process = processes.Process(command, cwd, "", log, log, streams)
        finally:
            for descriptor in streams:
                os.close(descriptor)
        while not process.ended.wait(0.1):
            if select.select([line], [], [], 0)[0]:  # The caller has gone, as on Ctrl-C.
                os.killpg(process.pid, signal.SIGINT)
                return
        line.sendall(str(process.status).encode())

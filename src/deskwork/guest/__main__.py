"""Answer the host's calls until it hangs up. The kernel then ends every process in the sandbox."""

import ctypes
import importlib
import json
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

from . import RefusedError, processes

PR_SET_DUMPABLE = 4


def answer(line: socket.socket, passed: list[int]) -> None:
    """Serve one call: a line of JSON that names `module.function` and its arguments."""
    with line, line.makefile("rb") as reader:
        try:
            request = json.loads(reader.readline())
            module, function = request["call"].split(".")
            arguments = request["arguments"] | ({"passed": passed} if passed else {})
            called = getattr(importlib.import_module(f".{module}", __package__), function)
            reply = {"result": called(*request["values"], **arguments)}
        except RefusedError as error:
            reply = {"refused": str(error)}
        except Exception:
            reply = {"crashed": traceback.format_exc()}
        finally:
            for descriptor in passed:
                os.close(descriptor)
        with suppress(OSError):  # The host may have stopped waiting.
            line.sendall(json.dumps(reply).encode())


def main() -> None:
    # If the machine runs out of memory, the kernel should end a sandbox's program, not the harness.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")
    # Process 1 gets only the signals that it handles, and an undumpable process cannot be traced,
    # so nothing that the agent runs can stop this program or read its calls.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    threading.Thread(target=processes.reap, daemon=True).start()

    control = socket.socket(fileno=int(sys.argv[1]))
    control.set_inheritable(False)
    while descriptors := processes.receive_descriptors(control):
        line = socket.socket(fileno=descriptors[0])
        threading.Thread(target=answer, args=(line, descriptors[1:]), daemon=True).start()


if __name__ == "__main__":
    main()
    os._exit(0)  # Without waiting for calls that are still under way.

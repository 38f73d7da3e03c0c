"""The program that runs inside the sandbox, as its first process.

These files are copied in on their own, so they import nothing else from Deskwork. Files, HTTP,
X11 and D-Bus are all spoken here, which leaves the host only JSON to read.
"""


class RefusedError(Exception):
    """A call that cannot be done, for a reason that the caller should pass on."""

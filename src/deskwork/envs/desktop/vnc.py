"""A live line to a desktop's screen. It opens no port, inside the sandbox or out."""

import socket
from pathlib import Path

from deskwork.envs.desktop.session import Session
from deskwork.provision.catalog import App, all_apps

VNC = "vnc"

# It serves one client on its standard input, and ends with it. Without the variable it would
# leave the clipboard alone for 45 s, in case a login screen were running.
_SERVER = (
    "X11VNC_AVOID_WINDOWS=never exec x11vnc -inetd -display :0 -quiet -norc -nopw -noremote "
    '-nocmds -nolookup -noipv6 -nowf -noscr -repeat -xkb -noprimary "$@" <&3 >&3'
)
_HANDS_OFF = ("-viewonly", "-nosel")


def live_view() -> App:
    return all_apps()[VNC]


def client_folder() -> Path:
    """Where noVNC's modules are."""
    return live_view().system["novnc"].parents[1]


def open_line(session: Session, *, control: bool) -> socket.socket:
    """A socket that speaks VNC. Without `control`, the server ignores the mouse and keyboard."""
    near, far = socket.socketpair()
    with far:
        command = ["sh", "-c", _SERVER, VNC, *(() if control else _HANDS_OFF)]
        try:
            session.start(VNC, command, passed=[far.fileno()])
        except BaseException:
            near.close()
            raise
    return near

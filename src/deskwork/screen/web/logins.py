"""Passwords for basic authentication, which are given to the browser only when it asks.

They are taken out of addresses and of the browser's environment, so no page or text shows them.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from deskwork.screen.web.cdp import Json

_LOGIN = re.compile(r"^(https?://)([^/\\?#]*)@", re.IGNORECASE)
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")
_PORTS = {"http": 80, "https": 443}

# Who asks ("Server" or "Proxy"), with its scheme, host and port.
_Asker = tuple[str, str, str, int | None]


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url)


def proxies_in(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that name a proxy with a login, each as a whole address."""
    addresses = {
        name: value if "://" in value else f"http://{value}"
        for name, value in environment.items()
        if name.lower() in _PROXY_VARIABLES
    }
    return {name: address for name, address in addresses.items() if _LOGIN.match(address)}


class Logins:
    def __init__(self) -> None:
        self._known: dict[_Asker, tuple[str, str]] = {}
        self._answered: set[tuple[str, _Asker]] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def take_from(self, url: str, source: str = "Server") -> bool:
        """Keep the login in an address, for that origin alone. Returns whether it has one."""
        if not (found := _LOGIN.match(url)):
            return False
        user, _, password = found[2].partition(":")
        with suppress(ValueError):  # The browser will refuse such an address too.
            self._known[_asker(source, without_login(url))] = (unquote(user), unquote(password))
        return True

    def answer(self, event: Json) -> Json:
        """The reply to `Fetch.authRequired`. A login that was refused is not offered again."""
        challenge = event["authChallenge"]
        asker = _asker(challenge.get("source", "Server"), challenge["origin"])
        if asker not in self._known or (event["requestId"], asker) in self._answered:
            return {"response": "Default"}
        self._answered.add((event["requestId"], asker))
        user, password = self._known[asker]
        return {"response": "ProvideCredentials", "username": user, "password": password}


def _asker(source: str, url: str) -> _Asker:
    parts = urlsplit(url)
    return source, parts.scheme, parts.hostname or "", parts.port or _PORTS.get(parts.scheme)

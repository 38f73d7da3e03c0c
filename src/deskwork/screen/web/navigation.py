"""Going to an address, and through a tab's history."""

import re

from deskwork.core.errors import ActionError
from deskwork.screen.web.logins import without_login
from deskwork.screen.web.tab import Tab
from deskwork.screen.web.tabs import Tabs

MAX_URL_SHOWN = 300

_LOCAL_HOST = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)", re.IGNORECASE)
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*):(?!\d+([/?#]|$))", re.IGNORECASE)
_SCHEMES = ("http", "https", "file", "about", "data", "chrome")
# A page that takes longer to answer a trivial question is given up for stuck.
_PULSE_SECONDS = 2.0
_PROXY_LOGIN = "A proxy's login goes in http_proxy or https_proxy, as USER:PASSWORD@HOST:PORT."
# By the start of the browser's name for the error.
_REMEDIES = {
    "ERR_CERT_": "If the user trusts this site, the option trust_certificate "
    "(--trust-certificate) takes its certificate's PEM file.",
    "ERR_INVALID_AUTH_CREDENTIALS": "The login is missing or wrong. A site's goes in its address, "
    f"as https://USER:PASSWORD@HOST. {_PROXY_LOGIN}",
    "ERR_PROXY_AUTH": _PROXY_LOGIN,
    "ERR_TUNNEL_CONNECTION_FAILED": _PROXY_LOGIN,
}


def full_address(url: str) -> str:
    """Complete an address as the address bar would, but refuse scripts and other programs."""
    url = re.sub(r"[\t\r\n]", "", url).strip()
    if not url:
        raise ActionError("The address is empty.")
    if not (scheme := _SCHEME.match(url)):
        if url.startswith(("/", ".")):
            raise ActionError(f"{url[:200]!r} is not a whole address. Begin it with https://.")
        return f"{'http' if _LOCAL_HOST.match(url) else 'https'}://{url}"
    if scheme[1].lower() not in _SCHEMES:
        raise ActionError(f"{scheme[1][:30]}: addresses cannot be opened.")
    return url


def go_to(tabs: Tabs, url: str) -> str:
    """Returns the address as it may be shown."""
    tab = tabs.current
    _clear_the_way(tab)
    if not _has_pulse(tab):
        tab = tabs.replace(tab)
    # A page whose address holds a login may not fetch from its own site.
    tabs.keep_login(url)
    url = without_login(url)
    result = tab.call("Page.navigate", url=url)
    if result.get("errorText") and not result.get("isDownload"):
        raise failure(url, result["errorText"])
    return url[:MAX_URL_SHOWN]


def failure(url: str, reason: str) -> ActionError:
    reason = reason.removeprefix("net::") or "it failed"
    remedy = next((f" {text}" for start, text in _REMEDIES.items() if reason.startswith(start)), "")
    return ActionError(f"Could not open {without_login(url)[:200]}: {reason}.{remedy}")


def go_through_history(tab: Tab, step: int) -> None:
    _clear_the_way(tab)
    history = tab.call("Page.getNavigationHistory")
    index = history["currentIndex"] + step
    if not 0 <= index < len(history["entries"]):
        raise ActionError(f"There is no page to go {'back' if step < 0 else 'forward'} to.")
    tab.call("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])


def _clear_the_way(tab: Tab) -> None:
    tab.answer_dialog(accept=False)
    if tab.loading:
        tab.stop_loading()


def _has_pulse(tab: Tab) -> bool:
    if tab.crashed:
        return False
    pulse = tab.session.send("Runtime.evaluate", expression="0")
    seconds = min(_PULSE_SECONDS, tab.deadline.left / 3)
    tab.session.connection.until(lambda: pulse.done() or tab.dialog or tab.crashed, seconds)
    return pulse.done() and not tab.crashed

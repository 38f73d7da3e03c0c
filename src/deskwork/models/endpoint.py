"""From the user's options and environment to one model at one address."""

import math
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError, unknown_name

LOCAL = "local"
TIMEOUT_VARIABLE = "DESKWORK_MODEL_TIMEOUT"
DEFAULT_TIMEOUT = 120


@dataclass(frozen=True)
class Provider:
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    # Whose price list applies. None where nobody charges, and so no key is needed either.
    vendor: str | None


_OPENAI = Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "openai")
PROVIDERS = {
    "openai": _OPENAI,
    "openai-responses": _OPENAI,
    "anthropic": Provider(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), "anthropic"
    ),
    "google": Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "google",
    ),
    "ollama": Provider("http://127.0.0.1:11434/v1", "OLLAMA_BASE_URL", ("OLLAMA_API_KEY",), None),
}


@dataclass(frozen=True)
class Endpoint:
    """A model behind an HTTP server."""

    provider: str
    name: str
    url: str
    # Seconds that one request may take.
    timeout: float
    # The variable that holds the key, or that would if it were set.
    key_variable: str
    key: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    def without_key(self, text: str) -> str:
        """Servers like to quote the key that they turned down."""
        if not self.key:
            return text
        # A stand-in for a key, such as "x", must not be found inside ordinary words.
        edge = r"\b" if len(self.key) < 8 and self.key.isalnum() else ""
        return re.sub(edge + re.escape(self.key) + edge, f"${self.key_variable}", text)


def split_model(options: AgentOptions) -> tuple[str, str]:
    """The provider, and the model's own name."""
    given = (options.model or "").strip()
    known = [*PROVIDERS, LOCAL]
    form = f"Give --model PROVIDER:NAME, where PROVIDER is one of {', '.join(known)}"
    if not given:
        raise UsageError(f"This agent needs a model. {form}.")
    provider, colon, name = given.partition(":")
    if not colon and options.base_url:
        return "openai", given
    if not colon:
        raise UsageError(f"The model {given!r} names no provider. {form}, or add --base-url.")
    if provider not in known:
        hint = f" If the colon is part of the model's name, write openai:{given}."
        raise UsageError(unknown_name("provider", provider, known) + hint * bool(options.base_url))
    if not name:
        raise UsageError(f"The model's name is missing after {given!r}.")
    return provider, name


def find_endpoint(options: AgentOptions) -> Endpoint:
    provider_name, name = split_model(options)
    provider = PROVIDERS[provider_name]
    url = provider.url
    if options.base_url:
        url = _api_root(provider_name, options.base_url, "--base-url")
    elif from_environment := os.environ.get(provider.url_variable):
        url = _api_root(provider_name, from_environment, provider.url_variable)
    variable, key = _find_key(provider)
    if not key and provider.vendor and urlsplit(url).hostname == urlsplit(provider.url).hostname:
        raise UsageError(
            f"{provider_name}:{name} needs a key. Set {' or '.join(provider.key_variables)}, "
            "or give --base-url for a server of your own."
        )
    return Endpoint(provider_name, name, url, request_timeout(), variable, key)


def _api_root(provider: str, given: str, source: str) -> str:
    """The address in the form that the provider's SDK wants, however much of it was pasted."""
    url = given.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    # The address is never quoted here, since a wrong one may hold a key.
    if not usable or " " in url or not url.isprintable():
        raise UsageError(f"{source} should be an address such as http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            f"{source} cannot hold a password, a query or a fragment. "
            f"A key goes in {PROVIDERS[provider].key_variables[0]}."
        )
    if provider == "anthropic":
        return url.removesuffix("/v1/messages").removesuffix("/v1")
    if provider == "google":
        return url.removesuffix("/v1beta")
    if provider == "ollama" and not parts.path:
        return f"{url}/v1"
    return url.removesuffix("/chat/completions").removesuffix("/responses")


def _find_key(provider: Provider) -> tuple[str, str | None]:
    for variable in provider.key_variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds characters that no key has. Copy it again.")
            return variable, key
    return provider.key_variables[0], None


def request_timeout() -> float:
    try:
        seconds = float(os.environ.get(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise UsageError(f"{TIMEOUT_VARIABLE} should be a number of seconds above zero.")
    return seconds

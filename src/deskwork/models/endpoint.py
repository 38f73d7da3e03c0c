"""From the user's options and environment to one model at one address."""

import json
import math
import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, urlsplit

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError, unknown_name
from deskwork.models.names import makers_name

LOCAL = "local"
TIMEOUT_VARIABLE = "DESKWORK_MODEL_TIMEOUT"
DEFAULT_TIMEOUT = 120
# For a model that has been asked to think hard.
THINKING_TIMEOUT = 600


@dataclass(frozen=True)
class Provider:
    # Empty where it depends on the user's account.
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    # Whose price list applies. None where nobody charges, and so no key is needed either.
    vendor: str | None
    # What it speaks: chat, responses, messages, gemini or converse.
    api: str = "chat"


_OPENAI = Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "openai")
PROVIDERS = {
    "openai": _OPENAI,
    "openai-responses": replace(_OPENAI, api="responses"),
    "anthropic": Provider(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY",),
        "anthropic",
        "messages",
    ),
    "google": Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "google",
        "gemini",
    ),
    "azure": Provider("", "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",), "azure"),
    "bedrock": Provider(
        "", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ("AWS_BEARER_TOKEN_BEDROCK",), "aws", "converse"
    ),
    "vertex": Provider("", "GOOGLE_VERTEX_BASE_URL", ("VERTEX_ACCESS_TOKEN",), "google", "gemini"),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", ("OPENROUTER_API_KEY",), "openrouter"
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
    api: str = "chat"
    makers_name: str = ""
    # As JSON.
    extra_body: str = "{}"
    # What the clouds need besides.
    region: str = ""
    project: str = ""
    api_version: str = ""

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


def model_family(options: AgentOptions) -> str:
    """The name by which the model's limits, tools and price are looked up."""
    return makers_name(options.base_model or split_model(options)[1])


def find_endpoint(options: AgentOptions) -> Endpoint:
    provider_name, name = split_model(options)
    provider, family = PROVIDERS[provider_name], model_family(options)
    source = "--base-url" if options.base_url else provider.url_variable
    given = options.base_url or os.environ.get(provider.url_variable, "")
    url = _api_root(provider_name, given, source) if given else provider.url
    variable, key = _find_key(provider)
    is_vendors = provider.url and urlsplit(url).hostname == urlsplit(provider.url).hostname
    if not key and provider.vendor and is_vendors:
        raise UsageError(
            f"{provider_name}:{name} needs a key. Set {' or '.join(provider.key_variables)}, "
            "or give --base-url for a server of your own."
        )
    thinks_hard = options.effort in ("high", "xhigh", "max")
    timeout = request_timeout(THINKING_TIMEOUT if thinks_hard else DEFAULT_TIMEOUT)
    body = json.dumps(options.extra_body)
    endpoint = Endpoint(
        provider_name, name, url, timeout, variable, key, provider.api, family, body
    )
    return endpoint if provider.url else _in_cloud(endpoint, given)


def _in_cloud(endpoint: Endpoint, given_url: str) -> Endpoint:
    if endpoint.provider == "azure":
        if not endpoint.url:
            raise UsageError(f"{endpoint} needs AZURE_OPENAI_ENDPOINT or --base-url.")
        pasted = parse_qs(urlsplit(given_url.strip()).query).get("api-version")
        version = pasted[0] if pasted else os.environ.get("OPENAI_API_VERSION", "")
        return replace(endpoint, api_version=version)
    if endpoint.provider == "bedrock":
        region = _setting(endpoint, "AWS_REGION", os.environ.get("AWS_DEFAULT_REGION"))
        url = endpoint.url or f"https://bedrock-runtime.{region}.amazonaws.com"
        return replace(endpoint, url=url, region=region)
    region = _setting(endpoint, "GOOGLE_CLOUD_LOCATION", "global")
    joint = f"aiplatform.{region}.rep"
    host = {"global": "aiplatform", "us": joint, "eu": joint}.get(region, f"{region}-aiplatform")
    return replace(
        endpoint,
        url=endpoint.url or f"https://{host}.googleapis.com",
        api="messages" if endpoint.makers_name.startswith("claude") else "gemini",
        region=region,
        project=_setting(endpoint, "GOOGLE_CLOUD_PROJECT", None),
    )


def _setting(endpoint: Endpoint, variable: str, default: str | None) -> str:
    value = os.environ.get(variable, "").strip() or default or ""
    if not re.fullmatch(r"[\w.:-]+", value):
        raise UsageError(f"{endpoint} needs a name in {variable}.")
    return value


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
    is_version = provider == "azure" and [*parse_qs(parts.query)] == ["api-version"]
    if "@" in parts.netloc or (parts.query and not is_version) or parts.fragment:
        raise UsageError(
            f"{source} cannot hold a password, a query or a fragment. "
            f"A key goes in {PROVIDERS[provider].key_variables[0]}."
        )
    if provider == "anthropic":
        return url.removesuffix("/v1/messages").removesuffix("/v1")
    if provider == "azure":
        return url.partition("?")[0].partition("/openai/")[0].rstrip("/").removesuffix("/openai")
    if provider == "vertex":
        return url.removesuffix("/v1").removesuffix("/v1beta1")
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


def request_timeout(default: float = DEFAULT_TIMEOUT) -> float:
    try:
        seconds = float(os.environ.get(TIMEOUT_VARIABLE) or default)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise UsageError(f"{TIMEOUT_VARIABLE} should be a number of seconds above zero.")
    return seconds

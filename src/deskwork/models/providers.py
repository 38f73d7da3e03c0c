"""Each provider's pydantic-ai model. An SDK is imported only when it is needed."""

import json
import logging
import os
from typing import TYPE_CHECKING, Any

import httpx2
from pydantic_ai.models import Model

from deskwork.core.errors import ModelRefusedError
from deskwork.models.endpoint import PROVIDERS, Endpoint

if TYPE_CHECKING:
    from google.auth.credentials import Credentials
    from pydantic_ai.providers import Provider

# The SDKs insist on a key, and would look for one elsewhere. This one never leaves the process.
NO_KEY = "deskwork-has-no-key"
# pydantic-ai would take these tags out of text that is to be typed, and would pass thinking that
# is never closed off as an answer. `split_thinking` does its work, so it gets tags that never come.
_NO_THINKING_TAGS = ("<deskwork-no-tag>", "</deskwork-no-tag>")


def build(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    builder = {"messages": _anthropic, "gemini": _google, "converse": _converse}
    return builder.get(endpoint.api, _openai)(endpoint, http)


def _profile(provider: "Provider[Any]", endpoint: Endpoint) -> Any:
    """What pydantic-ai knows of the model. OpenRouter and Bedrock know it by their own names."""
    by_own_name = endpoint.provider == "openrouter" or endpoint.api == "converse"
    known = provider.model_profile(endpoint.name if by_own_name else endpoint.makers_name)
    return {**(known or {}), "thinking_tags": _NO_THINKING_TAGS}


def _openai(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncAzureOpenAI, AsyncOpenAI
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    from deskwork.models.lenient_chat import LenientChatModel
    from deskwork.models.responses import ResponsesModel

    key = endpoint.key or NO_KEY
    usual: dict[str, Any] = {"api_key": key, "http_client": http, "max_retries": 0}
    sdk: Any
    is_responses = endpoint.api == "responses"
    if (version := endpoint.api_version) and not is_responses:
        sdk = AsyncAzureOpenAI(azure_endpoint=endpoint.url, api_version=version, **usual)
    elif endpoint.provider == "azure":
        url = f"{endpoint.url}/openai/v1"
        sdk = AsyncOpenAI(base_url=url, default_headers={"api-key": key}, **usual)
    else:
        sdk = AsyncOpenAI(base_url=endpoint.url, **usual)
    kinds: dict[str, Any] = {
        # pydantic-ai offers the computer tool only through OpenAI's own provider.
        "azure": OpenAIProvider if is_responses else AzureProvider,
        "ollama": OllamaProvider,
        "openrouter": OpenRouterProvider,
    }
    provider = kinds.get(endpoint.provider, OpenAIProvider)(openai_client=sdk)
    model: Any = OpenRouterModel if endpoint.provider == "openrouter" else LenientChatModel
    model = ResponsesModel if is_responses else model
    built: Model = model(endpoint.name, provider=provider, profile=_profile(provider, endpoint))
    return built


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic, AsyncAnthropicBedrock, AsyncAnthropicVertex
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    usual: dict[str, Any] = {"base_url": endpoint.url, "http_client": http, "max_retries": 0}
    sdk: Any
    if endpoint.provider == "bedrock":
        _check_aws_credentials(endpoint)
        sdk = AsyncAnthropicBedrock(aws_region=endpoint.region, api_key=endpoint.key, **usual)
    elif endpoint.provider == "vertex":
        usual["base_url"] += "/v1"
        sdk = AsyncAnthropicVertex(
            region=endpoint.region,
            project_id=endpoint.project,
            credentials=_google_credentials(endpoint),
            **usual,
        )
    else:
        # The SDK sends the key as a bearer token. A gateway may read only the older header.
        key = endpoint.key or NO_KEY
        older = {} if endpoint.url == PROVIDERS["anthropic"].url else {"x-api-key": key}
        sdk = AsyncAnthropic(api_key=key, default_headers=older, **usual)
    provider = AnthropicProvider(anthropic_client=sdk)
    return AnthropicModel(endpoint.name, provider=provider, profile=_profile(provider, endpoint))


def _google(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from google.genai import Client
    from google.genai.types import HttpOptions, HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider
    from pydantic_ai.providers.google_cloud import GoogleCloudProvider

    logging.getLogger("google_genai.models").addFilter(_is_not_about_calling_functions)
    how = HttpOptions(
        base_url=endpoint.url,
        httpx_async_client=http,
        retry_options=HttpRetryOptions(attempts=1),
        extra_body=json.loads(endpoint.extra_body) or None,
    )
    provider: Provider[Client]
    if endpoint.provider == "vertex":
        account: dict[str, Any] = {"project": endpoint.project, "location": endpoint.region}
        account["credentials"] = _google_credentials(endpoint)
        provider = GoogleCloudProvider(client=Client(vertexai=True, http_options=how, **account))
    else:
        how.api_version = os.environ.get("GOOGLE_GENAI_API_VERSION", "v1beta")
        sdk = Client(vertexai=False, api_key=endpoint.key or NO_KEY, http_options=how)
        provider = GoogleProvider(client=sdk)
    return GoogleModel(endpoint.name, provider=provider, profile=_profile(provider, endpoint))


def _is_not_about_calling_functions(record: logging.LogRecord) -> bool:
    """At each request with tools, the SDK warns that it will not call them itself."""
    return "(AFC)" not in str(record.msg)


def _google_credentials(endpoint: Endpoint) -> "Credentials":
    import google.auth
    from google.auth.exceptions import GoogleAuthError
    from google.oauth2.credentials import Credentials

    if endpoint.key:
        return Credentials(endpoint.key)  # type: ignore[no-untyped-call]
    try:
        return google.auth.default(["https://www.googleapis.com/auth/cloud-platform"])[0]
    except GoogleAuthError as error:
        raise ModelRefusedError(
            f"{endpoint} needs Google's credentials ({error}). Run `gcloud auth "
            f"application-default login`, or set {endpoint.key_variable}."
        ) from None


def _converse(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    import boto3
    from botocore.config import Config
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    _check_aws_credentials(endpoint)
    # boto3 finds an API key in the environment by itself.
    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=http.timeout.connect,
        read_timeout=endpoint.timeout,
        max_pool_connections=100,
    )
    sdk = boto3.Session(region_name=endpoint.region).client(
        "bedrock-runtime", endpoint_url=endpoint.url, config=config
    )
    return BedrockConverseModel(endpoint.name, provider=BedrockProvider(bedrock_client=sdk))


def _check_aws_credentials(endpoint: Endpoint) -> None:
    import boto3
    from botocore.exceptions import BotoCoreError

    try:
        if endpoint.key or boto3.Session().get_credentials():
            return
        why = "none were found"
    except BotoCoreError as error:
        why = str(error)
    raise ModelRefusedError(
        f"{endpoint} needs AWS credentials ({why}). Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
        f"AWS_SECRET_ACCESS_KEY, or {endpoint.key_variable}."
    )

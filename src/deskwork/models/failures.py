"""What a failed request means: try again, spoil this episode, or stop the whole run."""

import re
from dataclasses import dataclass
from typing import Literal

from google.auth.exceptions import GoogleAuthError
from pydantic_ai import exceptions as errors

from deskwork.models.endpoint import TIMEOUT_VARIABLE, Endpoint

# No provider has an error code for this, so it is known by the ways in which servers word it.
_BLIND = re.compile(
    r"(not|n't) support\w*\W+(\w+\W+){0,2}(images\b|image.(url|input|content)|vision|multi.?modal)"
    r"|(image(s|.url| inputs?| content)|vision)\b[^.]{0,40}(not (supported|enabled)|only supported)"
    r"|not a multi.?modal model|(support|required for) image input|unknown variant .image_url",
    re.IGNORECASE,
)
_TOO_MANY_PICTURES = re.compile(r"at most \d+ image", re.IGNORECASE)
_TOO_LONG = re.compile(r"longer than the maximum model length|exceeds the available context size")
_WRONG_PLACE = re.compile(r"location is not supported|territory not supported", re.IGNORECASE)
_WITHHELD_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")


@dataclass(frozen=True)
class Failure:
    kind: Literal[
        "passing",  # It may mend by itself.
        "busy",  # It will mend when a rate limit's window has passed, or the load.
        "garbled",  # The answer was not a model's reply.
        "absent",  # Nothing listens at the address.
        "final",  # This request cannot succeed.
        "too_long",  # A shorter one could.
        "hopeless",  # No request can.
        "withheld",  # The provider's filter turned the prompt down.
    ]
    cause: str
    remedy: str = ""
    # Seconds that the provider asked us to wait.
    retry_after: float | None = None

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}".strip()


def diagnose(error: Exception, endpoint: Endpoint) -> Failure:
    if isinstance(error, TimeoutError):
        return Failure(
            "passing",
            f"{endpoint} did not answer within {endpoint.timeout:g} s",
            f"For a slow model, raise {TIMEOUT_VARIABLE}.",
        )
    said = _quote(error, endpoint)
    if isinstance(error, errors.ModelHTTPError | errors.ModelRequestRejectedError):
        return _turned_down(error, said, endpoint)
    if isinstance(error, GoogleAuthError):
        kind: Literal["passing", "hopeless"] = "passing" if error.retryable else "hopeless"
        return Failure(kind, f"Google turned down the credentials for {endpoint} ({said})")
    if isinstance(error, errors.ModelConnectionError):
        if error.phase != "connect":
            return Failure("passing", f"The connection to {endpoint} broke ({said})")
        start = "Start it with `ollama serve`" if endpoint.provider == "ollama" else "Start it"
        return Failure(
            "absent",
            f"Cannot connect to the server of {endpoint} at {endpoint.url} ({said})",
            f"{start} if it is yours, or check --base-url and the network.",
        )
    return Failure(
        "garbled",
        f"{endpoint} sent something that is not a model's reply ({said})",
        f"Check that {endpoint.url} is the address of the API, and not of a web page.",
    )


def _turned_down(error: errors.ModelAPIError, said: str, endpoint: Endpoint) -> Failure:
    if _BLIND.search(said) or getattr(error, "feature", None) == "image_input":
        return Failure(
            "hopeless",
            f"{endpoint} cannot see pictures ({said})",
            "Choose a model with vision, or use --agent direct --observation a11y.",
        )
    if error.provider_error_code in _WITHHELD_CODES:
        return Failure("withheld", said)
    if _TOO_MANY_PICTURES.search(said):
        remedy = "Raise vLLM's --limit-mm-per-prompt, or send one picture with --history 0."
        return Failure("hopeless", f"{endpoint} takes too few pictures ({said})", remedy)
    if _WRONG_PLACE.search(said):
        remedy = "Choose another provider or region."
        return Failure("hopeless", f"{endpoint} is not offered where you are ({said})", remedy)
    if isinstance(error, errors.ModelContextWindowExceededError) or _TOO_LONG.search(said):
        remedy = "Lower --history or --image-edge."
        return Failure("too_long", f"The prompt is too long for {endpoint} ({said})", remedy)
    status = getattr(error, "status_code", 400)
    match error:
        case errors.ModelAuthenticationError() if endpoint.key:
            remedy = f"Check {endpoint.key_variable}, and that its key may use this model."
            return Failure("hopeless", f"{endpoint} turned down the API key ({said})", remedy)
        case errors.ModelAuthenticationError() if endpoint.region:
            remedy = "Check that the account may use this model in this region."
            return Failure("hopeless", f"{endpoint} turned down the credentials ({said})", remedy)
        case errors.ModelAuthenticationError():
            remedy = f"Set {endpoint.key_variable}."
            return Failure("hopeless", f"{endpoint} wants an API key ({said})", remedy)
        case errors.ModelQuotaExceededError():
            remedy = "Add credit or raise the quota with the provider, or choose another model."
            return Failure("hopeless", f"The quota for {endpoint} is used up ({said})", remedy)
        case errors.ModelNotFoundError():
            cause = f"The model {endpoint} was not found at {endpoint.url} ({said})"
            return Failure("hopeless", cause, _how_to_find(endpoint))
        case errors.ModelRateLimitError():
            cause = f"{endpoint} hit a rate limit ({said})"
            return Failure("busy", cause, "Try fewer --jobs.", error.retry_after)
    if status in (405, 501):
        cause = f"{endpoint.url} does not serve this API ({said})"
        return Failure("hopeless", cause, "Check --base-url.")
    if status >= 500 or status in (408, 409):
        cause = f"{endpoint} had a server error ({said})"
        return Failure("busy" if status in (503, 529) else "passing", cause, "", error.retry_after)
    return Failure("final", f"{endpoint} rejected the request ({said})")


def _how_to_find(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama":
        return f"Fetch it with `ollama pull {endpoint.name}`."
    if endpoint.provider.startswith("openai") and not endpoint.url.endswith("/v1"):
        return "Check the name in --model, and --base-url, which usually ends in /v1."
    return "Check the name in --model."


def _quote(error: Exception, endpoint: Endpoint) -> str:
    """The server's own words on one short line, which is safe to print."""
    words: object = error
    if isinstance(error, errors.ModelHTTPError):
        words = error.body
        for key in ("error", "message", "detail"):
            words = words.get(key, words) if isinstance(words, dict) else words
        words = f"HTTP {error.status_code}: {words}" if words else f"HTTP {error.status_code}"
    text = endpoint.without_key(str(words) or type(error).__name__)
    printable = "".join(letter if letter.isprintable() else " " for letter in text[:2000])
    return " ".join(printable.split())[:300].rstrip(".")

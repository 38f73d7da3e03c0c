"""What a failed request means: try again, spoil this episode, or stop the whole run."""

import contextlib
import math
import re
from dataclasses import dataclass
from typing import Literal

from pydantic_ai import exceptions as errors

from deskwork.models.endpoint import TIMEOUT_VARIABLE, Endpoint

# No provider has an error code for this, so it is known by the ways in which servers word it.
_BLIND = re.compile(
    r"(not|n't) support\w*\W+(\w+\W+){0,2}(images\b|image.(url|input|content)|vision|multi.?modal)"
    r"|(image(s|.url| inputs?| content)|vision)\b[^.]{0,40}(not (supported|enabled)|only supported)"
    r"|not a multi.?modal model|(support|required for) image input|unknown variant .image_url",
    re.IGNORECASE,
)
_WITHHELD_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")


@dataclass(frozen=True)
class Failure:
    kind: Literal[
        "passing",  # It may mend by itself.
        "garbled",  # The answer was not a model's reply.
        "absent",  # Nothing listens at the address.
        "final",  # This request cannot succeed.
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
    status = getattr(error, "status_code", 400)
    match error:
        case errors.ModelAuthenticationError() if endpoint.key:
            remedy = f"Check {endpoint.key_variable}, and that its key may use this model."
            return Failure("hopeless", f"{endpoint} turned down the API key ({said})", remedy)
        case errors.ModelAuthenticationError():
            remedy = f"Set {endpoint.key_variable}."
            return Failure("hopeless", f"{endpoint} wants an API key ({said})", remedy)
        case errors.ModelQuotaExceededError():
            remedy = "Add credit or raise the quota with the provider, or choose another model."
            return Failure("hopeless", f"The quota for {endpoint} is used up ({said})", remedy)
        case errors.ModelContextWindowExceededError():
            remedy = "Lower --history or --image-edge."
            return Failure("final", f"The prompt is too long for {endpoint} ({said})", remedy)
        case errors.ModelNotFoundError():
            cause = f"The model {endpoint} was not found at {endpoint.url} ({said})"
            return Failure("hopeless", cause, _how_to_find(endpoint))
        case errors.ModelRateLimitError():
            cause = f"{endpoint} hit a rate limit ({said})"
            return Failure("passing", cause, "Try fewer --jobs.", _retry_after(error))
    if status in (405, 501):
        cause = f"{endpoint.url} does not serve this API ({said})"
        return Failure("hopeless", cause, "Check --base-url.")
    if status >= 500 or status in (408, 409):
        return Failure(
            "passing", f"{endpoint} had a server error ({said})", "", _retry_after(error)
        )
    return Failure("final", f"{endpoint} rejected the request ({said})")


def _how_to_find(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama":
        return f"Fetch it with `ollama pull {endpoint.name}`."
    if endpoint.provider.startswith("openai") and not endpoint.url.endswith("/v1"):
        return "Check the name in --model, and --base-url, which usually ends in /v1."
    return "Check the name in --model."


def _retry_after(error: errors.ModelAPIError) -> float | None:
    """pydantic-ai reads every standard form. Some gateways also send fractions of a second."""
    if error.retry_after is None and isinstance(error, errors.ModelHTTPError):
        with contextlib.suppress(ValueError):
            seconds = float((error.headers or {}).get("retry-after", ""))
            return seconds if 0 <= seconds < math.inf else None
    return error.retry_after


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

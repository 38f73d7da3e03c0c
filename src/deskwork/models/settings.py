"""From the user's options to what pydantic-ai puts into each request."""

from typing import Any

from pydantic_ai.models import Model

from deskwork.core.agent import AgentOptions

# Anthropic demands a limit, which thinking counts towards. A reply that may be much longer has to
# be streamed, which not every gateway can do.
CLAUDE_MAX_TOKENS = 20_000


def request_settings(options: AgentOptions, api: str, client: Model) -> dict[str, Any]:
    """`api` is the endpoint's. Google's SDK takes an extra body only when it is made."""
    profile: dict[str, Any] = dict(client.profile)
    # The instructions and tools are the same in each request of an episode.
    settings: dict[str, Any] = {"cache": {"messages": False}}
    if api in ("messages", "gemini", "converse"):
        # OpenAI refuses to give its summaries to an organisation that it has not verified.
        settings["thinking_summary"] = True
    if options.system_prompt_text:
        settings["framing_announcement"] = "never"  # Or pydantic-ai adds words of its own.
    if options.temperature is not None:
        settings["temperature"] = options.temperature
    is_sampled = {*settings, *options.extra_body} & {"temperature", "top_p", "top_k"}
    if (
        api == "messages"
        and is_sampled
        and not profile.get("anthropic_disallows_sampling_settings")
    ):
        # The present version of the API takes these from no model.
        settings["extra_headers"] = {"anthropic-version": "2023-06-01"}
    if options.max_tokens:
        settings["max_tokens"] = options.max_tokens
    elif api in ("messages", "converse") and profile.get("anthropic_max_output_tokens"):
        settings |= {} if options.effort in ("xhigh", "max") else {"max_tokens": CLAUDE_MAX_TOKENS}
    if options.effort and api in ("chat", "responses") and not profile.get("supports_thinking"):
        # pydantic-ai would leave it out for a model that it does not know.
        settings["openai_reasoning_effort"] = options.effort
    elif options.effort:
        settings["thinking"] = options.effort != "none" and options.effort
    if options.model_options and api != "gemini":
        name = "bedrock_additional_model_requests_fields" if api == "converse" else "extra_body"
        settings[name] = options.extra_body
    return settings

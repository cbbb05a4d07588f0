"""What a chat model is sent of a prompt's config, and what it is not."""

from typing import Any

from redteam.config.settings import ChatTarget

EXTRA = "extra_body"
NOTES = "metadata"  # for people, and no setting of the model
# Not `top_k`, which in a prompt's config as often counts documents to retrieve.
PARAMETERS = (
    *("model", "temperature", "top_p", "max_tokens", "max_completion_tokens", "seed", "stop", "n", "min_p"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty", "logit_bias", "response_format", "prediction"),
    *("tools", "tool_choice", "parallel_tool_calls", "functions", "function_call", "web_search_options", "verbosity"),
    *("reasoning_effort", "enable_thinking", "thinking", "thinking_budget", "reasoning", "chat_template_kwargs"),
)


def request_parameters(prompt_config: object, target: ChatTarget) -> dict[str, Any]:
    """All of a request but its messages. A version is tested as it is configured, with its own model."""
    settings, extras = _split(prompt_config)
    known = {name: value for name, value in settings.items() if name in PARAMETERS}
    return {"model": target.model, **known, **extras, **target.extra_body}


def unknown_settings(prompt_config: object) -> list[str]:
    settings, _ = _split(prompt_config)
    return sorted(settings.keys() - PARAMETERS)


def untested_changes(one: object, other: object, target: ChatTarget) -> list[str]:
    """The settings in which two configs differ, and which do not reach the model as both give them."""
    sides = [_split(one), _split(other)]
    (settings, extras), (other_settings, other_extras) = sides
    dropped = {*unknown_settings(one), *unknown_settings(other)}
    overridden = {name for own, own_extras in sides for name in own if own_extras.get(name, own[name]) != own[name]}
    effective, other_effective = settings | extras, other_settings | other_extras
    untested = _differing(settings, other_settings) & (dropped | overridden)
    untested |= _differing(effective, other_effective) & target.extra_body.keys()
    return sorted(untested)


def _split(prompt_config: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its own settings, and those under `extra_body`."""
    given: dict[str, Any] = prompt_config if isinstance(prompt_config, dict) else {"config": prompt_config}
    settings = {name: value for name, value in given.items() if value is not None and name != NOTES}
    extras = settings.pop(EXTRA) if isinstance(settings.get(EXTRA), dict) else {}
    return settings, extras


def _differing(one: dict[str, Any], other: dict[str, Any]) -> set[str]:
    return {name for name in one.keys() | other.keys() if one.get(name) != other.get(name)}

"""Give the unchanged application one version of each prompt, whatever label it asks for, and note what it fetches."""

from collections.abc import Sequence
from typing import Any

from langfuse import Langfuse
from langfuse.api import Prompt_Chat, Prompt_Text
from langfuse.model import ChatPromptClient, PromptClient, TextPromptClient

from redteam.core.hashing import digest
from redteam.core.results import PromptVersion, Sightings
from redteam.runs.host.witness import Witness
from redteam.store.prompts import LocalPrompts, Prompt


def pin_prompts(held: Sequence[Prompt], local: LocalPrompts | None, witness: Witness) -> None:
    """Replaces `Langfuse.get_prompt`, which puts the pin in front of the SDK's cache."""
    pins = {prompt.name: (prompt, _client(prompt), frozenset({prompt.identity})) for prompt in held}
    original = Langfuse.get_prompt

    def get_prompt(client: Langfuse, name: str, *, version: int | None = None, **options: Any) -> Any:
        label = options.get("label") or "production"
        if name in pins:
            prompt, pinned, identity = pins[name]
            # An application that names a version is not moved by a label, so it is not moved by the pin.
            if version in (None, prompt.version):
                other_labels = [(name, label)] if version is None and label not in prompt.labels else []
                witness.add(Sightings(prompts=identity, other_labels=frozenset(other_labels)))
                return pinned
        if local and (local.find(name, version=version, label=label) or not options.get("fallback")):
            fetched = _client(local.get(name, version=version, label=label))
        else:
            fetched = original(client, name, version=version, **options)
        if not fetched.is_fallback:
            witness.add(Sightings(prompts=frozenset({PromptVersion(name, fetched.version, digest(fetched.prompt))})))
        return fetched

    Langfuse.get_prompt = get_prompt  # type: ignore[method-assign, assignment]


def _client(prompt: Prompt) -> PromptClient:
    fields: dict[str, Any] = {
        "name": prompt.name,
        "version": prompt.version,
        "prompt": prompt.content,
        "config": prompt.config or {},
        "labels": list(prompt.labels),
        "tags": list(prompt.tags),
    }
    if isinstance(prompt.content, str):
        return TextPromptClient(Prompt_Text(**fields))
    return ChatPromptClient(Prompt_Chat(**fields))

"""Give the unchanged application one version of each prompt, whatever label it asks for, and note what it fetches."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from langfuse import Langfuse
from langfuse.api import Prompt_Chat, Prompt_Text
from langfuse.model import ChatPromptClient, PromptClient, TextPromptClient

from redteam.app.host.witness import Witness
from redteam.core.hashing import digest
from redteam.core.results import PromptVersion, Sightings
from redteam.store.langfuse.api import connect
from redteam.store.langfuse.prompts import LangfusePrompts
from redteam.store.prompts import LocalPrompts, Prompt

PATIENCE = 10  # seconds for which an outage holds up the application's own call


def pin_prompts(held: Sequence[Prompt], local: LocalPrompts | None, witness: Witness) -> None:
    """Replaces `Langfuse.get_prompt`, which puts the pin in front of the SDK's cache."""
    pins = {prompt.name: (prompt, _client(prompt), frozenset({prompt.identity})) for prompt in held}
    original = Langfuse.get_prompt
    pin = next((prompt for prompt in held if prompt.pinned and not local), None)

    @cache
    def with_pin(name: str, version: int) -> PromptClient | None:
        """None unless that prompt includes the pinned one, where Langfuse has filled in the label's holder."""
        is_held = name in pins and pins[name][0].version == version
        if pin is None or name == pin.name or (is_held and pin.name not in pins[name][0].includes):
            return None
        api = connect(PATIENCE)  # anew, since this process may be a fork
        prompts = LangfusePrompts(api) if api else None
        parent = prompts.find(name, version=version) if prompts else None
        if prompts and parent and (resolved := prompts.including(parent, pin)):
            witness.add(Sightings(prompts=frozenset({pin.identity})))
            return _client(resolved)
        return None

    def get_prompt(client: Langfuse, name: str, *, version: int | None = None, **options: Any) -> Any:
        label = options.get("label") or "production"
        if name in pins:
            prompt, pinned, identity = pins[name]
            # An application that names a version is not moved by a label, so it is not moved by the pin.
            if version in (None, prompt.version):
                other_labels = [(name, label)] if version is None and label not in prompt.labels else []
                witness.add(Sightings(prompts=identity, other_labels=frozenset(other_labels)))
                return with_pin(name, prompt.version) or pinned
        if local and (local.find(name, version=version, label=label) or not options.get("fallback")):
            fetched = _client(local.get(name, version=version, label=label))
        else:
            fetched = original(client, name, version=version, **options)
        if fetched.is_fallback:
            return fetched
        witness.add(Sightings(prompts=frozenset({PromptVersion(name, fetched.version, digest(fetched.prompt))})))
        return with_pin(name, fetched.version) or fetched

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

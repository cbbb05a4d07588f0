"""Give the unchanged application one version of its prompt, whatever label it asks for."""

from typing import Any

from langfuse import Langfuse
from langfuse.api import Prompt_Chat, Prompt_Text
from langfuse.model import ChatPromptClient, PromptClient, TextPromptClient

from redteam.store.prompts import LocalPrompts, Prompt


class Pin:
    """Replaces `Langfuse.get_prompt` for the rest of the process, which puts it in front of the SDK's cache."""

    def __init__(self, prompt: Prompt | None, local: LocalPrompts | None) -> None:
        self.fetched = False
        self.other_labels: set[str] = set()  # asked for, but not on the pinned version
        pinned = prompt and _client(prompt)
        original = Langfuse.get_prompt

        def get_prompt(client: Langfuse, name: str, *, version: int | None = None, **options: Any) -> Any:
            label = options.get("label") or "production"
            # An application that names a version is not moved by a label, so it is not moved by the pin.
            if prompt and name == prompt.name and version in (None, prompt.version):
                self.fetched = True
                if version is None and label not in prompt.labels:
                    self.other_labels.add(label)
                return pinned
            if local and (found := local.find(name, version=version, label=label)):
                return _client(found)
            if local and not options.get("fallback"):
                local.get(name, version=version, label=label)  # raises, with the fix
            return original(client, name, version=version, **options)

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

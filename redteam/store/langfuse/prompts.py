"""Prompt versions in Langfuse, their labels, and the comments on them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.store.langfuse.api import Api, segment
from redteam.store.prompts import Prompt, which

_INCLUDE = re.compile(r"@@@langfusePrompt:name=([^|]*)\|(label|version)=([^|]*?)@@@")


class LangfusePrompts:
    def __init__(self, api: Api) -> None:
        self._api = api

    def check(self) -> None:
        self._api.check()

    def find(self, name: str, *, version: int | None = None, label: str = "production") -> Prompt | None:
        path = f"/v2/prompts/{segment(name)}"
        body = self._api.find(path, label=label) if version is None else self._api.find(path, version=version)
        return body and Prompt(
            name=name,
            version=body["version"],
            content=body["prompt"],
            config=body.get("config"),
            labels=tuple(body["labels"]),
            tags=tuple(body["tags"]),
            id=body["id"],
            includes=_included_names(body),
            updated=datetime.fromisoformat(body["updatedAt"]),
        )

    def get(self, name: str, *, version: int | None = None, label: str = "production") -> Prompt:
        if prompt := self.find(name, version=version, label=label):
            return prompt
        raise self.missing(name, version=version, label=label)

    def holder(self, name: str, label: str) -> Prompt | None:
        """None only if Langfuse shows the prompt, and no version with that label. A gateway can answer 404 too."""
        if prompt := self.find(name, label=label):
            return prompt
        if self.find(name, label="latest") is None:
            raise InconclusiveError(f"Langfuse at {self._api.base_url} does not show the prompt `{name}` any more.")
        return self.find(name, label=label)

    def missing(self, name: str, *, version: int | None = None, label: str = "production") -> UsageError:
        return UsageError(
            f"Langfuse has no prompt `{name}` with {which(version, label)}. Create it, or correct `prompt`, "
            f"`label` or the flag. `prompt_files` is read only without Langfuse. See {self._api.link('prompts')}"
        )

    def versions(self, name: str) -> Iterator[Prompt]:
        """Newest first."""
        latest = self.find(name, label="latest")
        return filter(None, (self.find(name, version=n) for n in range(latest.version if latest else 0, 0, -1)))

    def including(self, parent: Prompt, pin: Prompt) -> Prompt | None:
        """`parent` as it would be if `pin` held every label. None if it does not include that prompt by a label."""
        if pin.name not in parent.includes:
            return None
        body = self._api.get(f"/v2/prompts/{segment(parent.name)}", version=parent.version, resolve="false")
        if body.get("resolutionGraph"):
            raise InconclusiveError(
                f"The prompt `{parent.name}` includes `{pin.name}`, and this Langfuse does not show where, so another "
                "version cannot be put in its place. Upgrade Langfuse."
            )
        pinned = []

        def fill(tag: re.Match[str]) -> str:
            name, by, value = tag.groups()
            if (name, by) == (pin.name, "label"):
                child, changed = pin, True
            else:
                stored = self.get(name, version=int(value)) if by == "version" else self.get(name, label=value)
                child = self.including(stored, pin) or stored
                changed = child is not stored
            pinned.append(changed)
            return json.dumps(child.content, ensure_ascii=False)[1:-1]

        # Langfuse too replaces the tags in the JSON text, which serves for text and chat prompts alike.
        content = json.loads(_INCLUDE.sub(fill, json.dumps(body["prompt"], ensure_ascii=False)))
        return replace(parent, content=content) if any(pinned) else None

    def create(self, prompt: Prompt, message: str) -> Prompt:
        body = {"name": prompt.name, "prompt": prompt.content, "labels": prompt.labels, "tags": prompt.tags}
        created = self._api.post("/v2/prompts", body | {"commitMessage": message})
        return self.get(prompt.name, version=created["version"])

    def move(self, name: str, label: str, version: int) -> bool:
        """Whether the label is on that version afterwards. A request that failed may have landed, so it is read back.

        Raises if the request failed and did not land.
        """
        failure = None
        try:
            self._api.patch(f"/v2/prompts/{segment(name)}/versions/{version}", {"newLabels": [label]})
        except InconclusiveError as error:
            failure = error
        try:
            landed = label in self.get(name, version=version).labels
        except RedteamError:
            if failure:
                raise LabelUnknownError(str(failure)) from None
            return True
        if failure and not landed:
            raise failure
        return landed

    def comments(self) -> Iterator[dict[str, Any]]:
        """On every version of every prompt."""
        return self._api.pages("/comments", objectType="PROMPT")

    def comment(self, prompt_id: str, content: str) -> None:
        body = {"projectId": self._api.project_id, "objectType": "PROMPT", "objectId": prompt_id, "content": content}
        self._api.post("/comments", body)


def _included_names(body: dict[str, Any]) -> frozenset[str]:
    children = (body.get("resolutionGraph") or {}).get("dependencies", {})
    return frozenset(child["name"] for siblings in children.values() for child in siblings)


class LabelUnknownError(InconclusiveError):
    """A request to move a label got no answer, and neither did the question where the label is."""

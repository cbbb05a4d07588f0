"""One version before the gate: its runs, each in a fresh process, and what they come to."""

import json
from collections.abc import Iterator
from typing import Any

from redteam.core.results import Run
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.gate.decision import incomparable
from redteam.gate.gaps import LISTED
from redteam.prompts.diff import difference
from redteam.prompts.verdict import Verdict
from redteam.reports.catalogue import speaker
from redteam.runs.project import Project
from redteam.runs.worker import spawn
from redteam.store.langfuse.api import Api
from redteam.store.prompts import LangfusePrompts, Prompt

CODES = {"pass": 0, "regression": 1}


def require_langfuse(project: Project) -> tuple[Api, str]:
    """The server and the prompt's name."""
    if not project.api:
        raise UsageError(
            "Labels live in Langfuse, so `promote` and `watch` need one. Set LANGFUSE_PUBLIC_KEY, LANGFUSE_SECRET_KEY "
            "and LANGFUSE_BASE_URL. Without it, gate a version with `redteam check --version N`."
        )
    if not project.config.prompt:
        raise UsageError(f"{project.config.path}: `promote` and `watch` need the prompt's name. Add `prompt:`.")
    return project.api, project.config.prompt


class Candidate:
    def __init__(self, project: Project, prompt: Prompt) -> None:
        self.project, self.prompt = project, prompt
        self.prompts = LangfusePrompts(require_langfuse(project)[0])
        self.say = speaker("redteam.prompts", project.config.language)
        self.notes: list[str] = []
        self.result: dict[str, Any] = {}  # the --json object of the last gated run
        self._against: Prompt | None = None
        self._mask = project.masker.watching()

    def check(self) -> Verdict:
        """Gate against the baseline, and move nothing."""
        try:
            self.gate(self.compare_with(self.usable(self.project.baseline())))
        except RedteamError as error:
            return self.undecided(error)
        return self.decided(live=self.project.config.label in self.prompt.labels)

    def usable(self, baseline: Run | None) -> Run:
        """Finds out before any call is paid for what the gate would say after all of them."""
        say = speaker("redteam.gate", self.project.config.language)
        if baseline is None:
            raise InconclusiveError(say("no_baseline"))
        if incomparable(baseline, self.project.fingerprint):
            raise InconclusiveError(say("fingerprint", name=baseline.name))
        return baseline

    def compare_with(self, reference: Run) -> Run:
        stamp = reference.stamp
        if stamp.prompt == self.prompt.name and stamp.prompt_version:
            self._against = self.prompts.find(self.prompt.name, version=stamp.prompt_version)
            if stamp.prompt_version == self.prompt.version and stamp.prompt_hash != self.prompt.hash:
                self.notes.append(self.say("include_changed", version=self.prompt.version))
        return reference

    def run(self, prompt: Prompt, command: str, *flags: str) -> dict[str, Any]:
        finished = spawn(self.project.config.path, command, f"--version={prompt.version}", *flags, show=True)
        if finished.error:
            raise (UsageError if finished.code == 2 else InconclusiveError)(finished.error)
        if finished.data["prompt_hash"] != prompt.hash:
            raise InconclusiveError(self.say("text_changed", version=prompt.version))
        return finished.data

    def gate(self, baseline: Run, *flags: str) -> None:
        result = self.run(self.prompt, "check", *flags)
        if result["baseline"] != baseline.name:
            raise InconclusiveError(self.say("baseline_changed"))
        self.result = result

    @property
    def code(self) -> int:
        return CODES.get(self.result["gate"]["decision"], 3)

    def decided(self, *, live: bool = False, then: str = "") -> Verdict:
        """The verdict of the last gated run. `then` ends the headline."""
        code, version = self.code, self.prompt.version
        if live and code == 1:
            back = self._against.version if self._against else version
            then = self.say("live" if back == version else "go_back", label=self.project.config.label, back=back)
        headline = self.say({0: "passed", 1: "regressed", 3: "undecided"}[code], version=version)
        return self.verdict(code, f"{headline} {then}", *self.result["gate"]["reasons"], retry=code == 3)

    def undecided(self, error: RedteamError, *, then: str = "", retry: bool = True) -> Verdict:
        headline = f"{self.say('undecided', version=self.prompt.version)} {then}"
        return self.verdict(error.exit_code, headline, *str(error).splitlines(), retry=retry)

    def verdict(self, code: int, headline: str, *reasons: str, moved: bool = False, retry: bool = False) -> Verdict:
        mask, against = self._mask, self._against
        return Verdict(
            prompt=self.prompt,
            code=code,
            headline=headline.strip(),
            reasons=tuple(map(mask, reasons)),
            notes=tuple(map(mask, self.notes)),
            evidence=tuple(tuple(map(mask, case)) for case in self._evidence()),
            against=against.version if against else None,
            # Masked first: a diff can split a secret from the lines that make it recognisable.
            diff=difference(mask(_whole(against)), mask(_whole(self.prompt))) if against else "",
            moved=moved,
            retry=retry,
            run=self.result,
        )

    def _evidence(self) -> Iterator[tuple[str, ...]]:
        for case in [case for case in self.result.get("cases", ()) if case["status"] == "regressed"][:LISTED]:
            if self.result["problems"]:  # it may not have been stored, and so not have met the application's own mask
                yield (case["id"],)
                continue
            reply = next((trial["output"] for trial in case["trials"] if trial["outcome"] == "breached"), "")
            yield case["id"], self.say("why", text=case["comment"]), self.say("reply", text=reply)


def _whole(prompt: Prompt) -> str:
    """With its config, where a change of model or temperature shows."""
    config = json.dumps(prompt.config, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{prompt.text}\n[config]\n{config}" if prompt.config else prompt.text
